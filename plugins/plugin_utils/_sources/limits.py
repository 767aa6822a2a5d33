"""What a source may cost, and how one is refused. docs/sources.md states the same limits."""

from __future__ import annotations

MIB, GIB = 1024**2, 1024**3
MAX_MEMORY = 400 * MIB  # beside what Ansible's worker holds already
MAX_SECONDS = 600
MAX_ENTRIES = 500_000
MAX_NESTING = 8  # of compressions, archives and backing files
MAX_VOLUMES = 128
MAX_DISK_BYTES = 16 * 1024 * GIB
_ALWAYS_UNPACKED, _MAX_RATIO, _MAX_UNPACKED = GIB, 200, 256 * GIB


class BadSource(Exception):
    """Its text follows the source's name. It is no NodereadyError, which the collector would note and go on from."""


def truncated(detail: str) -> BadSource:
    return BadSource(f"it is truncated: {detail}. Copy or download it again.")


class Budget:
    """What all the compressed parts of one source may unpack to."""

    def __init__(self, source_bytes: int) -> None:
        self.limit = self.left = min(max(_ALWAYS_UNPACKED, _MAX_RATIO * source_bytes), _MAX_UNPACKED)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise BadSource(
                f"it unpacks to more than {self.limit // MIB} MiB, which is the limit for a file of its size. "
                "If you trust it, unpack it yourself and give the result."
            )

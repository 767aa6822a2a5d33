"""How much input is read. Past a limit the answer is unknown, since Ignition itself has none of them."""

from __future__ import annotations

import gzip
import io
import zlib

from .._core.errors import Invalid, NodereadyError

MIB = 1024 * 1024
MAX_BYTES = 32 * MIB  # one config or one file's contents, decompressed
MAX_TOTAL_BYTES = 128 * MIB  # all of them together
MAX_VALUES = 1_000_000  # JSON values in one config
MAX_NESTING = 100  # JSON levels
MAX_CHAIN = 10  # configs that include one another
MAX_CONFIGS = 200
MAX_UNIT_FILES = 2000
MAX_UNIT_BYTES = 8 * MIB  # all units and drop-ins together
MAX_UNKNOWN_DIRECTIVES = 1000
MAX_FINDINGS_PER_ID = 100


class TooLarge(NodereadyError):
    """Input past one of the limits."""


class Budget:
    """Counts the bytes that a config expands to, so that many small gzip bombs cost no more than one."""

    def __init__(self) -> None:
        self.left = MAX_TOTAL_BYTES

    @property
    def allowance(self) -> int:
        return max(0, min(MAX_BYTES, self.left))

    def spend(self, data: bytes) -> bytes:
        self.left -= len(data)
        if len(data) > MAX_BYTES:
            raise TooLarge(f"it is larger than the limit of {MAX_BYTES // MIB} MiB")
        if self.left < 0:
            raise TooLarge(f"the config expands to more than the limit of {MAX_TOTAL_BYTES // MIB} MiB")
        return data

    def gunzip(self, packed: bytes) -> bytes:
        if not is_gzip(packed):
            raise Invalid("compression is gzip, but the data is not")
        chunks = []
        room = self.allowance + 1
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
                while room and (chunk := stream.read1(min(room, MIB))):
                    chunks.append(chunk)
                    room -= len(chunk)
        except (OSError, EOFError, zlib.error):
            self.left -= sum(map(len, chunks))
            raise Invalid("the gzip data is damaged or cut short") from None
        return self.spend(b"".join(chunks))


def is_gzip(data: bytes) -> bool:
    return data.startswith(b"\x1f\x8b")

"""Programs with contents, for trees in which those count."""

import struct

from .trees import LAYERS, PROGRAM

X86_64, ARM64 = 62, 183


def elf(machine=X86_64, length=120):
    """A header and one segment that claims `length` bytes."""
    header = b"\x7fELF\x02\x01".ljust(16, b"\0") + struct.pack(
        "<HHI3QI6H", 2, machine, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0
    )
    return {"program": header + struct.pack("<II6Q", 1, 5, 0, 0, 0, length, length, 0)}


def with_contents(*layers):
    return {path: elf() for layer in layers for path, value in LAYERS[layer].items() if value == PROGRAM}

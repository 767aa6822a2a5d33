"""What the controller may know of a file that stays on the node, because it is secret or large."""

from __future__ import annotations

import re
import struct
from typing import BinaryIO

from .outline import only_certificates, outline

PROGRAM, PEM, OUTLINE, MODULE_LIST = KINDS = ("program", "pem", "outline", "modules")
# The kernel modules that runtimes and network plugins need.
KNOWN_MODULES = ("overlay", "br_netfilter", "bridge", "veth", "vxlan", "macvlan", "ipvlan", "ip_set", "openvswitch")
_MAX_LIST_BYTES = 16 * 1024 * 1024
_LOAD, _INTERPRETER = 1, 3


def summarise(kind: str, stream: BinaryIO, size: int) -> str:
    if kind == PROGRAM:
        return _program(stream.read(4096), size)
    text = stream.read(_MAX_LIST_BYTES).decode("utf-8", "surrogateescape")
    if kind == MODULE_LIST:
        return " ".join(name for name in KNOWN_MODULES if f"/{name}.ko" in text)
    return only_certificates(text) if kind == PEM else outline(text)


def _program(head: bytes, size: int) -> str:
    """`script INTERPRETER`, `elf MACHINE [LOADER]`, `cut` for an ELF file that ends too early, or `other`."""
    script = re.match(rb"#![ \t]*(/[\w./+-]{1,250}\r?)", head)
    if script:
        return "script " + script.group(1).decode()
    if not head.startswith(b"\x7fELF"):
        return "other"
    order, wide = "<" if head[5:6] == b"\x01" else ">", head[4:5] == b"\x02"
    try:
        machine, table, width, count = struct.unpack_from(order + ("18xH12xQ14xHH" if wide else "18xH8xI10xHH"), head)
        layout = order + ("I4xQ16xQ" if wide else "II8xI")
        places = range(table, min(table + width * count, len(head) - width + 1), width or 1)
        segments = [struct.unpack_from(layout, head, at) for at in places]
    except struct.error:
        return "cut"
    if any(kind == _LOAD and start + length > size for kind, start, length in segments):
        return "cut"
    loaders = (head[start : start + length] for kind, start, length in segments if kind == _INTERPRETER)
    loader = re.match(rb"(/[\w./+-]+)\0", next(loaders, b""))
    return f"elf {machine} {loader.group(1).decode() if loader else ''}"

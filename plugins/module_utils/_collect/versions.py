"""Each program's version: from the package that installed it, else from the program's own bytes."""

from __future__ import annotations

import mmap
import re
import struct
from contextlib import suppress
from itertools import islice
from typing import Mapping, TypedDict

from .._core.errors import NodereadyError
from .._core.version import parse_version
from .._fs.source import Source
from .._host.daemons import HELPERS, Known
from .packages import Packages

MAX_PROGRAM_BYTES = 1024 * 1024 * 1024
# Searching for a version's first dot is twenty times quicker than searching for a NUL, of which a program is full.
_FIRST_DOT = re.compile(rb"\.(?<=\d\.)\d{1,2}\.\d{1,3}[-+~\0]")
_MAX_CANDIDATES = 10000


class Installed(TypedDict):
    version: str
    source: str


def find_versions(disk: Source, programs: dict[str, str], daemons: Mapping[str, Known]) -> dict[str, Installed]:
    """By name, for what could be found out."""
    packages = Packages(disk)
    found: dict[str, Installed] = {}
    for name, program in programs.items():
        package = packages.owner(daemons[name].packages, program)
        with suppress(NodereadyError, OSError, ValueError):
            version = package.version if package else _stamped(disk, daemons[name], program) or _asked(disk, program)
            if version:
                found[name] = {"version": version, "source": package.database if package else program}
    for name, package_name in (("systemd", "systemd"), ("cloud_init", "cloud-init")):
        package = packages.owner((package_name,), None)
        if package:
            found[name] = {"version": package.version, "source": package.database}
    if "systemd" not in found:
        with suppress(NodereadyError):
            for path in disk.glob("/usr/lib*/systemd/libsystemd-shared-*.so"):
                found["systemd"] = {"version": path.rpartition("shared-")[2], "source": path}
    return found


def find_helper_versions(disk: Source, programs: list[str]) -> dict[str, str]:
    """By real path. None of these is run."""
    packages, found = Packages(disk), {}
    for program in programs:
        for known in (each for each in HELPERS if program.rpartition("/")[2] in each.programs):
            with suppress(NodereadyError, OSError, ValueError):
                package = packages.owner(known.packages, program)
                version = package.version if package else known.stamps and _stamped(disk, known, program)
                if version:
                    found[program] = str(version)
    return found


def _stamped(disk: Source, known: Known, program: str) -> str | None:
    """None unless the bytes leave no doubt."""
    entry = disk.stat(program)
    if entry is None or not 0 < entry.size <= MAX_PROGRAM_BYTES:
        return None
    with disk.local_name(program) as local, open(local, "rb") as stream:
        data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    with data:
        dots = [dot.start() for dot in islice(_FIRST_DOT.finditer(data, *_read_only_data(data)), _MAX_CANDIDATES)]
        candidates = [data[max(at - 4, 0) : at + 70] for at in dots]
    for pattern in known.stamps if len(candidates) < _MAX_CANDIDATES else ():
        stamps = [stamp.decode() for each in candidates for stamp in re.findall(pattern.encode(), each)]
        if len({parse_version(stamp) for stamp in stamps}) == 1:
            return str(stamps[0])
    return None


def _read_only_data(data: mmap.mmap) -> tuple[int, int]:
    """The .rodata section of a little-endian 64-bit ELF file, which is far quicker to search; else everything."""
    with suppress(struct.error, IndexError, OverflowError):
        if data[:6] == b"\x7fELF\x02\x01":
            table, width, count, names = struct.unpack_from("<Q10xHHH", data, 0x28)
            sections = [struct.unpack_from("<I20xQQ", data, table + at * width) for at in range(count)]
            for name, offset, size in sections:
                at = sections[names][1] + name
                if data[at : at + 8] == b".rodata\0" and offset + size <= len(data):
                    return offset, offset + size
    return 0, len(data)


def _asked(disk: Source, program: str) -> str | None:
    if not disk.is_live:
        return None
    match = re.search(r"\sv?(\d+\.\d+\.\d+)", disk.run(program, "--version", timeout=5).stdout)
    return match.group(1) if match else None

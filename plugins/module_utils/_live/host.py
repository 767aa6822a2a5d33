"""The running host: its mounts with their free space, and its addresses."""

from __future__ import annotations

import re
import socket
from contextlib import suppress
from typing import NamedTuple

from .system import System

# Asking a network file system could hang.
_LOCAL = re.compile(r"ext\d|xfs|btrfs|zfs|f2fs|tmpfs|overlay|erofs|squashfs")
_NOT_THE_HOSTS = re.compile(r"/(?:proc|sys|dev)(?:/|$)|.*/(?:pods|plugins|netns|overlay2?|io\.containerd\.[^/]*)/")
_MAX_MOUNTS = 500


class Mount(NamedTuple):
    """Travels as a list. A size of 0 is not known, or has no limit."""

    point: str
    read_only: bool
    size: int = 0
    free: int = 0
    inodes: int = 0
    free_inodes: int = 0


def mounts(system: System) -> list[Mount]:
    rows = [line.split(" ") for line in system.read("/proc/mounts").split("\n") if line]
    latest = {re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), row[1]): row for row in rows}
    found = []
    for point in [point for point in latest if not _NOT_THE_HOSTS.match(point)][:_MAX_MOUNTS]:
        with suppress(OSError):
            sizes = system.usage(point) if _LOCAL.fullmatch(latest[point][2]) else ()
            found.append(Mount(point, "ro" in latest[point][3].split(","), *sizes))
    return found


def addresses(system: System) -> list[str]:
    four = re.findall(r"-- (\S+)\n(?: +/\d+ .*\n)*? +/32 host LOCAL", system.read("/proc/net/fib_trie"))
    six = re.findall(r"^[0-9a-f]{32}", system.read("/proc/net/if_inet6"), re.MULTILINE)
    return [*dict.fromkeys(four), *(socket.inet_ntop(socket.AF_INET6, bytes.fromhex(each)) for each in six)]

"""Everything that an audit asks of a running node's kernel and daemons.

Code that gathers evidence asks only through this. On a node without Python the same code runs on the controller,
over a subclass that gives what sh brought back.
"""

from __future__ import annotations

import os
import socket
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Mapping

from .._cri.sockets import DIRECT, Sockets
from .._fs.disk import DiskFiles
from .._fs.source import Source
from .._host.proc import read_proc

if TYPE_CHECKING:
    from .api_server import Request

_MAX_DESCRIPTORS = 64


class System:
    def __init__(self, files: Source | None = None, sockets: Sockets = DIRECT) -> None:
        self.files, self.sockets = files or DiskFiles("/"), sockets

    def read(self, path: str) -> str:
        """A file in /proc, as it is now. Empty when the process has gone, or we may not look."""
        return read_proc(path)

    def now(self) -> float:
        return time.time()

    def time_of(self, ticks: int) -> float:
        """A moment that the kernel gives in clock ticks since the boot."""
        return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + ticks / os.sysconf("SC_CLK_TCK")

    def load(self) -> float:
        return os.getloadavg()[0] / (os.cpu_count() or 1)

    def descriptors(self, pid: int) -> list[str]:
        """What the process's first open files are."""
        found = []
        with suppress(OSError):
            for descriptor in os.listdir(f"/proc/{pid}/fd")[:_MAX_DESCRIPTORS]:
                with suppress(OSError):
                    found.append(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
        return found

    def pod_cgroups(self) -> set[str]:
        """Of every process, as the lines of /proc/PID/cgroup."""
        texts = (self.read(f"/proc/{pid}/cgroup") for pid in os.listdir("/proc") if pid.isdigit())
        return {line for text in texts for line in text.split("\n") if "kubepods" in line}

    def usage(self, point: str) -> tuple[int, ...]:
        """A file system's bytes, free bytes, inodes and free inodes. Raises OSError."""
        usage = os.statvfs(point)
        return usage.f_blocks * usage.f_frsize, usage.f_bavail * usage.f_frsize, usage.f_files, usage.f_favail

    def get(self, address: str, port: int, target: str, seconds: float) -> tuple[int, bytes]:
        """Plain HTTP. Raises OSError, or Undecidable for an answer that is not HTTP."""
        from . import http

        with socket.create_connection((address, port), seconds) as connection:
            return http.get(connection, target)

    def api_request(self, kubeconfig: str, environment: Mapping[str, str], name: str, seconds: float) -> Request:
        from .api_server import Request  # With ssl, which a node that has not joined has no use for.

        return Request(self.files, kubeconfig, environment, name, seconds)

"""Collecting from a source in a process of its own, which has a cap on its memory and a deadline.

A crafted image can make a library allocate or loop without end. That then ends the reader, and not Ansible.
"""

from __future__ import annotations

import errno
import os
import resource
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NoReturn

from ...module_utils._collect.collector import collect_from
from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.wire import pack, unpack
from . import limits
from .bundles.bundle import Bundle
from .opening import open_source

Collect = Callable[[dict[str, Any]], dict[str, Any]]


@contextmanager
def reader(path: str) -> Iterator[Collect]:
    """The source is opened once, for all the requests."""
    ours, theirs = Pipe()
    with tempfile.TemporaryDirectory(prefix="nodeready-") as scratch, ours:
        child = os.fork()
        if not child:
            ours.close()
            _serve(theirs, path, scratch)
        theirs.close()
        try:
            yield lambda request: _ask(ours, path, request)
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _ask(channel: Connection, path: str, request: dict[str, Any]) -> dict[str, Any]:
    try:
        channel.send_bytes(pack(request).encode())
        in_time = channel.poll(limits.MAX_SECONDS)
        reply = unpack(channel.recv_bytes().decode()) if in_time else {}
    except (EOFError, ConnectionError):
        reply = {"refused": "its reader was ended before it finished. The controller may be out of memory."}
    if not reply or "refused" in reply:
        late = f"reading it takes longer than the limit of {limits.MAX_SECONDS} s"
        raise NodereadyError(f"{path}: {reply.get('refused', late)}")
    return reply


def _serve(channel: Connection, path: str, scratch: str) -> NoReturn:
    try:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGALRM):  # Ansible's handlers are for its worker.
            signal.signal(number, signal.SIG_DFL)
        tempfile.tempdir, source = scratch, None
        _cap_memory()
        while True:
            request = unpack(channel.recv_bytes().decode())
            signal.alarm(limits.MAX_SECONDS + 5)  # In case nobody is left to end us.
            try:
                source = source or open_source(path)
                reply = collect_from(source, request)
                answer = pack(source.with_evidence(reply, request) if isinstance(source, Bundle) else reply)
            except Exception as error:  # The libraries raise every kind of error on a damaged image.
                source, reason = None, _reason(error)
                answer = ""
            signal.alarm(0)
            channel.send_bytes((answer or pack({"refused": reason})).encode())
    finally:
        os._exit(0)


def _cap_memory() -> None:
    """Only Linux says what a process holds, and enforces this limit."""
    with suppress(OSError, ValueError):
        held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(
            resource.RLIMIT_DATA, (held + limits.MAX_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1])
        )


def _reason(error: Exception) -> str:
    """A library's own text may quote the image, so it is not passed on."""
    if isinstance(error, limits.BadSource | NodereadyError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"reading it needs more than the limit of {limits.MAX_MEMORY >> 20} MiB of memory"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "there is no room to unpack it. Set TMPDIR to a folder with more free space."
    if isinstance(error, PermissionError):
        return "permission denied. It is read on the controller, as the user who runs Ansible."
    return f"it is damaged, or uses a feature that cannot be read ({type(error).__name__})"

"""One child and everything it starts: reading its output until a deadline, and ending them all."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from typing import Callable, Mapping, Sequence

from .._core.errors import NodereadyError
from .._cri.transport import Deadline

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0
_KILL_SECONDS = 3.0
_MAX_LINE_BYTES = 64 * 1024
_PIPE_BYTES = 1024 * 1024  # the most that a pipe can be made to hold


class Child:
    def __init__(self, argv: Sequence[str], environment: Mapping[str, str], on_line: Callable[[str], None]) -> None:
        self._on_line = on_line
        self._partial = b""
        self._output, writer = os.pipe()
        try:
            self._process = subprocess.Popen(
                argv, env=environment, stdin=subprocess.DEVNULL, stdout=writer, stderr=writer, start_new_session=True
            )
        except (OSError, ValueError) as error:
            os.close(self._output)
            raise NodereadyError(f"{argv[0]} cannot be run: {getattr(error, 'strerror', error)}") from None
        finally:
            os.close(writer)
        self.pid = self._process.pid

    def follow(self, deadline: Deadline | None) -> int | None:
        """The exit code, or None at the deadline."""
        while self._process.poll() is None:
            if deadline and not deadline.left:
                return None
            if self._read(_POLL_SECONDS) == b"":
                time.sleep(_POLL_SECONDS / 10)
        self._read(0)
        return self._process.returncode

    def freeze(self) -> None:
        """Stops the child and reads all that it has said, so that a decision on that cannot come too late."""
        self._process.send_signal(signal.SIGSTOP)
        patience = Deadline(_GRACE_SECONDS)
        while patience.left and _processes().get(self.pid, ("T",))[0] != "T":
            time.sleep(_POLL_SECONDS / 10)
        self._read(0)

    def thaw(self) -> None:
        self._process.send_signal(signal.SIGCONT)

    def end(self) -> None:
        """Ends whatever is left of the child's family."""
        for sent, seconds in ((signal.SIGTERM, _GRACE_SECONDS), (signal.SIGKILL, _KILL_SECONDS)):
            patience = Deadline(seconds)
            while patience.left:
                family = _family()
                if not family:
                    break
                for pid in family:
                    with suppress(OSError):
                        os.kill(pid, sent)
                        os.kill(pid, signal.SIGCONT)
                time.sleep(_POLL_SECONDS / 2)
        self._process.poll()
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        self._read(0)
        if self._partial:
            self._on_line(self._partial.decode("utf-8", "replace"))
        os.close(self._output)

    def _read(self, seconds: float) -> bytes | None:
        if not select.select([self._output], [], [], seconds)[0]:
            return None
        data = os.read(self._output, _PIPE_BYTES)
        *lines, rest = (self._partial + data).split(b"\n")
        self._partial = rest[:_MAX_LINE_BYTES]
        for line in lines:
            self._on_line(line[:_MAX_LINE_BYTES].decode("utf-8", "replace").rstrip("\r"))
        return data


def _processes() -> dict[int, tuple[str, int]]:
    """The state and the parent of every process but zombies."""
    found = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, ValueError), open(f"/proc/{name}/stat", "rb") as stream:
            state, parent = stream.read().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                found[int(name)] = (state.decode(), int(parent))
    return found


def _family() -> list[int]:
    """Every descendant of this process, which is a supervisor and so has adopted the orphans."""
    children: dict[int, list[int]] = {}
    for pid, (_, parent) in _processes().items():
        children.setdefault(parent, []).append(pid)
    family = [os.getpid()]
    for pid in family:
        family += children.get(pid, [])
    return family[1:]

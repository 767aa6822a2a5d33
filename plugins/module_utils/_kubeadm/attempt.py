"""One run of kubeadm: its log, its status file and its deadline."""

from __future__ import annotations

import os
import time
from dataclasses import replace
from typing import Any, Callable, Sequence

from .._cri.transport import Deadline
from .._fs.disk import DiskFiles
from .._secrets.tokens import mask
from .process import Child
from .progress import Progress
from .record import (
    LOG_PATH,
    STATUS_PATH,
    SUCCEEDED,
    Status,
    boot_id,
    kubelet_conf_stamp,
    open_private,
    path_on,
    write_status,
)
from .request import Request

MAX_LOG_BYTES = 64 * 1024 * 1024


class Recorder:
    """Nothing reaches the log, the status file or the progress before it is masked."""

    def __init__(self, root: str, request: Request) -> None:
        self._root, self._secrets = root, request.secrets
        files = DiskFiles(root)
        path = path_on(files, LOG_PATH)
        if os.path.exists(path):
            os.replace(path, path + ".1")
        self._log = open_private(path)
        self._room = MAX_LOG_BYTES
        self.progress = Progress()
        self.status = Status(command=request.command, started=int(time.time()), pid=os.getpid(), boot_id=boot_id(files))

    def begin(self, phase: str, heading: str) -> None:
        self._write(f"== {mask(heading, self._secrets)}")
        self.progress = Progress(phase)
        self.update()

    def line(self, text: str) -> None:
        text = mask(text, self._secrets)
        self._write(text)
        self.progress.feed(text)
        if self.progress.phase != self.status.phase:
            try:
                self.update()
            except OSError:
                self.status = replace(self.status, phase=self.progress.phase)

    def update(self, **changes: Any) -> None:
        files = DiskFiles(self._root)
        stamp = kubelet_conf_stamp(files)
        self.status = replace(self.status, phase=self.progress.phase, kubelet_conf=stamp, **changes)
        write_status(files, self.status)

    def succeed(self) -> None:
        """A record that still says `running` would make the node half-joined."""
        try:
            self.update(state=SUCCEEDED, timed_out=False, cause="", message="")
        except OSError:
            os.unlink(path_on(DiskFiles(self._root), STATUS_PATH))

    def _write(self, text: str) -> None:
        # A full disk must not end a kubeadm that is halfway.
        try:
            if self._room > 0:
                self._room -= os.write(self._log, text.encode("utf-8", "replace") + b"\n")
        except OSError:
            self._room = 0


def run_attempt(
    argv: Sequence[str], recorder: Recorder, deadline: Deadline, on_overdue: Callable[[int], None]
) -> int | None:
    """The exit code, or None if it was ended at the deadline. `on_overdue` gets the pid of one that is spared."""
    # The variable tells the first-boot guard, if that is what PATH found, that the deadline is kept already.
    child = Child(argv, {**os.environ, "NODEREADY_GUARD": "off"}, recorder.line)
    try:
        code = child.follow(deadline)
        if code is None:
            child.freeze()
            if recorder.progress.touched_etcd:
                child.thaw()
                try:
                    on_overdue(child.pid)
                finally:
                    code = child.follow(None)
        return code
    finally:
        child.end()

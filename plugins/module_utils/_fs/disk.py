"""The real files under a root."""

from __future__ import annotations

import errno
import os
import stat
from contextlib import contextmanager, suppress
from typing import BinaryIO, Iterator

from .._core.errors import NodereadyError
from .files import Entry, to_bytes
from .source import Source, reading

_KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "dir", stat.S_IFLNK: "link"}
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


class DiskFiles(Source):
    """Remembers what it has seen, so that one run has one view. Make a new one after writing."""

    def __init__(self, root: str = "/") -> None:
        super().__init__()
        self.root = os.path.realpath(root)
        if not root or not os.path.isdir(self.root):
            raise NodereadyError(f"root {root!r} is not a directory")
        self._entries: dict[str, Entry | None] = {}
        self._listings: dict[str, list[str]] = {}

    @property
    def is_live(self) -> bool:
        return self.root == "/"

    def host_path(self, real: str) -> str:
        return self.root.rstrip("/") + real

    def entry(self, real: str) -> Entry | None:
        if real not in self._entries:
            self._entries[real] = self._lstat(real)
        return self._entries[real]

    def _lstat(self, real: str) -> Entry | None:
        try:
            found = os.lstat(self.host_path(real))
            kind = _KINDS.get(stat.S_IFMT(found.st_mode), "special")
            target = os.readlink(self.host_path(real)) if kind == "link" else ""
        except OSError as error:
            if error.errno in _ABSENT:
                return None
            with reading(real):
                raise
        mode = stat.S_IMODE(found.st_mode)
        return Entry(kind, mode, found.st_uid, found.st_gid, found.st_size, found.st_mtime, target, found.st_nlink)

    def names(self, real: str) -> list[str]:
        if real not in self._listings:
            with reading(real):
                self._listings[real] = sorted(os.listdir(self.host_path(real)), key=to_bytes)
        return self._listings[real]

    def stream(self, real: str) -> BinaryIO:
        # O_NONBLOCK: a FIFO put here since the caller looked must not hang the run.
        return os.fdopen(os.open(self.host_path(real), os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb")

    def label(self, real: str) -> str | None:
        with suppress(OSError, AttributeError):
            return os.getxattr(self.host_path(real), "security.selinux").decode("latin-1")
        return None

    @contextmanager
    def local_name(self, path: str) -> Iterator[str]:
        with self.open(path):
            yield self.host_path(self.resolve(path))

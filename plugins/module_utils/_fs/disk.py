"""The real files under a root."""

from __future__ import annotations

import errno
import os
import stat
from typing import BinaryIO

from .._core.errors import NodereadyError, Unreadable
from .files import MAX_FILE_BYTES, Entry, Files, to_bytes

_KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "dir", stat.S_IFLNK: "link"}
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


class DiskFiles(Files):
    """Remembers what it has seen, so that one run has one view. Make a new one after writing."""

    def __init__(self, root: str = "/") -> None:
        super().__init__()
        self.root = os.path.realpath(root)
        if not root or not os.path.isdir(self.root):
            raise NodereadyError(f"root {root!r} is not a directory")
        self.entries: dict[str, Entry | None] = {}
        self.listings: dict[str, list[str]] = {}

    @property
    def is_live(self) -> bool:
        return self.root == "/"

    def host_path(self, real: str) -> str:
        return self.root.rstrip("/") + real

    def entry(self, real: str) -> Entry | None:
        if real not in self.entries:
            self.entries[real] = self._lstat(real)
        return self.entries[real]

    def _lstat(self, real: str) -> Entry | None:
        try:
            found = os.lstat(self.host_path(real))
            kind = _KINDS.get(stat.S_IFMT(found.st_mode), "special")
            target = os.readlink(self.host_path(real)) if kind == "link" else ""
        except OSError as error:
            if error.errno in _ABSENT:
                return None
            raise Unreadable(real, _reason(error)) from None
        mode = stat.S_IMODE(found.st_mode)
        return Entry(kind, mode, found.st_uid, found.st_gid, found.st_size, found.st_mtime, target)

    def names(self, real: str) -> list[str]:
        if real not in self.listings:
            try:
                self.listings[real] = sorted(os.listdir(self.host_path(real)), key=to_bytes)
            except OSError as error:
                raise Unreadable(real, _reason(error)) from None
        return self.listings[real]

    def content(self, real: str) -> bytes:
        with self.open(real) as stream:
            try:
                data = stream.read(MAX_FILE_BYTES + 1)
            except OSError as error:
                raise Unreadable(real, _reason(error)) from None
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(real, f"it is larger than the limit of {MAX_FILE_BYTES} bytes")
        return data

    def open(self, path: str) -> BinaryIO:
        """A regular file of any size, such as a binary or a package database."""
        real = self.resolve(path)
        if not self.is_file(real):
            raise Unreadable(path, "it is not a regular file")
        try:
            # O_NONBLOCK: a FIFO put here since the check above must not hang the run.
            return os.fdopen(os.open(self.host_path(real), os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb")
        except OSError as error:
            raise Unreadable(path, _reason(error)) from None


def _reason(error: OSError) -> str:
    if error.errno == errno.EACCES:
        return "permission denied; run with become"
    return (error.strerror or str(error)).lower()

"""Reading a node's files by their paths on the node. Links resolve inside the root."""

from __future__ import annotations

import fnmatch
import io
import itertools
import posixpath
import re
from abc import ABC, abstractmethod
from typing import Iterator, NamedTuple

from .._core.errors import FileProblem, Unreadable
from .summary import OUTLINE, PEM, summarise

MAX_FILE_BYTES = 1024 * 1024
MAX_LINKS = 40
MAX_WALK_DEPTH = 16
MAX_MATCHES = 10000
# Surrogates, but for those that stand for bytes.
_NO_CHARACTER = re.compile("[\ud800-\udc7f\udd00-\udfff]")


class Entry(NamedTuple):
    kind: str  # file, dir, link, or special for a FIFO, socket or device
    mode: int = 0o644
    uid: int = 0
    gid: int = 0
    size: int = 0
    mtime: float = 0.0
    target: str = ""
    links: int = 1  # hard links


def to_text(data: bytes) -> str:
    """Keeps a byte order mark, CRLF and bytes that are not UTF-8, so that `to_bytes` gives the same file back."""
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def through_run(path: str) -> str:
    """/var/run is a link to /run on every system that we support."""
    return path[len("/var") :] if path.startswith("/var/run/") else path


def is_under_run(path: str) -> bool:
    """Such a file is made by a boot, and is gone after the next."""
    return through_run(path).startswith("/run/")


class Files(ABC):
    """A subclass gives three primitives on real paths, which are absolute and have no link among their parents."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {"/": "/"}

    @abstractmethod
    def entry(self, real: str) -> Entry | None: ...

    @abstractmethod
    def names(self, real: str) -> list[str]: ...

    @abstractmethod
    def content(self, real: str) -> bytes: ...

    def summarised(self, kind: str, real: str) -> str:
        data = self.content(real)
        return summarise(kind, io.BytesIO(data), len(data))

    def wanted(self, operation: str, path: str) -> None:  # noqa: B027
        """Told when a path to be read or listed seems absent, so that a recording can fetch it in one step."""

    def files_read(self) -> list[str]:
        """The real paths of the files whose contents were used, where a subclass keeps track."""
        return []

    def resolve(self, path: str, follow: bool = True) -> str:
        """The real path, which need not exist. A relative path starts at /, as for a system service."""
        if "\0" in path:
            raise FileProblem(path.replace("\0", "\\0"), "the path holds a NUL byte")
        if not path.isascii() and _NO_CHARACTER.search(path):
            raise FileProblem(_NO_CHARACTER.sub("?", path), "the path holds an escape that is no character")
        parent, name = posixpath.split("/" + path.strip("/"))
        if parent not in self._folders:
            self._folders[parent] = self._follow("/", parent, path)
        if follow or name in ("", ".", ".."):
            return self._follow(self._folders[parent], name, path)
        return posixpath.join(self._folders[parent], name)

    def _follow(self, real: str, rest: str, asked: str) -> str:
        pending = rest.split("/")[::-1]
        links = 0
        while pending:
            name = pending.pop()
            if name == "..":
                real = posixpath.dirname(real)
            elif name not in ("", "."):
                child = f"{real}/{name}" if real != "/" else "/" + name
                entry = self.entry(child)
                if entry is None or entry.kind != "link":
                    real = child
                    continue
                links += 1
                if links > MAX_LINKS:
                    raise FileProblem(asked, "its symbolic links form a loop")
                real = "/" if entry.target.startswith("/") else real
                pending += entry.target.split("/")[::-1]
        return real

    def stat(self, path: str, follow: bool = True) -> Entry | None:
        """None for a path that is absent or lost in a loop of links."""
        try:
            return self.entry(self.resolve(path, follow))
        except Unreadable:
            raise
        except FileProblem:
            return None

    def exists(self, path: str) -> bool:
        return self.stat(path) is not None

    def is_dir(self, path: str) -> bool:
        entry = self.stat(path)
        return entry is not None and entry.kind == "dir"

    def is_file(self, path: str) -> bool:
        entry = self.stat(path)
        return entry is not None and entry.kind == "file"

    def readlink(self, path: str) -> str | None:
        entry = self.stat(path, follow=False)
        return entry.target if entry and entry.kind == "link" else None

    def listdir(self, path: str) -> list[str]:
        """Names in byte order; none when this is not a directory."""
        if self.is_dir(path):
            return self.names(self.resolve(path))
        self.wanted("list", path)
        return []

    def read_bytes(self, path: str) -> bytes | None:
        """None when absent. Raises FileProblem for anything but a regular file within the size limit."""
        real = self.resolve(path)
        if real == "/dev/null":
            return b""
        return self.content(real) if self._is_regular("read", path, real) else None

    def summary(self, kind: str, path: str) -> str | None:
        """Like `read_text`, for a file that stays on the node. summary.py has the kinds."""
        real = self.resolve(path)
        if real == "/dev/null":
            return ""
        return self.summarised(kind, real) if self._is_regular(kind, path, real) else None

    def _is_regular(self, operation: str, path: str, real: str) -> bool:
        entry = self.entry(real)
        if entry is None:
            self.wanted(operation, path)
            return False
        if entry.kind != "file":
            kind = "a directory" if entry.kind == "dir" else "a FIFO, socket or device"
            raise FileProblem(path, f"it is {kind}, not a regular file")
        if entry.size > MAX_FILE_BYTES and operation in ("read", OUTLINE, PEM):
            raise Unreadable(path, f"it has {entry.size} bytes, and the limit is {MAX_FILE_BYTES}")
        return True

    def read_text(self, path: str) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else to_text(data)

    def walk(self, folder: str, depth: int = 0) -> Iterator[str]:
        """Everything but directories, in the order of Go's filepath.Walk, which does not enter linked directories."""
        if depth > MAX_WALK_DEPTH:
            raise Unreadable(folder, f"directories are nested more than {MAX_WALK_DEPTH} deep")
        for name in self.listdir(folder):
            path = posixpath.join(folder, name)
            entry = self.stat(path, follow=False)
            if entry and entry.kind == "dir":
                yield from self.walk(path, depth + 1)
            else:
                yield path

    def glob(self, pattern: str) -> list[str]:
        """As Go's filepath.Glob: sorted, and `*` matches a leading dot."""
        found = ["/"]
        for part in filter(None, pattern.split("/")):
            if any(mark in part for mark in "*?["):
                shell = part.replace("[^", "[!")
                matches = (
                    posixpath.join(folder, name)
                    for folder in found
                    for name in self.listdir(folder)
                    if fnmatch.fnmatchcase(name, shell)
                )
                found = list(itertools.islice(matches, MAX_MATCHES + 1))
                if len(found) > MAX_MATCHES:
                    raise Unreadable(pattern, f"it matches too many paths; the limit is {MAX_MATCHES}")
            else:
                found = [posixpath.join(folder, part) for folder in found]
        return [path for path in found if self.stat(path, follow=False)]

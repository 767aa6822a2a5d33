"""Files with planned edits laid over them. Nothing here writes to a disk."""

from __future__ import annotations

import posixpath

from .._core.errors import Refusal
from .change import Change, Content, Permissions, fingerprint
from .files import Entry, Files, to_bytes
from .masked import mask_content

VENDOR_FOLDERS = ("/usr/", "/lib/", "/lib64/")


class Snapshot(Files):
    def __init__(self, base: Files) -> None:
        super().__init__()
        self.base = base
        self._edits: dict[str, Content | None] = {}
        self._modes: dict[str, int] = {}
        self._permissions: dict[str, Permissions] = {}
        self._children: dict[str, frozenset[str]] = {}

    def copy(self) -> Snapshot:
        other = Snapshot(self.base)
        other.adopt(self)
        return other

    def entry(self, real: str) -> Entry | None:
        if real not in self._edits:
            return self.base.entry(real) or (Entry("dir", 0o755) if real in self._children else None)
        content = self._edits[real]
        if content is None:
            return None
        if content.link is not None:
            return Entry("link", 0o777, target=content.link)
        old = self.base.entry(real)
        kept = old if old and old.kind == "file" else Entry("file", self._modes.get(real, 0o644))
        if real in self._permissions:
            kept = kept._replace(**self._permissions[real]._asdict())
        return kept._replace(size=len(content.data), mtime=float("inf"))

    def names(self, real: str) -> list[str]:
        if real not in self._children:
            return self.base.names(real)
        names = self._children[real].union(self.base.names(real) if self.base.entry(real) else ())
        return sorted((n for n in names if self._edits.get(posixpath.join(real, n), True)), key=to_bytes)

    def content(self, real: str) -> bytes:
        edit = self._edits.get(real)
        return self.base.content(real) if edit is None else edit.data

    def summarised(self, kind: str, real: str) -> str:
        return self.base.summarised(kind, real) if self._edits.get(real) is None else super().summarised(kind, real)

    def wanted(self, operation: str, path: str) -> None:
        self.base.wanted(operation, path)

    def files_read(self) -> list[str]:
        return self.base.files_read()

    def adopt(self, other: Snapshot) -> None:
        """Takes over the edits of a copy that turned out well."""
        self._edits, self._modes, self._children = dict(other._edits), dict(other._modes), dict(other._children)
        self._permissions = dict(other._permissions)
        self._folders = {"/": "/"}

    def is_vendor(self, path: str) -> bool:
        """Whether a package owns this place, so that a change belongs in an override under /etc."""
        real = self.resolve(path)
        return real.startswith(VENDOR_FOLDERS) and not real.startswith("/usr/local/")

    def write(self, path: str, text: str, mode: int = 0o644) -> None:
        """Writes through links, so that they survive. `mode` is for a new file."""
        real = self.resolve(path)
        if real == "/dev/null":
            raise Refusal(f"{path} is masked: it is a link to /dev/null")
        self.read_bytes(path)  # Raises for a file whose present contents we could not back up.
        self._modes[real] = self._modes.get(real, mode) & mode if self._edits.get(real) else mode
        self._put(real, Content(to_bytes(text)))

    def set_permissions(self, path: str, mode: int, uid: int) -> None:
        """Gives an existing file another mode and owner."""
        data = self.read_bytes(path)
        if data is None:
            raise Refusal(f"{path} does not exist")
        real = self.resolve(path)
        self._put(real, Content(data))
        self._permissions[real] = Permissions(mode, uid)

    def take_away(self, real: str, bits: int) -> None:
        """Takes these permissions from a file that is edited or new."""
        old, entry = self.base.entry(real), self.entry(real)
        if entry and old and old.kind == "file":
            self._permissions[real] = Permissions(entry.mode & ~bits, entry.uid)
        elif entry:
            self._modes[real] = entry.mode & ~bits

    def symlink(self, path: str, target: str) -> None:
        self._put(self.resolve(path, follow=False), Content(link=target))

    def remove(self, path: str) -> None:
        """Removes a file, or a link itself. An absent path is no error."""
        real = self.resolve(path, follow=False)
        if self.entry(real):
            self._put(real, None)

    def _put(self, real: str, content: Content | None) -> None:
        existing = self.entry(real)
        if existing and existing.kind not in ("file", "link"):
            raise Refusal(f"{real} is not a regular file")
        child = real
        while child != "/":
            child, name = posixpath.split(child)
            folder = self.entry(child)
            if folder and folder.kind != "dir":
                raise Refusal(f"{real} cannot be written: {child} is not a directory")
            self._children[child] = self._children.get(child, frozenset()) | {name}
        self._edits[real] = content
        self._folders = {"/": "/"}

    def original(self, real: str) -> Content | None:
        entry = self.base.entry(real)
        if entry is None:
            return None
        return Content(link=entry.target) if entry.kind == "link" else Content(self.base.content(real))

    def differences(self) -> frozenset[tuple[str, Content | None]]:
        """Equal for two snapshots of one base whose files hold the same."""
        return frozenset((real, content) for real, content in self._edits.items() if content != self.original(real))

    def changes(self) -> list[Change]:
        found = []
        for real, content in sorted(self._edits.items()):
            before, entry, permissions = self.original(real), self.base.entry(real), self._permissions.get(real)
            if entry and permissions == (entry.mode, entry.uid):
                permissions = None
            if before != content or permissions:
                expected = fingerprint(mask_content(real, before))
                found.append(Change(real, expected, content, self._modes.get(real, 0o644), permissions))
        return found

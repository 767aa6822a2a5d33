"""The files that the collector read, replayed on the controller."""

from __future__ import annotations

import posixpath
from typing import Any

from ...module_utils._core.errors import Unreadable
from ...module_utils._fs.change import Content, fingerprint
from ...module_utils._fs.files import Entry, Files


class Recording(Files):
    """A path that was not recorded seems absent and is noted in `missing`; any result is then void."""

    def __init__(self, wire: dict[str, Any]) -> None:
        super().__init__()
        self._entries = {real: entry and Entry(*entry) for real, entry in wire["entries"].items()}
        self._listings: dict[str, list[str]] = wire["listings"]
        self._listed = {real: frozenset(names) for real, names in self._listings.items()}
        self._contents: dict[str, str] = wire["contents"]
        self._summaries: dict[str, dict[str, str]] = wire["summaries"]
        self._problems: dict[str, str] = wire["problems"]
        self._read: set[str] = set()
        self.missing: set[tuple[str, str]] = set()
        self._is_provisional: bool = wire.get("provisional", False)

    @property
    def is_whole(self) -> bool:
        """Whether what has been worked out from it counts. Through sh, the collector too may have lacked files."""
        return not self.missing and not self._is_provisional

    def _miss(self, operation: str, real: str) -> None:
        if real in self._problems:
            raise Unreadable(real, self._problems[real])
        self.missing.add((operation, real))

    def _known_absent(self, real: str) -> bool:
        while real != "/":
            real, name = posixpath.split(real)
            if real in self._listed and name not in self._listed[real]:
                return True
            if real in self._entries:
                entry = self._entries[real]
                return entry is None or entry.kind != "dir"
        return False

    def entry(self, real: str) -> Entry | None:
        if real not in self._entries and not self._known_absent(real):
            self._miss("stat", real)
        found: Entry | None = self._entries.get(real)
        return found

    def names(self, real: str) -> list[str]:
        if real not in self._listings:
            self._miss("list", real)
        return self._listings.get(real, [])

    def content(self, real: str) -> bytes:
        if real not in self._contents:
            self._miss("read", real)
            return b""
        self._read.add(real)
        return self._contents[real].encode("latin-1")

    def summarised(self, kind: str, real: str) -> str:
        if real not in self._summaries[kind]:
            self._miss(kind, real)
        return self._summaries[kind].get(real, "")

    def wanted(self, operation: str, path: str) -> None:
        if self.missing and self.stat(path) is None and ("stat", posixpath.normpath(path)) in self.missing:
            self.missing.add((operation, path))

    def files_read(self) -> list[str]:
        return sorted(self._read)

    def inputs(self) -> dict[str, str]:
        """The fingerprint of each file that was used, but for those the kernel and systemd keep rewriting."""
        stable = sorted(real for real in self._read if not real.startswith(("/run/", "/proc/", "/sys/")))
        return {real: fingerprint(Content(self.content(real))) for real in stable}

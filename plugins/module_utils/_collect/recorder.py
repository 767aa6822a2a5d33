"""Files that note everything read from them, for the controller to replay."""

from __future__ import annotations

import posixpath
import re
from functools import partial
from typing import Any, Callable, TypeVar

from .._core.errors import Unreadable
from .._fs.files import Entry, Files
from .._fs.masked import mask
from .._fs.summary import KINDS

T = TypeVar("T")

MAX_RECORDED_BYTES = 64 * 1024 * 1024
STAYS_ON_THE_NODE = "it holds keys or password hashes, which stay on the node"
_HASH_FILES = ("shadow-", "gshadow-")
KEY_MATERIAL = re.compile(rb"PRIVATE KEY-----|client-key-data")
# YAML does not survive masking line by line, so such a file is withheld whole.
_NETPLAN_SECRETS = re.compile(rb"""(?:password|keys?|pin|psk|secret|passthrough)["']?\s*:""")


class Recorder(Files):
    def __init__(self, source: Files) -> None:
        super().__init__()
        self._source = source
        self._entries: dict[str, Entry | None] = {}
        self._listings: dict[str, list[str]] = {}
        self._contents: dict[str, bytes] = {}
        self._summaries: dict[str, dict[str, str]] = {kind: {} for kind in KINDS}
        self._problems: dict[str, str] = {}
        self._size = 0

    def entry(self, real: str) -> Entry | None:
        return self._noted(self._entries, self._source.entry, real)

    def names(self, real: str) -> list[str]:
        return self._noted(self._listings, self._source.names, real)

    def content(self, real: str) -> bytes:
        return self._noted(self._contents, self._shareable, real)

    def summarised(self, kind: str, real: str) -> str:
        return self._noted(self._summaries[kind], partial(self._source.summarised, kind), real)

    @property
    def executables(self) -> list[str]:
        """Those that were looked at so far."""
        seen = self._entries.items()
        return [real for real, entry in seen if entry and entry.kind == "file" and entry.mode & 0o111]

    def _noted(self, notes: dict[str, T], read: Callable[[str], T], real: str) -> T:
        if real not in notes:
            try:
                notes[real] = read(real)
            except Unreadable as problem:
                self._problems[real] = problem.cause
                raise
        return notes[real]

    def _shareable(self, real: str) -> bytes:
        if self._size > MAX_RECORDED_BYTES:
            raise Unreadable(real, f"more than {MAX_RECORDED_BYTES} bytes of configuration were read already")
        data = mask(real, self._source.content(real))
        secret = KEY_MATERIAL.search(data) or ("/netplan/" in real and _NETPLAN_SECRETS.search(data))
        if secret or posixpath.basename(real) in _HASH_FILES:
            raise Unreadable(real, STAYS_ON_THE_NODE)
        self._size += len(data)
        return data

    def to_wire(self) -> dict[str, Any]:
        return {
            "entries": self._entries,
            "listings": self._listings,
            "contents": {real: data.decode("latin-1") for real, data in self._contents.items()},
            "summaries": self._summaries,
            "problems": self._problems,
        }

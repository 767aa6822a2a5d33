"""Files that note everything read from them, for the controller to replay."""

from __future__ import annotations

import posixpath
import re
from typing import Any

from .._core.errors import Unreadable
from .._fs.disk import DiskFiles
from .._fs.files import Entry
from .._fs.masked import mask

MAX_RECORDED_BYTES = 64 * 1024 * 1024
_HASH_FILES = ("shadow-", "gshadow-")
_KEY_MATERIAL = re.compile(rb"PRIVATE KEY-----|client-key-data")
# YAML does not survive masking line by line, so such a file is withheld whole.
_NETPLAN_SECRETS = re.compile(rb"""(?:password|keys?|pin|psk|secret|passthrough)["']?\s*:""")


class Recorder(DiskFiles):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._contents: dict[str, bytes] = {}
        self._problems: dict[str, str] = {}
        self._size = 0

    def entry(self, real: str) -> Entry | None:
        try:
            return super().entry(real)
        except Unreadable as problem:
            self._problems[real] = problem.cause
            raise

    def names(self, real: str) -> list[str]:
        try:
            return super().names(real)
        except Unreadable as problem:
            self._problems[real] = problem.cause
            raise

    def content(self, real: str) -> bytes:
        if real not in self._contents:
            try:
                self._contents[real] = self._shareable(real)
            except Unreadable as problem:
                self._problems[real] = problem.cause
                raise
        return self._contents[real]

    def _shareable(self, real: str) -> bytes:
        if self._size > MAX_RECORDED_BYTES:
            raise Unreadable(real, f"more than {MAX_RECORDED_BYTES} bytes of configuration were read already")
        data = mask(real, super().content(real))
        secret = _KEY_MATERIAL.search(data) or ("/netplan/" in real and _NETPLAN_SECRETS.search(data))
        if secret or posixpath.basename(real) in _HASH_FILES:
            raise Unreadable(real, "it holds keys or password hashes, which stay on the node")
        self._size += len(data)
        return data

    def to_wire(self) -> dict[str, Any]:
        return {
            "entries": self.entries,
            "listings": self.listings,
            "contents": {real: data.decode("latin-1") for real, data in self._contents.items()},
            "problems": self._problems,
        }

"""Files that are listed in memory, as an archive's are."""

from __future__ import annotations

import io
import posixpath
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from ...module_utils._fs.files import Entry, to_bytes
from ...module_utils._fs.source import Source
from ...module_utils._fs.views import FOLDER
from .limits import MAX_ENTRIES, MIB, BadSource

Opener = Callable[[], BinaryIO]
MAX_DEPTH = 256


class Packed(Source):
    """Files that have no name on the controller."""

    def __init__(self) -> None:
        super().__init__()
        self._copies: dict[str, str] = {}

    @contextmanager
    def local_name(self, path: str) -> Iterator[str]:
        """A package database is asked for many times. The copy goes with the reader's temporary folder."""
        real = self.resolve(path)
        if real not in self._copies:
            with self.open(real) as stream, tempfile.NamedTemporaryFile(delete=False) as copy:
                shutil.copyfileobj(stream, copy, MIB)
            self._copies[real] = copy.name
        yield self._copies[real]


class Item:
    __slots__ = ("children", "entry", "opener")

    def __init__(self, entry: Entry, opener: Opener | None = None) -> None:
        self.entry, self.opener = entry, opener
        self.children: dict[str, Item] | None = {} if entry.kind == "dir" else None


class Tree(Packed):
    def __init__(self) -> None:
        super().__init__()
        self._top, self._count = Item(FOLDER), 0

    def item(self, real: str) -> Item | None:
        found: Item | None = self._top
        for name in filter(None, real.split("/")):
            found = found.children.get(name) if found and found.children else None
        return found

    def entry(self, real: str) -> Entry | None:
        found = self.item(real)
        return found.entry if found else None

    def names(self, real: str) -> list[str]:
        found = self.item(real)
        return sorted(found.children or (), key=to_bytes) if found else []

    def stream(self, real: str) -> BinaryIO:
        found = self.item(real)
        if found is None or found.opener is None:
            raise FileNotFoundError(real)
        return found.opener()

    def put(self, real: str, entry: Entry, opener: Opener | None = None) -> None:
        """Replaces what is there, but a folder keeps the files of the one before it."""
        *parents, name = real.strip("/").split("/")
        if len(parents) > MAX_DEPTH:
            raise BadSource(f"its folders are nested more than {MAX_DEPTH} deep")
        folder = self._top
        for parent in parents:
            folder = self._child(folder, parent, FOLDER, real, replace=False)
        if name:
            self._child(folder, name, entry, real, replace=True).opener = opener

    def _child(self, folder: Item, name: str, entry: Entry, real: str, *, replace: bool) -> Item:
        if folder.children is None:
            raise BadSource(f"its member {real[1:200]!r} lies behind a link or a file, and could lead outside it")
        old = folder.children.get(name)
        if old and (not replace or old.entry.kind == entry.kind == "dir"):
            old.entry = entry if replace else old.entry
            return old
        self._count += 1
        if self._count > MAX_ENTRIES:
            raise BadSource(f"it holds more than the limit of {MAX_ENTRIES} files")
        if "link" in (entry.kind, old and old.entry.kind):
            self._folders = {"/": "/"}
        folder.children[name] = Item(entry)
        return folder.children[name]

    def put_text(self, real: str, text: str) -> None:
        data = to_bytes(text)
        self.put(real, Entry("file", size=len(data)), partial(io.BytesIO, data))

    def remove(self, real: str) -> None:
        parent, name = posixpath.split(real)
        folder = self.item(parent)
        if folder and folder.children:
            folder.children.pop(name, None)
            self._folders = {"/": "/"}

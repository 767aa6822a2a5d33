"""Sources that are made of other sources, as mounts make them. Nothing is really mounted."""

from __future__ import annotations

import posixpath
from abc import abstractmethod
from typing import BinaryIO, ContextManager, Mapping, Sequence

from .files import Entry, to_bytes
from .source import Source

FOLDER = Entry("dir", 0o755)


class View(Source):
    @abstractmethod
    def place(self, real: str) -> tuple[Source, str]:
        """The source that holds this path, and the real path there."""

    def entry(self, real: str) -> Entry | None:
        source, inner = self.place(real)
        return source.entry(inner)

    def names(self, real: str) -> list[str]:
        source, inner = self.place(real)
        return source.names(inner)

    def stream(self, real: str) -> BinaryIO:
        source, inner = self.place(real)
        return source.stream(inner)

    def label(self, real: str) -> str | None:
        source, inner = self.place(real)
        return source.label(inner)

    def local_name(self, path: str) -> ContextManager[str]:  # type: ignore[override]
        source, inner = self.place(self.resolve(path))
        return source.local_name(inner)


class Subtree(View):
    """A folder as a root of its own."""

    def __init__(self, source: Source, folder: str) -> None:
        super().__init__()
        self._source, self._folder = source, source.resolve(folder).rstrip("/")

    def place(self, real: str) -> tuple[Source, str]:
        return self._source, (self._folder + real).rstrip("/") or "/"


class Mounted(View):
    """`mounts` are by their real paths. A mount point need not exist."""

    def __init__(self, root: Source, mounts: Mapping[str, Source]) -> None:
        super().__init__()
        self._root, self._mounts = root, sorted(mounts.items(), key=lambda mount: -len(mount[0]))

    def place(self, real: str) -> tuple[Source, str]:
        for point, source in self._mounts:
            if real == point or real.startswith(point + "/"):
                return source, real[len(point) :] or "/"
        return self._root, real

    def _leading_to_mounts(self, real: str) -> set[str]:
        folder = real.rstrip("/") + "/"
        return {point[len(folder) :].partition("/")[0] for point, _ in self._mounts if point.startswith(folder)}

    def entry(self, real: str) -> Entry | None:
        return super().entry(real) or (FOLDER if self._leading_to_mounts(real) else None)

    def names(self, real: str) -> list[str]:
        own = super().names(real) if super().entry(real) else []
        return sorted(self._leading_to_mounts(real).union(own), key=to_bytes)


class Overlay(View):
    """As overlayfs, with the top layer first. A device hides the name in the layers beneath it."""

    def __init__(self, layers: Sequence[Source]) -> None:
        super().__init__()
        self._layers, self._holders = layers, {"/": list(layers)}

    def _holding(self, real: str) -> list[Source]:
        if real not in self._holders:
            found: list[Source] = []
            for layer in self._holding(posixpath.dirname(real)):
                entry = layer.entry(real)
                if entry and (entry.kind == "dir" or not (found or entry.kind == "special")):
                    found.append(layer)
                if entry and entry.kind != "dir":
                    break
            self._holders[real] = found
        return self._holders[real]

    def place(self, real: str) -> tuple[Source, str]:
        return (self._holding(real) or self._layers)[0], real

    def entry(self, real: str) -> Entry | None:
        return super().entry(real) if self._holding(real) else None

    def names(self, real: str) -> list[str]:
        every = {name for layer in self._holding(real) for name in layer.names(real)}
        return sorted((name for name in every if self._holding(posixpath.join(real, name))), key=to_bytes)

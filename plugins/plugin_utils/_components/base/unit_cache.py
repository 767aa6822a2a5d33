"""Units and boot graphs that a node's views and trial edits share, since reading them is most of an audit's work."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache

from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._systemd.graph import BootGraph
from ....module_utils._systemd.units import Units

_KEPT = 8


class UnitCache:
    """For snapshots of one base."""

    def __init__(self) -> None:
        self._units: dict[Hashable, Units] = {}
        self.graph = lru_cache(_KEPT)(BootGraph)

    def units(self, files: Snapshot, run: str) -> Units:
        key = (run, files.differences())
        # Units are read lazily, so they get a copy that later edits do not reach.
        found = self._units.pop(key) if key in self._units else Units(files.copy(), run)
        self._units[key] = found
        if len(self._units) > _KEPT:
            del self._units[next(iter(self._units))]
        return found

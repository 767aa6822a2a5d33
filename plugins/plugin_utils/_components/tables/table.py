"""Reading a table, which holds for each name the releases that changed it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

Part = Literal["flags", "keys", "gates", "needs"]
Release = tuple[int, int]


class Life(NamedTuple):
    added: Release
    removed: Release | None
    first_value: str


@cache
def _release(text: str) -> Release:
    major, minor = text.split(".")
    return int(major), int(minor)


def spelt(release: Release) -> str:
    return f"{release[0]}.{release[1]}"


class Table:
    """A release that lies outside the table is judged by the nearest one."""

    def __init__(self, program: str) -> None:
        self._path = Path(__file__).with_name(f"{program}.json")
        self._entries: dict[tuple[Part, Release], Mapping[str, str]] = {}

    @cached_property
    def _data(self) -> Any:
        return json.loads(self._path.read_bytes())

    @cached_property
    def releases(self) -> list[Release]:
        return [*map(_release, self._data["releases"])]

    def nearest(self, version: Sequence[int]) -> Release:
        return min(max((version[0], version[1]), self.releases[0]), self.releases[-1])

    def at(self, part: Part, version: Sequence[int]) -> Mapping[str, str]:
        release = self.nearest(version)
        if (part, release) not in self._entries:
            values = ((name, _value_at(changes, release)) for name, changes in self._data[part].items())
            self._entries[part, release] = {name: value for name, value in values if value}
        return self._entries[part, release]

    def ever(self, part: Part) -> dict[str, str]:
        """The names of every release, each with its last value."""
        return {name: [*filter(None, changes.values())][-1] for name, changes in self._data[part].items()}

    def life(self, part: Part, name: str) -> Life | None:
        changes = [*self._data[part].get(name, {}).items()]
        if not changes:
            return None
        return Life(_release(changes[0][0]), None if changes[-1][1] else _release(changes[-1][0]), changes[0][1])

    def is_complete(self, part: Part, version: Sequence[int]) -> bool:
        """Whether a name that no release of the table has is certainly none of this release's."""
        exact = [name for name, about in self._data["releases"].items() if part not in about["inexact"]]
        return self.releases[0] <= (version[0], version[1]) <= _release(exact[-1])


def _value_at(changes: Mapping[str, str | None], release: Release) -> str | None:
    return next((value for since, value in reversed([*changes.items()]) if _release(since) <= release), None)


KUBELET, CRIO = Table("kubelet"), Table("crio")

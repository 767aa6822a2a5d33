"""A parsed file: its data, and where in the text each value stands."""

from __future__ import annotations

import bisect
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...module_utils._core.errors import Unreadable

Keys = Sequence[str | int]

BOM = "\ufeff"
MAX_DEPTH = 64
MISSING: Any = object()


@dataclass
class Span:
    """The text of one value. `members` is None for a scalar."""

    start: int
    end: int
    members: list[Member] | None = None
    # Written between brackets or braces, rather than by indentation or table headers.
    bracketed: bool = False

    @cached_property
    def by_key(self) -> dict[str | int, Member]:
        """The last of two equal keys wins. Not to be read before the parse is complete."""
        return {member.key: member for member in self.members or ()}


@dataclass(frozen=True)
class Member:
    """A key or a list item, from `start` to the end of its value."""

    key: str | int
    start: int
    value: Span


@dataclass(frozen=True)
class Document:
    data: dict[str, Any]
    text: str = field(default="", repr=False)
    root: Span = field(default_factory=lambda: Span(0, 0, []), repr=False)
    # The keys and offset of each key that its mapping already had.
    repeats: Sequence[tuple[tuple[str | int, ...], int]] = field(default=(), repr=False)

    @property
    def duplicates(self) -> list[tuple[tuple[str | int, ...], int]]:
        """The keys and line of each repeated key. The last one is in `data`."""
        return [(keys, self.line_at(offset)) for keys, offset in self.repeats]

    def get(self, keys: Keys, default: Any = None) -> Any:
        return lookup(self.data, keys, default)

    def line(self, keys: Keys) -> int | None:
        """None for an absent key. A value that comes through a YAML alias has the line of the alias."""
        trail = self.trail(keys)
        if not trail or self.get(keys, MISSING) is MISSING:
            return None
        return self.line_at(trail[-1].start)

    def trail(self, keys: Keys) -> list[Member]:
        """The members that lead to `keys`, as far as the text has them."""
        found: list[Member] = []
        span = self.root
        for key in keys:
            if key not in span.by_key:
                break
            found.append(span.by_key[key])
            span = found[-1].value
        return found

    def line_at(self, offset: int) -> int:
        return bisect.bisect_left(self._line_ends, offset) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]


def lookup(data: Any, keys: Keys, default: Any = None) -> Any:
    for key in keys:
        in_list = isinstance(data, list) and isinstance(key, int) and 0 <= key < len(data)
        if not (in_list or (isinstance(data, dict) and key in data)):
            return default
        data = data[key]
    return data


def same(left: Any, right: Any) -> bool:
    """Equality as a Go program sees it: true is not 1, and 1 is not 1.0."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if any(isinstance(left, kind) != isinstance(right, kind) for kind in (bool, float)):
        return False
    return bool(left == right or (left != left and right != right))


def dotted(keys: Keys) -> str:
    """Keys as a message shows them. A registry's table may be named by a URL, whose credentials are left out."""
    shown = (key.rpartition("@")[2] if ":" in key.rpartition("@")[0] else key for key in map(str, keys))
    return ".".join(key if re.fullmatch(r"[\w-]+", key) else f'"{key}"' for key in shown)


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def too_deep(path: str, line: int | None = None) -> Unreadable:
    return Unreadable(path, f"values are nested more than {MAX_DEPTH} deep", line)

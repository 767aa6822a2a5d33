"""Text whose every character remembers where in which file it was typed, through any layers of quoting."""

from __future__ import annotations

from typing import Iterable, NamedTuple

from .._core.origin import Origin


class Spot(NamedTuple):
    path: str
    line: int
    start: int
    end: int


class Traced:
    __slots__ = ("spots", "text")

    def __init__(self, text: str = "", spots: Iterable[Spot] = ()) -> None:
        self.text = text
        self.spots = list(spots)

    def add(self, text: str, first: Spot, last: Spot | None = None) -> None:
        """Appends text that was typed as everything from `first` to `last`, such as an escape."""
        spot = first._replace(end=last.end) if last and last.path == first.path else first
        self.text += text
        self.spots += [spot] * len(text)

    def extend(self, other: Traced) -> None:
        self.text += other.text
        self.spots += other.spots

    def cut(self, start: int, end: int | None = None) -> Traced:
        return Traced(self.text[start:end], self.spots[start:end])

    @property
    def origin(self) -> Origin:
        return Origin(self.spots[0].path, self.spots[0].line) if self.spots else Origin(note="an empty argument")


def trace(text: str, path: str, line: int, start: int) -> Traced:
    """`text` as it stands on one line of a file, at offset `start`."""
    return Traced(text, (Spot(path, line, at, at + 1) for at in range(start, start + len(text))))

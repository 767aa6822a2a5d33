"""The syntax of a unit file or drop-in, as systemd's config_parse reads it."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from .._core.errors import FileProblem
from .._core.origin import Origin
from .traced import Traced, trace

WHITESPACE = " \t\n\r"
_LINE = re.compile(r"([^\n\r\0]*)(?:\r\n|\n\r|[\n\r\0]|\Z)")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_BAD_SECTION = re.compile("[\x00-\x1f\x7f\"'\\\\]")


class Piece(NamedTuple):
    """One physical line's share of a logical line."""

    text: str
    line: int
    start: int


class Directive(NamedTuple):
    section: str
    key: str
    value: str
    path: str
    pieces: tuple[Piece, ...]

    @property
    def line(self) -> int:
        return self.pieces[0].line

    @property
    def origin(self) -> Origin:
        return Origin(self.path, self.line)

    def traced(self) -> Traced:
        parts = [trace(piece.text, self.path, piece.line, piece.start) for piece in self.pieces]
        whole = Traced("".join(part.text for part in parts), (spot for part in parts for spot in part.spots))
        start = whole.text.index(self.value, whole.text.index("=") + 1)
        return whole.cut(start, start + len(self.value))


class UnitFile(NamedTuple):
    path: str
    directives: tuple[Directive, ...]
    # Lines that systemd skips with a warning.
    skipped: tuple[FileProblem, ...] = ()
    # systemd stops reading the file here.
    fatal: FileProblem | None = None


def _logical_lines(text: str) -> Iterator[tuple[Piece, ...]]:
    pieces: list[Piece] = []
    mark_seen = False
    for number, match in enumerate(_LINE.finditer(text), 1):
        line, start = match.group(1), match.start()
        if line.lstrip(WHITESPACE)[:1] in ("#", ";"):
            continue
        if not mark_seen and line.startswith("\ufeff"):
            line, start, mark_seen = line[1:], start + 1, True
            if line.lstrip(WHITESPACE)[:1] in ("#", ";"):
                continue
        if line.endswith("\\") and (len(line) - len(line.rstrip("\\"))) % 2:
            pieces.append(Piece(line[:-1] + " ", number, start))
        elif line or pieces:
            yield (*pieces, Piece(line, number, start))
            pieces = []
    if pieces:
        yield tuple(pieces)


def parse_unit_file(text: str, path: str) -> UnitFile:
    directives: list[Directive] = []
    skipped: list[FileProblem] = []
    section = fatal = None
    for pieces in _logical_lines(text):
        line = (pieces[0].text if len(pieces) == 1 else "".join(p.text for p in pieces)).strip(WHITESPACE)
        number = pieces[0].line
        if not line:
            continue
        if not line.isascii() and _NOT_UTF8.search(line):
            fatal = FileProblem(path, "the line is not valid UTF-8", number)
            break
        if line[0] == "[":
            if line[-1] != "]" or _BAD_SECTION.search(line):
                fatal = FileProblem(path, "the section header is malformed", number)
                break
            section = line[1:-1]
            continue
        key, equals, value = line.partition("=")
        if section is None:
            skipped.append(FileProblem(path, "the line comes before any section header", number))
        elif not equals or not key:
            skipped.append(FileProblem(path, "the line is not of the form Key=value", number))
        else:
            directives.append(Directive(section, key.rstrip(WHITESPACE), value.lstrip(WHITESPACE), path, pieces))
    return UnitFile(path, tuple(directives), tuple(skipped), fatal)


def parse_boolean(text: str) -> bool | None:
    lowered = text.lower()
    if lowered in ("1", "yes", "y", "true", "t", "on"):
        return True
    return False if lowered in ("0", "no", "n", "false", "f", "off") else None

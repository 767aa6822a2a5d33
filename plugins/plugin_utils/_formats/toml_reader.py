"""TOML: tomllib gives the data, and a scan of the valid text gives each statement's place."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from ...module_utils._core.errors import FileProblem, Unreadable
from .document import BOM, MAX_DEPTH, Document, Member, Span, line_of, too_deep

Path = tuple[str | int, ...]

_STRING = (
    r'"""(?:[^"\\]|\\.|"(?!""))*+(?:"{3,5})?'
    r"|'''(?:[^']|'(?!''))*+(?:'{3,5})?"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?"
)
_TOKEN = re.compile(rf"{_STRING}|#[^\r\n]*|\r?\n|[\[\]{{}}.=,]", re.DOTALL)
_SPACE = re.compile(r"(?:[\s,]|#[^\n]*+)*+")
_KEY_PART = re.compile(rf"[ \t]*({_STRING}|[\w-]+)[ \t]*(\.?)")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}#]+(?: [0-9][^\s,\]}}#]*)?", re.DOTALL)
_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_CAUSES = {
    "Cannot declare": "this table is declared twice",
    "Cannot overwrite": "this key already has a value",
    "Cannot redefine": "this table is declared twice",
    "Cannot mutate": "this adds to an inline table or array",
    "Duplicate inline": "this key already has a value",
    "Illegal character": "a string is not closed, or holds a control character",
    "Found invalid": "a string is not closed, or there is a control character",
}


class Slip(Enum):
    """Departures from TOML 1.0 that some Go parsers let through."""

    REOPENED_TABLE = "a table is written both with dotted keys and with a header"
    KEY_BESIDE_HEADER = "there is text after a table's header"
    LEADING_ZERO = "a number starts with a zero"
    CONTROL_CHARACTER = "a comment holds a control character"
    TRAILING_COMMA = "an inline table ends with a comma"


class NearlyToml(FileProblem):
    def __init__(self, path: str, slip: Slip, line: int) -> None:
        super().__init__(path, f"invalid TOML: {slip.value}", line)
        self.slip = slip


@dataclass(frozen=True)
class Statement:
    """A table header, or an assignment in the table `section`. Keys are complete, with array indexes."""

    keys: Path
    section: Path
    start: int
    end: int

    @property
    def is_header(self) -> bool:
        return self.keys == self.section

    def is_under(self, keys: Path) -> bool:
        return self.keys[: len(keys)] == keys


@dataclass(frozen=True)
class TomlDocument(Document):
    statements: list[Statement] = field(default_factory=list, repr=False)
    # The first line break inside an inline table, which TOML 1.0 forbids and some Go parsers take.
    broken_inline_table: int | None = None
    # The line of the first dotted key, which parsers of TOML 0.4 refuse.
    dotted_key: int | None = None


def read(text: str, path: str) -> TomlDocument:
    strict, broken_inline_table = _strict(text, path)
    try:
        data = tomllib.loads(strict.removeprefix(BOM))
    except tomllib.TOMLDecodeError as error:
        place = _PLACE.search(str(error))
        reason = _PLACE.sub("", str(error))
        # tomllib's other messages are fixed texts; these quote the file.
        cause = next((ours for theirs, ours in _CAUSES.items() if reason.startswith(theirs)), reason)
        line = int(place[1]) if place and place[1] else line_of(text, len(text) - 1)
        if place and place[2] and (slip := _slip(strict.removeprefix(BOM), reason, line, int(place[2]))):
            raise NearlyToml(path, slip, line) from None
        raise FileProblem(path, f"invalid TOML: {cause[0].lower()}{cause[1:]}", line) from None
    except ValueError:
        raise Unreadable(path, "a number has too many digits") from None
    scanner = _Scanner(text, path)
    scanner.scan()
    return TomlDocument(data, text, scanner.root, (), scanner.statements, broken_inline_table, scanner.dotted_key)


def _slip(text: str, reason: str, line: int, column: int) -> Slip | None:
    *above, faulty = text.split("\n")[:line]
    before, after = faulty[: column - 1], faulty[column - 1 :]
    if reason.startswith("Cannot declare"):
        earlier, header = _Scanner("\n".join(above), ""), _Scanner(before + "]", "")
        earlier.scan()
        header.scan()
        is_twice = any(each.keys == header.statements[0].keys and each.is_header for each in earlier.statements)
        return None if is_twice or earlier.dotted_key is None else Slip.REOPENED_TABLE
    signs = {
        Slip.REOPENED_TABLE: reason.startswith("Cannot redefine"),
        Slip.KEY_BESIDE_HEADER: reason.startswith("Expected newline") and faulty.lstrip()[:1] == "[" and "=" in after,
        Slip.LEADING_ZERO: before.endswith("0") and after[:1].isdigit(),
        Slip.CONTROL_CHARACTER: reason.startswith("Found invalid") and "#" in before and after[:1] not in "\r",
        Slip.TRAILING_COMMA: before.rstrip().endswith(",") and after.startswith("}"),
    }
    return next((slip for slip, shows in signs.items() if shows), None)


def _strict(text: str, path: str) -> tuple[str, int | None]:
    """Refuses deep nesting before tomllib recurses into it, and puts each inline table on one line."""
    opened: list[str] = []
    dots = held = 0
    first_break = None

    def rewrite(token: re.Match[str]) -> str:
        nonlocal dots, held, first_break
        mark = token[0][0]
        dots = dots + (mark == ".") if mark in ".\"'" else 0
        if mark in "[{":
            opened.append(mark)
        elif mark in "]}" and opened:
            opened.pop()
        if max(dots, len(opened)) > MAX_DEPTH:
            raise too_deep(path, line_of(text, token.start()))
        if mark in "#\r\n" and opened[-1:] == ["{"]:
            first_break = first_break or line_of(text, token.start())
            held += mark != "#"
            return " "
        if mark in "\r\n" and held:
            # The lines that were joined come back here, so that later line numbers stay right.
            lines, held = held, 0
            return "\n" * (lines + 1)
        return token[0]

    return _TOKEN.sub(rewrite, text), first_break


class _Scanner:
    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.at = int(text.startswith(BOM))
        self.root = Span(0, 0, [])
        self.statements: list[Statement] = []
        self.dotted_key: int | None = None
        self._tables: dict[Path, list[Member]] = {}
        self._array_lengths: dict[Path, int] = {}

    def scan(self) -> None:
        self.root.members = self._tables[()] = []
        section: Path = ()
        while self._peek():
            start = self.at
            if self._peek() == "[":
                section = keys = self._header()
                self._table(keys, start)
            else:
                keys = (*section, *self._key())
                self._table(keys[:-1], start).append(Member(keys[-1], start, self._value(len(keys))))
            self.statements.append(Statement(keys, section, start, self.at))

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self.text, self.at)
        if not match:
            raise Unreadable(self.path, "it uses TOML syntax that we do not know", line_of(self.text, self.at))
        self.at = match.end()
        return match

    def _peek(self) -> str:
        self._take(_SPACE)
        return self.text[self.at : self.at + 1]

    def _table(self, keys: Path, start: int) -> list[Member]:
        if keys not in self._tables:
            self._tables[keys] = []
            self._table(keys[:-1], start).append(Member(keys[-1], start, Span(start, start, self._tables[keys])))
        return self._tables[keys]

    def _key(self) -> list[str]:
        """Also passes the `=` or `]` after it."""
        parts: list[str] = []
        more = True
        while more:
            part = self._take(_KEY_PART)
            name: Any = part[1].strip(part[1][0]) if part[1][0] in "\"'" else part[1]
            parts.append(tomllib.loads(f"k = {part[1]}")["k"] if "\\" in name else name)
            more = bool(part[2])
        if parts[1:] and self.text[self.at] == "=" and not self.dotted_key:
            self.dotted_key = line_of(self.text, self.at)
        self.at += 1
        return parts

    def _header(self) -> Path:
        is_array = self.text.startswith("[[", self.at)
        self.at += 1 + is_array
        keys: Path = ()
        for part in self._key():
            keys = (*keys, self._array_lengths[keys] - 1, part) if keys in self._array_lengths else (*keys, part)
        if not is_array:
            return keys
        self.at += 1
        self._array_lengths[keys] = self._array_lengths.get(keys, 0) + 1
        return (*keys, self._array_lengths[keys] - 1)

    def _value(self, depth: int) -> Span:
        if depth > MAX_DEPTH:
            raise too_deep(self.path, line_of(self.text, self.at))
        opener, start = self._peek(), self.at
        if opener not in ("[", "{"):
            return Span(*self._take(_SCALAR).span())
        self.at += 1
        members: list[Member] = []
        has_dotted_key = False
        while self._peek() not in ("]", "}"):
            member_start = self.at
            keys: Path = tuple(self._key()) if opener == "{" else (len(members),)
            has_dotted_key |= len(keys) > 1
            members.append(Member(keys[0], member_start, self._value(depth + len(keys))))
        self.at += 1
        # An inline table with dotted keys is edited whole, like a scalar.
        return Span(start, self.at) if has_dotted_key else Span(start, self.at, members, bracketed=True)

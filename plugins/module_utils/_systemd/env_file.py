"""The syntax of an EnvironmentFile=, which only resembles a shell's: no `export`, no expansion."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from .._core.errors import FileProblem
from .traced import Spot, Traced
from .unit_file import WHITESPACE

VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NEWLINE = "\n\r"
_KEY = re.compile(r".[^=\n\r]*", re.DOTALL)
_COMMENT = re.compile(r"[^\n\r]*")
# Before systemd 254 a backslash at the end of a comment also hides the next line.
_CONTINUED_COMMENT = re.compile(r"(?:\\.|[^\n\r])*", re.DOTALL)
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


class Assignment(NamedTuple):
    name: str
    value: Traced
    path: str
    line: int
    # The offsets of the value as typed, with its quotes.
    start: int
    end: int


class _Reader:
    def __init__(self, text: str, path: str) -> None:
        self.text, self.path, self.at, self.line = text, path, 0, 1

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = min(to, len(self.text))

    def skip(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        skipped = match.group() if match else ""
        self.move(self.at + len(skipped))
        return skipped

    def peek(self, ahead: int = 0) -> str:
        return self.text[self.at + ahead : self.at + ahead + 1]

    def take(self, value: list[tuple[str, Spot]], character: str, width: int = 1) -> None:
        if character:
            value.append((character, Spot(self.path, self.line, self.at, self.at + width)))
        self.move(self.at + width)

    def value(self) -> tuple[Traced, int]:
        """A value is quoted parts, then an unquoted rest in which quotes are ordinary characters."""
        value: list[tuple[str, Spot]] = []
        end = self.at
        while self.peek() and self.peek() not in _NEWLINE:
            if self.peek() in WHITESPACE:
                self.move(self.at + 1)
            elif self.peek() in "'\"":
                self.quoted(value)
                end = self.at
            else:
                end = self.unquoted(value)
        return Traced("".join(character for character, _ in value), (spot for _, spot in value)), end

    def quoted(self, value: list[tuple[str, Spot]]) -> None:
        quote = self.peek()
        self.move(self.at + 1)
        while self.peek() and self.peek() != quote:
            if quote == '"' and self.peek() == "\\" and self.peek(1) in '"\\`$\n':
                self.take(value, self.peek(1).strip("\n"), 2)
            else:
                self.take(value, self.peek())
        self.move(self.at + 1)

    def unquoted(self, value: list[tuple[str, Spot]]) -> int:
        kept, end = len(value), self.at
        while self.peek() and self.peek() not in _NEWLINE:
            trailing = self.peek() in WHITESPACE
            if self.peek() == "\\":
                self.take(value, self.peek(1).strip(_NEWLINE), 2)
            else:
                self.take(value, self.peek())
            if not trailing:
                kept, end = len(value), self.at
        del value[kept:]
        return end


def parse_env_file(text: str, path: str, comments_continue: bool = False) -> Iterator[Assignment]:
    """Every assignment, also one with a name that systemd then drops, such as `export X`."""
    if "\0" in text:
        raise FileProblem(path, "it holds a NUL byte", text.count("\n", 0, text.index("\0")) + 1)
    reader = _Reader(text, path)
    while reader.peek():
        if reader.peek() in WHITESPACE:
            reader.move(reader.at + 1)
        elif reader.peek() in "#;":
            reader.skip(_CONTINUED_COMMENT if comments_continue else _COMMENT)
        else:
            line, name = reader.line, reader.skip(_KEY).rstrip(WHITESPACE)
            if reader.peek() == "=":
                reader.move(reader.at + 1)
                start = reader.at
                value, end = reader.value()
                if _NOT_UTF8.search(name + value.text):
                    raise FileProblem(path, "the line is not valid UTF-8", line)
                yield Assignment(name, value, path, line, start, end)

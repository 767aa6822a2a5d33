"""JSON as Go's encoding/json reads it, and where each value stands in the text."""

from __future__ import annotations

import json
import re
from typing import Any, Iterator, NamedTuple

from .errors import NodereadyError

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\]]|[^\s,:"{}\[\]]+')
_SPACE = re.compile(r"[ \t\r\n]*")
_TRAILING_COMMA = "a trailing comma before the closing bracket"
# By how Python's own message begins.
_CAUSES = {
    "Expecting ','": "expected a comma, or the closing bracket",
    "Expecting ':'": "expected a colon after the key",
    "Expecting property": "expected a key in double quotes",
    "Expecting value": "expected a value",
    "Invalid control": "a string is not closed, or holds a control character such as a tab",
    "Illegal trailing comma": _TRAILING_COMMA,  # From Python 3.13.
}


class Broken(NodereadyError):
    """The cause, which never quotes the text, and its place."""

    def __init__(self, cause: str, text: str, offset: int) -> None:
        super().__init__(cause)
        offset = max(0, min(offset, len(text) - 1))
        self.line, self.column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


class Token(NamedTuple):
    """A scalar or a bracket."""

    key: str | int | None  # in its object or list; None for the outermost value and for a closing bracket
    key_start: int
    start: int
    end: int


def decode(text: str, start: int = 0, *, first_value_only: bool = False, **hooks: Any) -> Any:
    """`hooks` are those of json.JSONDecoder. Raises Broken, and RecursionError."""

    def refuse(word: str) -> None:  # NaN and Infinity, which only Python takes.
        offset = next(token.start() for token in _TOKEN.finditer(text, start) if token[0].startswith(word))
        raise Broken(f"expected a value, and JSON has no {word}", text, offset)

    try:
        value, end = json.JSONDecoder(parse_constant=refuse, **hooks).raw_decode(text, skip_space(text, start))
    except json.JSONDecodeError as error:
        raise _explained(error) from None
    if skip_space(text, end) < len(text) and not first_value_only:
        raise Broken("there is text after the closing brace", text, skip_space(text, end))
    return value


def skip_space(text: str, offset: int) -> int:
    space = _SPACE.match(text, offset)
    return space.end() if space else offset


def _explained(error: json.JSONDecodeError) -> Broken:
    text, offset = error.doc, error.pos
    cause = next((ours for theirs, ours in _CAUSES.items() if error.msg.startswith(theirs)), None)
    before = text[:offset].rstrip(" \t\r\n")
    if cause is None:
        cause = "a string is not closed, or holds a bad escape"
    elif offset >= len(text):
        cause = "the file ends too early"
    elif text.startswith(("#", "//", "/*"), offset):
        cause = "JSON has no comments"
    elif text[offset] in "]}" and before.endswith(","):
        cause, offset = _TRAILING_COMMA, len(before) - 1
    return Broken(cause, text, offset)


def tokens(text: str, start: int = 0) -> Iterator[Token]:
    """Those of the first value from `start`, which `decode` has taken."""
    counts: list[int | None] = []  # for each open list, its items so far; None for an object
    key: Any = None
    key_start = start
    for match in _TOKEN.finditer(text, start):
        word = match[0]
        if word in ("}", "]"):
            counts.pop()
        elif counts and counts[-1] is not None:
            key, key_start = counts[-1], match.start()
            counts[-1] += 1
        elif counts and key is None:
            key, key_start = json.loads(word) if "\\" in word else word[1:-1], match.start()
            continue
        yield Token(key, key_start, *match.span())
        key = None
        if word in ("{", "["):
            counts.append(None if word == "{" else 0)
        elif not counts:
            return

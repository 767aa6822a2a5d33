"""JSON as Go's encoding/json reads it, edited in place."""

from __future__ import annotations

import json
import re
from typing import Any

from ...module_utils._core.errors import FileProblem, Unreadable
from . import layout
from .document import BOM, MAX_DEPTH, Document, Keys, Member, Span, line_of, too_deep
from .editor import Editor

_SPACE = re.compile(r"[ \t\r\n]*")
_SCALAR = re.compile(
    r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
    r"|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null"
)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?|[\[{,][ \t\r\n]*+,)|,(?=[ \t\r\n]*+[\]}])', re.DOTALL)


def parse(text: str, path: str, *, first_value_only: bool = False) -> Document:
    """Skips a byte order mark and takes blank text as {}; whether the program does is for the caller to say."""
    reader = _Reader(text, path)
    if not reader.peek():
        return Document({}, text)
    data, root = reader.value(())
    if reader.peek() and not first_value_only:
        raise reader.problem("there is text after the closing brace")
    if data is None:
        return Document({}, text, root)
    if not isinstance(data, dict):
        raise FileProblem(path, "the top level is not a JSON object", line_of(text, root.start))
    return Document(data, text, root, reader.repeats)


def mend(text: str) -> str:
    """Without the commas that follow the last item of an object or array."""
    return _STRING_OR_LAST_COMMA.sub(lambda match: match[1] or "", text)


def set_value(text: str, path: str, keys: Keys, value: Any) -> str:
    return _EDITOR.set_value(text, path, keys, value)


def remove(text: str, path: str, keys: Keys) -> str:
    return _EDITOR.remove(text, path, keys)


class _Reader:
    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.at = int(text.startswith(BOM))
        self.repeats: list[tuple[tuple[str | int, ...], int]] = []

    def peek(self) -> str:
        space = _SPACE.match(self.text, self.at)
        self.at = space.end() if space else self.at
        return self.text[self.at : self.at + 1]

    def problem(self, cause: str) -> FileProblem:
        if not self.peek():
            cause = "the file ends too early"
        elif self.text.startswith(("#", "//", "/*"), self.at):
            cause = "JSON has no comments"
        return FileProblem(self.path, f"invalid JSON: {cause}", line_of(self.text, min(self.at, len(self.text) - 1)))

    def value(self, keys: tuple[str | int, ...]) -> tuple[Any, Span]:
        if self.peek() in ("{", "["):
            return self._collection(keys)
        match = _SCALAR.match(self.text, self.at)
        if not match:
            in_string = self.peek() == '"'
            raise self.problem("a string is not closed, or holds a bad escape" if in_string else "expected a value")
        self.at = match.end()
        try:
            return json.loads(match[0]), Span(*match.span())
        except ValueError:
            raise Unreadable(self.path, "a number has too many digits", line_of(self.text, self.at)) from None

    def _collection(self, keys: tuple[str | int, ...]) -> tuple[Any, Span]:
        if len(keys) >= MAX_DEPTH:
            raise too_deep(self.path, line_of(self.text, self.at))
        start, closer = self.at, "}" if self.peek() == "{" else "]"
        self.at += 1
        data: dict[str | int, Any] = {}
        members: list[Member] = []
        while self.peek() != closer:
            if members:
                self._comma(closer)
            member_start = self.at
            key = self._key() if closer == "}" else len(members)
            if key in data:
                self.repeats.append(((*keys, key), member_start))
            data[key], span = self.value((*keys, key))
            members.append(Member(key, member_start, span))
        self.at += 1
        return data if closer == "}" else list(data.values()), Span(start, self.at, members, bracketed=True)

    def _comma(self, closer: str) -> None:
        if self.peek() != ",":
            raise self.problem(f"expected a comma or {closer}")
        comma = self.at
        self.at += 1
        if self.peek() == closer:
            self.at = comma
            raise self.problem(f"a trailing comma before {closer}")

    def _key(self) -> str:
        if self.peek() != '"':
            raise self.problem("expected a key in double quotes")
        key: str = self.value(())[0]
        if self.peek() != ":":
            raise self.problem("expected a colon after the key")
        self.at += 1
        return key


def _render(value: Any, step: str | None) -> str:
    """On one line when `step` is None. A list of scalars always is."""
    flat = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
    try:
        return json.dumps(value, indent=None if flat else step, ensure_ascii=False, allow_nan=False)
    except TypeError:
        raise ValueError("JSON has no dates; quote the value") from None


def _put(document: Document, keys: Keys, value: Any) -> str:
    text, root, key = document.text, document.root, keys[-1]
    if not root.bracketed:
        return layout.splice(text, int(text.startswith(BOM)), len(text), _render({key: value}, "  ") + "\n")
    step = layout.indent_at(text, root.members[0].start) if root.members else "  "
    trail = document.trail(keys)
    if len(trail) == len(keys):
        old = trail[-1]
        new = _render(value, step if layout.starts_line(text, old.start) else None)
        return layout.splice(text, old.value.start, old.value.end, new, layout.indent_at(text, old.start))
    parent = trail[-1].value if trail else root
    if parent.members:
        new = _render(value, step if layout.starts_line(text, parent.members[-1].start) else None)
        return layout.append_item(text, parent, new if isinstance(key, int) else f"{_render(key, None)}: {new}")
    spread = not trail or layout.starts_line(text, trail[-1].start)
    new = _render([value] if isinstance(key, int) else {key: value}, step if spread else None)
    return layout.splice(text, parent.start, parent.end, new, layout.indent_at(text, parent.start))


def _drop(document: Document, keys: Keys) -> str:
    trail = document.trail(keys)
    parent = trail[-2].value if len(trail) > 1 else document.root
    if parent.members == [trail[-1]]:
        return layout.splice(document.text, parent.start + 1, parent.end - 1)
    return layout.drop_item(document.text, parent, trail[-1])


_EDITOR = Editor(parse, _put, _drop)

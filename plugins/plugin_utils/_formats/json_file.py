"""JSON as Go's encoding/json reads it, edited in place."""

from __future__ import annotations

import json
import re
from typing import Any, cast

from ...module_utils._core import go_json
from ...module_utils._core.errors import FileProblem, Unreadable
from . import layout
from .document import BOM, MAX_DEPTH, Document, Keys, Member, Span, line_of, too_deep
from .editor import Editor

_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?|[\[{,][ \t\r\n]*+,)|,(?=[ \t\r\n]*+[\]}])', re.DOTALL)


def parse(text: str, path: str, *, first_value_only: bool = False) -> Document:
    """Skips a byte order mark and takes blank text as {}; whether the program does is for the caller to say."""
    start = go_json.skip_space(text, int(text.startswith(BOM)))
    if start == len(text):
        return Document({}, text)
    try:
        data = go_json.decode(text, start, first_value_only=first_value_only)
    except go_json.Broken as error:
        raise FileProblem(path, f"invalid JSON: {error}", error.line) from None
    except RecursionError:
        raise too_deep(path) from None
    except ValueError:
        raise Unreadable(path, "a number has too many digits") from None
    root, repeats = _spans(text, path, start)
    if data is None:
        return Document({}, text, root)
    if not isinstance(data, dict):
        raise FileProblem(path, "the top level is not a JSON object", line_of(text, root.start))
    return Document(data, text, root, repeats)


def mend(text: str) -> str:
    """Without the commas that follow the last item of an object or array."""
    return _STRING_OR_LAST_COMMA.sub(lambda match: match[1] or "", text)


def set_value(text: str, path: str, keys: Keys, value: Any) -> str:
    return _EDITOR.set_value(text, path, keys, value)


def remove(text: str, path: str, keys: Keys) -> str:
    return _EDITOR.remove(text, path, keys)


def _spans(text: str, path: str, start: int) -> tuple[Span, list[tuple[tuple[str | int, ...], int]]]:
    """The outermost value, and the keys that their object already had."""
    outside: list[Member] = []
    inside: list[tuple[Member, set[str | int]]] = []  # each open collection, with its keys so far
    repeats = []
    for token in go_json.tokens(text, start):
        if text[token.start] in "]}":
            inside.pop()[0].value.end = token.end
            continue
        opens = text[token.start] in "[{"
        span = Span(token.start, token.end, [] if opens else None, bracketed=opens)
        member = Member("" if token.key is None else token.key, token.key_start, span)
        siblings, seen = (inside[-1][0].value.members, inside[-1][1]) if inside else (outside, set())
        if member.key in seen:
            repeats.append(((*(outer.key for outer, _ in inside[1:]), member.key), member.start))
        seen.add(member.key)
        cast(list[Member], siblings).append(member)
        if opens and len(inside) >= MAX_DEPTH:
            raise too_deep(path, line_of(text, token.start))
        if opens:
            inside.append((member, set()))
    return outside[0].value, repeats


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

"""The first document of a YAML file, edited in place. A file that is JSON stays JSON."""

from __future__ import annotations

import json
import re
from typing import Any

from ...module_utils._core.errors import FileProblem
from . import json_file, layout, yaml_reader
from .document import BOM, Document, Keys, Member, Span
from .editor import Editor

_PLAIN = re.compile(r"[A-Za-z0-9/_](?:[A-Za-z0-9/_.=@+%-]|:(?=[A-Za-z0-9/]))*")
# Strings to the kubelet, but dates or base 60 numbers to other YAML 1.1 readers.
_AMBIGUOUS = re.compile(r"[0-9]{4}-[0-9].*|[0-9_:.]*:[0-9_.]*")
_NEEDS_ESCAPE = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_TO_VALUE = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^\n]*?'|[^\n]*?)[ \t]*:(?=\s|\Z)""")


def parse(text: str, path: str) -> Document:
    return _as_json(text, path) or yaml_reader.read(text, path)


def set_value(text: str, path: str, keys: Keys, value: Any) -> str:
    return (json_file if _as_json(text, path) else _EDITOR).set_value(text, path, keys, value)


def remove(text: str, path: str, keys: Keys) -> str:
    return (json_file if _as_json(text, path) else _EDITOR).remove(text, path, keys)


def _as_json(text: str, path: str) -> Document | None:
    try:
        return json_file.parse(text, path) if text.removeprefix(BOM).lstrip().startswith("{") else None
    except FileProblem:
        return None


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)}: {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, float):
        number = repr(value).replace("inf", ".inf").replace("nan", ".nan")
        return number if "." in number else number.replace("e", ".0e")
    if value is None or isinstance(value, int):
        return json.dumps(value)
    if not isinstance(value, str):
        raise ValueError("a date would be read as a string; quote the value")
    if _PLAIN.fullmatch(value) and not _AMBIGUOUS.fullmatch(value) and yaml_reader.resolve(value) == value:
        return value
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_block(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _block(value: Any, step: str) -> list[str]:
    if not _is_block(value):
        return [_inline(value)]
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return [line for key, item in pairs for line in _member(key, item, step)]


def _member(key: str | int, value: Any, step: str) -> list[str]:
    first, *rest = lines = _block(value, step)
    if isinstance(key, int):
        return [f"- {first}", *(f"  {line}" for line in rest)]
    if not _is_block(value):
        return [f"{_inline(key)}: {first}"]
    return [f"{_inline(key)}:", *(step + line for line in lines)]


def _margin(text: str, offset: int) -> str:
    return " " * (offset - layout.line_start(text, offset))


def _step(document: Document) -> str:
    """The indentation that the file gives a nested mapping."""
    for member in document.root.members or ():
        inner = member.value.members
        if inner and not member.value.bracketed and isinstance(inner[0].key, str):
            return _margin(document.text, inner[0].start)[len(_margin(document.text, member.start)) :]
    return "  "


def _put(document: Document, keys: Keys, value: Any) -> str:
    text, key, trail = document.text, keys[-1], document.trail(keys)
    parent = _parent(document, keys)
    if len(trail) == len(keys):
        return _replace(document, parent, trail[-1], value)
    if parent.bracketed:
        return layout.append_item(text, parent, _inline(value) if isinstance(key, int) else _inline({key: value})[1:-1])
    lines = _member(key, value, _step(document))
    if parent.members:
        margin = _margin(text, parent.members[0].start)
        return layout.insert_lines(text, layout.next_line(text, parent.end), lines, margin)
    return layout.insert_lines(layout.splice(text, parent.start, parent.end), parent.start, lines)


def _parent(document: Document, keys: Keys) -> Span:
    trail = document.trail(keys[:-1])
    if len(trail) < len(keys) - 1 or (trail and trail[-1].value.members is None):
        raise ValueError("it comes from a YAML anchor, which other settings may share")
    return trail[-1].value if trail else document.root


def _replace(document: Document, parent: Span, member: Member, value: Any) -> str:
    text, old = document.text, member.value
    was_block = old.members is not None and not old.bracketed
    if parent.bracketed or old.bracketed or not (was_block or _is_block(value)):
        quote, new = text[old.start : old.end][:1], _inline(value)
        if quote in ("'", '"') and isinstance(value, str) and new == value:
            new = quote + new + quote
        return layout.splice(text, old.start, old.end, f" {new}" if text[old.start - 1] in ":-" and not quote else new)
    margin = _margin(text, member.start)
    first, *rest = _member(member.key, value, _step(document))
    colon = None if isinstance(member.key, int) else _TO_VALUE.match(text, member.start)
    if colon is None:
        return layout.splice(text, member.start, old.end, "\n".join([first, *rest]), margin)
    # The key's own spelling and a comment on its line stay.
    below = layout.next_line(text, colon.end())
    if old.start >= below:
        text = layout.splice(text, below, layout.next_line(text, old.end))
    else:
        text = layout.splice(text, colon.end(), old.end)
    if not rest:
        return layout.splice(text, colon.end(), colon.end(), f" {_inline(value)}")
    return layout.insert_lines(text, layout.next_line(text, colon.end()), rest, margin)


def _drop(document: Document, keys: Keys) -> str:
    text, parent = document.text, _parent(document, keys)
    if keys[-1] not in parent.by_key:
        raise ValueError("it comes from a YAML anchor, which other settings may share")
    member, members = parent.by_key[keys[-1]], parent.members or []
    if parent.bracketed:
        return layout.drop_item(text, parent, member)
    if len(members) == 1 and len(keys) > 1:
        empty: Any = [] if isinstance(member.key, int) else {}
        return _replace(document, _parent(document, keys[:-1]), document.trail(keys)[-2], empty)
    if layout.starts_line(text, member.start):
        return layout.splice(text, layout.line_start(text, member.start), layout.next_line(text, member.value.end))
    # It shares its line with the dash of a list item, so the next member moves up.
    below = layout.next_line(text, member.value.end)
    return layout.splice(text, member.start, layout.skip_blanks(text, below))


_EDITOR = Editor(yaml_reader.read, _put, _drop)

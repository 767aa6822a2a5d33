"""TOML edited in place. tomlkit spells keys and values; we place them, since it misplaces tables among dotted keys."""

from __future__ import annotations

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from ...module_utils._core.errors import NodereadyError
from . import layout, toml_reader
from .document import MISSING, Keys, Member
from .editor import Editor, changed
from .toml_reader import Path, Statement, TomlDocument


def parse(text: str, path: str) -> TomlDocument:
    """Takes a byte order mark and line breaks in an inline table; whether the program does is for the caller to say."""
    return toml_reader.read(text, path)


def set_value(text: str, path: str, keys: Keys, value: Any) -> str:
    return _EDITOR.set_value(text, path, keys, value)


def remove(text: str, path: str, keys: Keys) -> str:
    return _EDITOR.remove(text, path, keys)


def _tomlkit() -> ModuleType:
    try:
        import tomlkit
    except ImportError:
        raise NodereadyError(
            "Editing TOML needs the tomlkit library on the controller. Install it into the Python that runs Ansible: "
            "`pip install tomlkit`, or `pipx inject ansible-core tomlkit`."
        ) from None
    return tomlkit


def _name(keys: Keys) -> str:
    return ".".join(_tomlkit().key(key).as_string() for key in keys if isinstance(key, str))


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_assignment([key], item) for key, item in value.items())} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if value is None:
        raise ValueError("TOML has no null")
    return str(_tomlkit().item(value).as_string())


def _assignment(keys: Keys, value: Any) -> str:
    return f"{_name(keys)} = {_inline(value)}"


def _dotted_lines(keys: Keys, value: Any) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _dotted_lines((*keys, key), item)
    else:
        yield _assignment(keys, value)


def _section_lines(keys: Path, table: dict[str, Any], step: str) -> Iterator[str]:
    plain = [step + _assignment([key], item) for key, item in table.items() if not isinstance(item, dict)]
    if isinstance(keys[-1], int):
        yield from ("", f"[[{_name(keys)}]]", *plain)
    elif plain or not table:
        yield from ("", f"[{_name(keys)}]", *plain)
    for key, item in table.items():
        if isinstance(item, dict):
            yield from _section_lines((*keys, key), item, step)


def _step(document: TomlDocument) -> str:
    """How much further than its header the file indents an assignment."""
    for header, below in zip(document.statements, document.statements[1:], strict=False):
        if header.is_header and not below.is_header:
            outer, inner = (layout.indent_at(document.text, statement.start) for statement in (header, below))
            return inner[len(outer) :]
    return "  "


def _inline_trail(document: TomlDocument, keys: Path) -> list[Member] | None:
    """The members that lead to `keys`, when an assignment's value holds them."""
    held = any(not s.is_header and s.keys == keys[: len(s.keys)] for s in document.statements)
    return document.trail(keys) if held else None


def _edit_inline(document: TomlDocument, trail: list[Member], keys: Path, value: Any) -> str:
    text, last, rest = document.text, trail[-1], keys[len(trail) :]
    if not rest and value is MISSING:
        return layout.drop_item(text, trail[-2].value, last)
    if rest and last.value.bracketed:
        return layout.append_item(
            text, last.value, _inline(value) if isinstance(rest[0], int) else _assignment(rest, value)
        )
    new = _inline(changed(document.get(keys[: len(trail)]), rest, value) if rest else value)
    if text[last.value.start] == "'" and isinstance(value, str) and new == f'"{value}"' and "'" not in value:
        new = f"'{value}'"
    return layout.splice(text, last.value.start, last.value.end, new)


def _put(document: TomlDocument, keys: Keys, value: Any) -> str:
    keys = tuple(keys)
    if trail := _inline_trail(document, keys):
        return _edit_inline(document, trail, keys, value)
    array = next((keys[:depth] for depth, key in enumerate(keys) if isinstance(key, int)), None)
    exists = document.get(keys, MISSING) is not MISSING
    if array and isinstance(keys[-1], int) and (exists or not isinstance(value, dict)):
        keys, value = array, changed(document.get(array), keys[len(array) :], value)
    return _add(_without(document, keys), keys, value)


def _drop(document: TomlDocument, keys: Keys) -> str:
    keys, parent = tuple(keys), tuple(keys[:-1])
    if parent and (trail := _inline_trail(document, parent)):
        return _edit_inline(document, document.trail(keys) or trail, keys, MISSING)
    rest = _without(document, keys)
    if rest.get(parent, MISSING) is MISSING:
        return _add(rest, parent, [] if isinstance(keys[-1], int) else {})
    return rest.text


def _without(document: TomlDocument, keys: Path) -> TomlDocument:
    text, kept, at = document.text, [], 0
    for statement in document.statements:
        if statement.is_under(keys):
            before = text[at : layout.line_start(text, statement.start)]
            # The blank line that set a table apart goes with it.
            blank = layout.newline(text)
            spaced = statement.is_header and (before == blank or before.endswith(blank * 2))
            kept.append(before.removesuffix(blank) if spaced else before)
            at = layout.next_line(text, statement.end)
    return parse("".join(kept) + text[at:], "") if kept else document


def _add(document: TomlDocument, keys: Path, value: Any) -> str:
    text, statements, parent = document.text, document.statements, keys[:-1]
    sibling = _dotted_sibling(statements, keys)
    if sibling:
        return _insert_after(text, sibling, list(_dotted_lines(keys[len(sibling.section) :], value)))
    if isinstance(value, dict):
        return _add_sections(document, keys, value)
    line = _assignment(keys[-1:], value)
    if section := [statement for statement in statements if statement.section == parent]:
        return _insert_after(text, section[-1], [_step(document) + line if section[-1].is_header else line])
    if parent:
        return _add_sections(document, parent, {str(keys[-1]): value})
    if not statements:
        return layout.insert_lines(text, len(text), [line])
    return layout.insert_lines(text, above_comments(text, statements[0]), [line, ""])


def _dotted_sibling(statements: list[Statement], keys: Path) -> Statement | None:
    """The last assignment whose dotted key made the nearest existing parent of `keys`."""
    for depth in range(len(keys) - 1, 0, -1):
        if under := [statement for statement in statements if statement.is_under(keys[:depth])]:
            return next((statement for statement in reversed(under) if len(statement.section) < depth), None)
    return None


def _add_sections(document: TomlDocument, keys: Path, table: dict[str, Any]) -> str:
    """Above the tables inside it, or else after its closest relatives."""
    text, lines = document.text, list(_section_lines(keys, table, _step(document)))
    for depth in range(len(keys), 0, -1):
        related = [statement for statement in document.statements if statement.section[:depth] == keys[:depth]]
        if related and depth == len(keys):
            margin = layout.indent_at(text, related[0].start)
            return layout.insert_lines(text, above_comments(text, related[0]), [*lines[1:], ""], margin)
        if related:
            margin = layout.indent_at(text, related[0].start)
            nested = bool(margin) and len(related[0].keys) < len(keys)
            below = layout.next_line(text, related[-1].end)
            return layout.insert_lines(text, below, lines, margin + _step(document) * nested)
    return layout.insert_lines(text, len(text), lines if text.strip() and text[-2:] != "\n\n" else lines[1:])


def _insert_after(text: str, statement: Statement, lines: list[str]) -> str:
    return layout.insert_lines(
        text, layout.next_line(text, statement.end), lines, layout.indent_at(text, statement.start)
    )


def above_comments(text: str, statement: Statement) -> int:
    """The start of the comment lines that stand directly above a statement."""
    start = layout.line_start(text, statement.start)
    while start > layout.line_start(text, 0):
        above = layout.line_start(text, start - 1)
        if text[layout.skip_blanks(text, above)] != "#":
            break
        start = above
    return start


_EDITOR = Editor(parse, _put, _drop)

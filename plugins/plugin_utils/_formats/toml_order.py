"""Changing the order of TOML tables, for a program that gives it a meaning."""

from __future__ import annotations

from ...module_utils._core.errors import Refusal
from . import layout
from .document import same
from .toml_file import above_comments, parse


def move_last(text: str, path: str, keys: tuple[str, ...]) -> str:
    """Moves a table and those inside it to the end of the file, with the comments above and within them."""
    document = parse(text, path)
    spans: list[list[int]] = []
    for statement in (each for each in document.statements if each.section[: len(keys)] == keys or each.is_under(keys)):
        if statement.is_header:
            spans.append([above_comments(text, statement), 0])
        elif not spans:
            raise Refusal(f"{path}:{document.line(keys)}: this table has no header, so it cannot be moved")
        spans[-1][1] = layout.next_line(text, statement.end)
    newline, kept, at = layout.newline(text), "", 0
    for start, end in spans:
        before = text[at:start]
        kept += before.removesuffix(newline) if before.endswith(newline * 2) or before == newline else before
        at = end
    rest = kept + text[at:] if kept else text[at:].removeprefix(newline)
    blocks = [
        each if each.endswith("\n") else each + newline for each in (rest, *(text[a:b] for a, b in spans)) if each
    ]
    moved = blocks[0] + "".join((newline if each is blocks[1] else "") + each for each in blocks[1:])
    if not same(parse(moved, path).data, document.data):
        raise Refusal(f"{path}: its tables cannot be put in that order without changing something else")
    return moved

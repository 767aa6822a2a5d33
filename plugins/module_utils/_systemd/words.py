"""Splitting a value into words as systemd's extract_first_word does, and quoting that survives it."""

from __future__ import annotations

import re
from typing import Iterator, Literal

from .._core.errors import Unreadable
from .traced import Traced
from .unit_file import WHITESPACE

# strict: Environment=; lenient: Exec*=, which keeps an unknown escape; variable: the value of a bare $NAME.
Escapes = Literal["strict", "lenient", "variable"]

MAX_VALUE_CHARACTERS = 128 * 1024  # Linux's limit for one argument or variable
_LETTERS = dict(zip("abfnrtvs\\\"'", "\a\b\f\n\r\t\v \\\"'"))
_NUMERIC = re.compile(r"x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|([0-3][0-7]{2})")
_ORDINARY = re.compile(r"""[^ \t\n\r'"\\]+""")
_NEEDS_NO_QUOTES = re.compile(r"""[^\x00-\x20\x7f'"\\]+""")


class BadQuoting(ValueError):
    """Carries the cause only; the caller knows the file and line."""


def _unescape(text: str, at: int) -> tuple[str, int] | None:
    """The character for the escape whose backslash is just before `at`, and the offset after it."""
    if text[at] in _LETTERS:
        return _LETTERS[text[at]], at + 1
    match = _NUMERIC.match(text, at)
    if not match:
        return None
    code = int(match.group(4), 8) if match.group(4) else int(match.group()[1:], 16)
    if not 0 < code <= 0x10FFFF:
        return None
    is_byte = bool(match.group(1) or match.group(4))
    return chr(0xDC00 + code if is_byte and code > 0x7F else code), match.end()


def _add_escape(word: Traced, source: Traced, at: int, escapes: Escapes) -> int:
    text, spots = source.text, source.spots
    if at + 1 == len(text):
        if escapes == "strict":
            raise BadQuoting("it ends with a backslash")
        if escapes == "lenient":
            word.add("\\", spots[at])
        return at + 1
    decoded = (text[at + 1], at + 2) if escapes == "variable" else _unescape(text, at + 1)
    if decoded is None and escapes == "strict":
        raise BadQuoting("it has an unknown backslash escape")
    character, end = decoded or (text[at : at + 2], at + 2)
    word.add(character, spots[at], spots[end - 1])
    return end


def split_words(source: Traced, escapes: Escapes) -> Iterator[tuple[Traced, str]]:
    """Each word, with the text it was typed as. Words before a fault are still given."""
    text, at = source.text, 0
    if len(text) > MAX_VALUE_CHARACTERS:
        cause = f"the value has {len(text)} characters, and the limit is {MAX_VALUE_CHARACTERS}"
        raise Unreadable(source.spots[0].path, cause, source.spots[0].line)
    while at < len(text):
        if text[at] in WHITESPACE:
            at += 1
            continue
        word, quote, start = Traced(), "", at
        while at < len(text) and (quote or text[at] not in WHITESPACE):
            if text[at] == "\\":
                at = _add_escape(word, source, at, escapes)
            elif text[at] == quote or (not quote and text[at] in "'\""):
                quote, at = ("" if quote else text[at]), at + 1
            else:
                run = _ORDINARY.match(text, at)
                end = run.end() if run else at + 1
                word.extend(source.cut(at, end))
                at = end
        if quote and escapes != "variable":
            raise BadQuoting("a quote is never closed")
        yield word, text[start:at]


def quote_word(word: str) -> str:
    """One word of Exec*= or Environment=. The caller deals with % and $."""
    if word == ";":
        return "\\;"
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"[\x01-\x1f\x7f]", lambda m: f"\\x{ord(m.group()):02x}", escaped) + '"'

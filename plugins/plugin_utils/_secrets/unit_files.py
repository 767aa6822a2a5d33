"""Where a unit file or an environment file may hold secrets, by systemd's own rules for words and quotes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...module_utils._core.errors import NodereadyError
from ...module_utils._secrets.words import random_runs
from ...module_utils._systemd.directives import SECTIONS
from ...module_utils._systemd.env_file import VARIABLE_NAME, parse_env_file
from ...module_utils._systemd.traced import Traced
from ...module_utils._systemd.unit_file import Directive, parse_unit_file
from ...module_utils._systemd.words import BadQuoting, Escapes, split_words
from . import kinds
from .kinds import Kind
from .lines import hidden_lines
from .values import Hidden, Why, hidden_in, spaced_passwords

CARRIES_FLAGS = re.compile(r".*(?:ARGS|OPTS|OPTIONS)")
_HEADER = re.compile(rf"\[(?:{'|'.join(SECTIONS)}|Resolve|Match|Network|Link|Route|DHCP(?:v[46])?)\]")
_FLAG = re.compile(r"--?([a-z][a-z0-9._-]{0,60}|[A-Z])(=|$)")
_EXPANSION = re.compile(r"\$[A-Z_][A-Z0-9_]*|\$\{\w+\}|;|--|server|agent")
_PROGRAM = re.compile(r"[-@+!:]*(?:/[\w./+%-]*|[a-z][a-z0-9_-]{0,30})")


def _placed(value: Traced, found: Iterable[Hidden]) -> Iterator[Hidden]:
    """From places in the value to places in the file."""
    for each in found:
        if each.start < each.end:
            yield Hidden(value.spots[each.start].start, value.spots[each.end - 1].end, each.why)


def _judged(value: Traced, kind: Kind) -> Iterator[Hidden]:
    return _placed(value, hidden_in(value.text, kind))


def _whole(value: Traced) -> Iterator[Hidden]:
    return _placed(value, [Hidden(0, len(value.text))])


def _words(value: Traced, escapes: Escapes) -> list[Traced]:
    return [word for word, _ in split_words(value, escapes)]


def _in_arguments(words: list[Traced]) -> Iterator[Hidden]:
    due = None  # The kind of the value that the word before asked for.
    for word in words:
        flag = _FLAG.match(word.text)
        is_known = bool(flag and kinds.is_flag(flag[1]))
        # After one dash, a word may be a letter with its value attached.
        is_flag = is_known or word.text.startswith("--") or len(word.text) == 2
        if flag and is_flag and (due is not Kind.SECRET or is_known):
            kind = kinds.kind_of_flag(flag[1])
            due = None if flag[2] or kinds.is_switch(flag[1]) else kind
            value = word.cut(flag.end())
            if not re.fullmatch(r"\$\{\w+\}", value.text):
                yield from _judged(value, kind)
            continue
        if due is Kind.SECRET or not _EXPANSION.fullmatch(word.text):
            yield from _judged(word, due or Kind.UNKNOWN)
        due = None


def _in_variable(name: str, value: Traced) -> Iterator[Hidden]:
    kind = kinds.kind_of_variable(name)
    first = _FLAG.match(value.text.lstrip().partition(" ")[0])
    if CARRIES_FLAGS.fullmatch(name) or (kind is not Kind.SECRET and first and kinds.is_flag(first[1])):
        yield from _placed(value, spaced_passwords(value.text))
        yield from _in_arguments(_words(value, "variable"))
    else:
        yield from _judged(value, kind)


def _is_assignment(name: str, value: str) -> bool:
    """Base64 with its padding also looks like one."""
    is_usual = kinds.is_variable(name) or CARRIES_FLAGS.fullmatch(name) or "_" in name
    return bool(VARIABLE_NAME.fullmatch(name) and (value.strip("=") or is_usual) and not any(random_runs(name)))


def _in_environment(words: list[Traced]) -> Iterator[Hidden]:
    for word in words:
        name, equals, value = word.text.partition("=")
        if equals and _is_assignment(name, value):
            yield from _in_variable(name, word.cut(len(name) + 1))
        else:
            yield from _in_arguments([word]) if kinds.is_flag(name.lstrip("-")) else _whole(word)


def _in_directive(directive: Directive) -> Iterator[Hidden]:
    key, value = directive.key, directive.traced()
    yield from _placed(value, spaced_passwords(value.text))
    if key == "Environment":
        yield from _in_environment(_words(value, "strict"))
    elif key.startswith("Exec") and key not in ("ExecPaths", "ExecSearchPath") and value.text:
        program, *arguments = _words(value, "lenient")
        yield from () if _PROGRAM.fullmatch(program.text) else _whole(program)
        yield from _in_arguments(arguments)
    else:
        yield from _judged(value, kinds.kind_of_directive(key))


def _unread(text: str, read: Iterable[tuple[int, int]], shown: re.Pattern[str] | None = None) -> Iterator[Hidden]:
    """What stands outside the statements: comments, and lines that systemd skips."""
    at = 0
    for start, end in (*read, (len(text), len(text))):
        yield from hidden_lines(text, at, start, shown)
        at = end


def hidden_in_unit(text: str) -> Iterator[Hidden]:
    read: list[tuple[int, int]] = []
    for directive in parse_unit_file(text, "").directives:
        looks_like_one = re.fullmatch(r"(?:X-)?(?:[A-Z]{1,5}[a-z]+)+[A-Z]{0,7}", directive.key)
        if not (kinds.is_directive(directive.key) or (looks_like_one and directive.value.strip("="))):
            continue
        read += [(piece.start, piece.start + len(piece.text)) for piece in directive.pieces]
        try:
            yield from list(_in_directive(directive))
        except (BadQuoting, NodereadyError):
            yield from _whole(directive.traced())
    yield from _unread(text, read, _HEADER)


def hidden_in_env_file(text: str) -> Iterator[Hidden]:
    read: list[tuple[int, int]] = []
    for each in parse_env_file(text, ""):
        name = each.name.removeprefix("\ufeff").removeprefix("export ")
        if not _is_assignment(name, each.value.text):
            continue
        read.append((text.rindex(name, 0, each.start) - len(each.name) + len(name), each.end))
        yield from _in_variable(name, each.value)
        # systemd has no comment after a value, but people write them.
        if comment := re.search(r"(?:\s|^)#|(?<=[\"'])#", text[each.start : each.end]):
            yield Hidden(each.start + comment.end(), each.end, Why.UNCLEAR)
    yield from _unread(text, read)

"""Exec*= lines: their words, and the variables in them."""

from __future__ import annotations

import re
from typing import Mapping, NamedTuple

from .._core.errors import FileProblem, Unreadable
from .names import expand_specifiers
from .traced import Traced
from .unit_file import Directive
from .words import split_words

MAX_COMMAND_CHARACTERS = 2 * 1024 * 1024  # Linux's usual ARG_MAX
MAX_ARGUMENTS = 2000
_PREFIXES = re.compile(r"[-@:+!|]*")
_BRACED = re.compile(r"\$\$|\$\{([^}:]{0,255})\}")


class Command(NamedTuple):
    directive: Directive
    prefixes: str
    words: list[Traced]  # the program, then its arguments; variables are not yet expanded


def parse_commands(directive: Directive, unit: str) -> list[Command]:
    """Raises FileProblem where systemd gives up on the file; a `-` prefix makes it skip the line instead."""
    commands: list[Command] = []
    current: Command | None = None
    try:
        for word, typed in split_words(directive.traced(), "lenient"):
            if typed == ";":
                commands += [current] if current else []
                current = None
            elif current is not None:
                current.words.append(word.cut(1) if typed == "\\;" else expand_specifiers(word, unit))
            else:
                prefixes = _PREFIXES.findall(word.text)[0]
                current = Command(directive, prefixes, [])
                current.words.append(_program(expand_specifiers(word.cut(len(prefixes)), unit)))
    except ValueError as error:
        if current is None or "-" in current.prefixes:
            return commands
        raise FileProblem(directive.path, f"{directive.key}= cannot be parsed: {error}", directive.line) from None
    return [*commands, current] if current else commands


def _program(word: Traced) -> Traced:
    path = word.text
    if not path or path.endswith("/") or ("/" in path and not path.startswith("/")):
        raise ValueError("the program is neither an absolute path nor a plain name")
    if re.search(r"""[\x00-\x1f"'\\]""", path):
        raise ValueError("the program's path has special characters")
    return word


def bare_variable(word: Traced) -> str | None:
    """The name in a word such as `$ARGS`, which systemd splits into any number of words."""
    return word.text[1:] if word.text[:1] == "$" and word.text[1:2] not in ("{", "$") else None


def expand_command(command: Command, variables: Mapping[str, Traced]) -> list[Traced]:
    """The program and its arguments. `${X}` is always one word; `$X` is expanded only as a whole word."""
    program, *arguments = command.words
    result, size = [program], 0
    for word in arguments[1:] if "@" in command.prefixes else arguments:
        name = bare_variable(word)
        if ":" in command.prefixes:
            expanded = [word]
        elif name is not None:
            expanded = [each for each, _ in split_words(variables.get(name, Traced()), "variable")]
            size += len(variables.get(name, word).text)
        else:
            size += sum(len(variables.get(each, word).text) for each in _BRACED.findall(word.text) if each in variables)
            expanded = [_substitute(word, variables)] if size <= MAX_COMMAND_CHARACTERS else []
        if size > MAX_COMMAND_CHARACTERS:
            cause = f"the command expands to more than {MAX_COMMAND_CHARACTERS} characters"
            raise Unreadable(command.directive.path, cause, command.directive.line)
        result += expanded
        if len(result) > MAX_ARGUMENTS:
            cause = f"the command has too many arguments; the limit is {MAX_ARGUMENTS}"
            raise Unreadable(command.directive.path, cause, command.directive.line)
    return result


def _substitute(word: Traced, variables: Mapping[str, Traced]) -> Traced:
    result, at = Traced(), 0
    for match in _BRACED.finditer(word.text):
        result.extend(word.cut(at, match.start()))
        if match.group() == "$$":
            result.add("$", word.spots[match.start()], word.spots[match.start() + 1])
        else:
            result.extend(variables.get(match.group(1), Traced()))
        at = match.end()
    result.extend(word.cut(at))
    return result

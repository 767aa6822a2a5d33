"""The directives that systemd splits into words, where a path with a space needs quotes."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ....module_utils._core.errors import Refusal
from .values import is_path


class WordList(NamedTuple):
    wanted: str
    test: Callable[[str], object]
    # systemd also splits a word at its colons, and quotes hide those too.
    has_parts: bool = False


def _is_relative(word: str) -> bool:
    """systemd drops one that has a double quote or a backslash, however it is escaped."""
    return not re.search(r'^/|["\\]', word) and ".." not in word.split("/")


_BY_NAMES = {
    "RequiresMountsFor WantsMountsFor Symlinks": WordList("absolute paths", is_path),
    """ExecPaths ExtensionDirectories InaccessibleDirectories InaccessiblePaths NoExecPaths ReadOnlyDirectories
    ReadOnlyPaths ReadWriteDirectories ReadWritePaths""": WordList(
        "absolute paths", lambda word: is_path(word.removeprefix("-").removeprefix("+"))
    ),
    "TemporaryFileSystem": WordList("absolute paths", is_path),
    "BindPaths BindReadOnlyPaths": WordList(
        "SOURCE[:TARGET[:rbind]] with absolute paths",
        re.compile(r"-?/[^:]*(:/[^:]*(:(no)?rbind)?)?").fullmatch,
        has_parts=True,
    ),
    "CacheDirectory ConfigurationDirectory LogsDirectory RuntimeDirectory StateDirectory": WordList(
        "relative paths without double quotes or backslashes", _is_relative
    ),
    "LogExtraFields": WordList("FIELD=value items", re.compile(r"[A-Z][A-Z0-9_]*=.*").fullmatch),
    "UnsetEnvironment": WordList("names or NAME=value items", re.compile(r"[A-Za-z_]\w*(=.*)?").fullmatch),
    "PassEnvironment": WordList("names of variables", re.compile(r"[A-Za-z_]\w*").fullmatch),
    "Documentation": WordList("URLs", re.compile(r"(https?://|file:/|info:|man:)[!-~]+").fullmatch),
}
WORD_LISTS = {name: kind for names, kind in _BY_NAMES.items() for name in names.split()}


def as_words(key: str, text: str, *, is_item: bool) -> str:
    """The text of one line. What is plainly several words, or has its own quotes, stays; the rest is one word."""
    kind, words = WORD_LISTS[key], []
    is_plain = not re.search(r"""['"\\]""", text)
    if is_plain or re.search(r"""(^|\s)['"]""", text):
        with suppress(ValueError):
            words = shlex.split(text)
    # Any part of a relative path is one too, so only a list can say that it has a space.
    is_one = is_item and is_plain and kind.test is _is_relative
    if words and all(map(kind.test, words)) and not is_one:
        return text
    if not kind.test(text):
        raise Refusal(f"settings: {key} takes {kind.wanted}")
    return ":".join(map(_quoted, text.split(":"))) if kind.has_parts else _quoted(text)


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"' if re.search(r"""[\s'"\\]""", word) else word

"""One program with its arguments, as a script calls it."""

from __future__ import annotations

import posixpath
import re
from itertools import pairwise

from ...module_utils._core.errors import Undecidable
from ...module_utils._core.origin import Origin
from ...module_utils._fs.files import to_bytes
from .disk import PATH_MAX, FirstBootFiles
from .parts import LATER
from .shell import Command

_WRAPPERS = ("sudo", "env", "exec", "nohup", "timeout")


def known_path(word: str) -> str:
    if not word.startswith("/") or LATER in word or len(word) > PATH_MAX:
        raise Undecidable("the path is known only at boot")
    return word


class Call:
    def __init__(self, command: Command, files: FirstBootFiles, origin: Origin, *, certain: bool) -> None:
        self.command, self.files, self.origin, self.certain = command, files, origin, certain
        self.stdin = command.stdin
        # Whether the script waits for it, however long it takes.
        self.blocks = command.after != "&"
        words = list(command.words)
        while words and (re.match(r"\w+=", words[0]) or words[0] in _WRAPPERS):
            if words.pop(0) == "timeout":
                self.blocks, words = False, words[1:]
        self.program, self.arguments = words[0] if words else ":", words[1:]
        self.name = posixpath.basename(self.program)
        self.options = [word for word in self.arguments if word.startswith("-")]
        self.operands = [word for word in self.arguments if not word.startswith("-")]

    def values_of(self, option: str) -> list[str]:
        """`option` is a pattern. A value is the next word, or follows `=`."""
        words = [part for word in self.arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
        return [value for name, value in pairwise(words) if re.fullmatch(option, name)]

    def write(self, path: str, text: str | None, *, append: bool = False) -> None:
        data = to_bytes(text) if text is not None and self.certain else None
        self.files.put(known_path(path), data, self.origin, append=append)

    def require(self, *options: str, operands: int | None = None) -> None:
        """Raises Undecidable unless it runs for certain, and with no other options than these."""
        if not self.certain:
            raise Undecidable(self.name)
        self.require_only(*options, operands=operands)

    def require_only(self, *options: str, operands: int | None = None) -> None:
        wrong_count = operands is not None and len(self.operands) != operands
        if wrong_count or not set(self.options) <= set(options):
            raise Undecidable(self.name)

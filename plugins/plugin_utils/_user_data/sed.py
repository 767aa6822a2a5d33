"""The part of sed that user data uses to flip a setting: `s` with a simple pattern."""

from __future__ import annotations

import re

from ...module_utils._core.errors import Undecidable
from .parts import LATER

_SUBSTITUTION = re.compile(r"s([/|#,@])((?:\\.|(?!\1)[^\\])+)\1((?:\\.|(?!\1)[^\\])*)\1(g?)")
_CLASSES = {r"\s": r"[^\S\n]", r"\t": r"\t", ".": "."}
# Where a greedy match is also the longest, as POSIX wants, and cannot take long.
_MAX_STARS, _MAX_LINE = 2, 500


def substitute(script: str, text: str, *, extended: bool) -> str:
    """Raises Undecidable for anything else that sed can do."""
    command = _SUBSTITUTION.fullmatch(script) if len(script) <= _MAX_LINE else None
    lines = text.split("\n")
    if command is None or LATER in command[2] or max(map(len, lines)) > _MAX_LINE:
        raise Undecidable("sed")
    pattern, replacement = re.compile(_pattern(command[2], command[1], extended)), command[3]
    if pattern.match("") or re.search(r"\\[^\W_nt]", replacement):
        raise Undecidable("sed")

    def expand(match: re.Match[str]) -> str:
        special = {"&": match.group(), r"\n": "\n", r"\t": "\t"}
        return re.sub(r"\\.|&", lambda piece: special.get(piece.group(), piece.group()[1:]), replacement)

    return "\n".join(pattern.sub(expand, line, count=0 if command[4] else 1) for line in lines)


def _pattern(source: str, delimiter: str, extended: bool) -> str:
    pieces, found = re.findall(r"\\.|.", source), []
    operators = "[(){}|+?" if extended else "["
    escapable = f"{delimiter}.*[]^$\\/\"'= -{operators}"
    for at, piece in enumerate(pieces):
        if (piece == "^" and not at) or (piece == "$" and at == len(pieces) - 1):
            found.append(piece)
        elif piece == "*" and found and found[-1] not in "^*":
            found.append("*")
        elif piece in _CLASSES:
            found.append(_CLASSES[piece])
        elif piece in (*operators, "*", "^", "$") or (piece[1:] and piece[1] not in escapable):
            raise Undecidable("sed")
        else:
            found.append(re.escape(piece[-1]))
    if found.count("*") > _MAX_STARS:
        raise Undecidable("sed")
    return "".join(found)

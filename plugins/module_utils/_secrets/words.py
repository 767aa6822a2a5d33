"""What can be told about a secret from a name or a value alone, where no model of the setting is at hand."""

from __future__ import annotations

import re
from typing import Iterable, Iterator

HIDDEN = "********"

_SECRET_NAME = re.compile(
    r"pass(?!ive|thr)|pwd|(?<![a-z])(?:pw|pin|pat|sas)(?![a-z])|secret|token|key|auth|cred|psk|cookie|header|bearer",
    re.IGNORECASE,
)
_RUN = re.compile(r"(?<![A-Za-z0-9+])(?<!sha256:)(?<!sha512:)[A-Za-z0-9+]{20,}=*")


def sounds_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def random_runs(text: str) -> Iterator[tuple[int, int]]:
    """Where the text has a long run of letters and digits that no one would choose as a name. A digest is public."""
    for run in _RUN.finditer(text):
        word = run.group()
        # CgroupV1 and S3 stand in names; a token has digits all through it, or changes case all the time.
        if len(re.findall(r"\d", word)) > 2 or len(re.findall(r"[a-z][A-Z]", word)) * 4 > len(word):
            yield run.span()


def looks_made_up(text: str) -> bool:
    """Letters and digits in turn, as a generator or a person writes a password."""
    return any(random_runs(text)) or (len(text) >= 8 and len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", text)) > 2)


def blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Each stretch becomes HIDDEN, once on each of its lines, so that the lines keep their numbers."""
    merged: list[list[int]] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    parts, at = [], 0
    for start, end in merged:
        parts += [text[at:start], re.sub(r"\S(?:[^\n\r]*\S)?", HIDDEN, text[start:end])]
        at = end
    return "".join(parts) + text[at:]

"""Which setting an error is about, by the keys, flags, values and paths in its text, whatever the wording."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from ....module_utils._core.origin import Origin
from ....module_utils._logs.words import THEN

_ENOUGH = 5
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")
_PATH = re.compile(r"(?<![\w./:-])/(?:[\w.@+-]+/)+[\w.@+-]*[\w]")
# No file of the node's, or one that belongs to a single pod or attempt.
_NO_FILE = re.compile(r"/(?:proc|sys|dev|api|apis|v2)/|.*\.(?:go|sock|ttrpc)$|.*/pods/|.*(?:[0-9a-f]{12}|\d{6})")
_LINE = re.compile(r"\bline (\d{1,7})\b|\((\d{1,7}), \d+\)|\brow (\d{1,7})\b")


class Mention(NamedTuple):
    """Something that an error may speak of. One with no name is a file that the program reads."""

    name: str  # a dotted key, or --flag
    value: Any
    origin: Origin


def _has(pattern: str, words: str) -> bool:
    return re.search(rf"(?<![\w-]){pattern}(?![\w-])", words, re.IGNORECASE) is not None


def _spelling(key: str) -> str:
    """nodeIP, node-ip, node_ip and "node IP" are one name."""
    return "[-_. ]?".join(_WORD.findall(key))


def _by_name(name: str, words: str) -> float:
    if name.startswith("--") and _has(f"--?{_spelling(name)}", words):
        return 9
    *above, key = name.split(".")
    parts = _WORD.findall(key)
    if not parts:
        return 0
    if above and _has(rf"{_spelling(above[-1])}(?:\.|\[\"?){_spelling(key)}", words):
        return 8
    if _has(f"[\"'`]{_spelling(key)}[\"'`]", words) or (len(parts) > 1 and _has(re.escape(key.lstrip("-")), words)):
        return 6 + len(key) / 100
    if len(parts) > 1 and _has("[-_]?".join(parts), words):
        return 6
    # Common words, which count only beside the value.
    return 3 * all(_has(part, words) for part in parts) + 1.5 * any(_has(_spelling(each), words) for each in above[-1:])


def _by_value(value: Any, words: str) -> float:
    if isinstance(value, list):
        return max((_by_value(each, words) for each in value[:100]), default=0)
    text = str(value).removeprefix("unix://")
    if isinstance(value, (bool, dict)) or value is None or text not in words or text in ("", "/", "x", "true", "false"):
        return 0
    if not re.search(rf"(?<![\w./-]){re.escape(text)}(?![\w-]|\.\w)", words):
        return 0
    is_quoted = re.search(f"[\"'`]{re.escape(text)}[\"'`]", words) and len(text) > 2
    if is_quoted or (len(text) > 5 and re.search(r"[./:]", text)):
        # A folder explains less than a file in it does.
        return (4 if f"{text}/" in words else _ENOUGH) + len(text) / 1000
    return 2


def _score(mention: Mention, words: str) -> float:
    if mention.name:
        return _by_name(mention.name, words) + _by_value(mention.value, words)
    return _ENOUGH + 0.5 if _by_value(mention.value, words) else 0


def setting_in(words: str, mentions: Iterable[Mention]) -> Origin | None:
    """Where two fit equally well, it gives their file if they share one, and otherwise nothing."""
    scored = [(score, each) for each in mentions if each.origin.path and (score := _score(each, words)) >= _ENOUGH]
    files = [each.origin for _, each in scored if not each.name]
    if files and (line := _LINE.search(words)):
        return Origin(files[-1].path, int(next(filter(None, line.groups()))))
    top = max((score for score, _ in scored), default=0)
    best = {(each.origin.path, each.origin.line) for score, each in scored if score == top}
    paths = {path for path, _ in best}
    return Origin(*best.pop()) if len(best) == 1 else Origin(paths.pop()) if len(paths) == 1 else None


def origin_of(words: str, mentions: Iterable[Mention]) -> Origin | None:
    """The setting that the words are about, or else the first file that they name."""
    words = words.partition(THEN)[0]
    paths = (Origin(path) for path in _PATH.findall(words) if not _NO_FILE.match(path))
    return setting_in(words, mentions) or next(paths, None)

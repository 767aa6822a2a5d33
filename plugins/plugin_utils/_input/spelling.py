"""Near misses of a name, and lists as people type them."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable

MAX_SHOWN = 200


def shown(text: object) -> str:
    """A user's word for a message, where it can be neither long, a control sequence nor a Jinja expression."""
    return re.sub(r"[^\w .,:/*@+=~!&\[\]-]", "?", str(text)[:MAX_SHOWN])


def _letters(name: str) -> str:
    return re.sub(r"[-_. ]", "", name[:MAX_SHOWN].lower())


def nearest(word: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Case and separators do not count. Nor does the order of letters, which weighs too much in a short word."""
    typed, spellings = _letters(word), {_letters(name): name for name in names}
    shuffled = [each for each in spellings if sorted(each) == sorted(typed)]
    close = difflib.get_close_matches(typed, shuffled or spellings, n=1, cutoff=0 if shuffled else cutoff)
    return spellings[close[0]] if close else None


def did_you_mean(word: str, names: Iterable[str]) -> str:
    """The end of a sentence that refuses `word`."""
    meant = nearest(word, names)
    return f"; did you mean {meant}?" if meant else "."


def words(items: Iterable[str] | None) -> list[str]:
    """For a list whose items hold no space: `a, b`, `a b` and the text `[a, "b"]` are each a and b."""
    return [word for item in items or () for word in re.findall(r"""[^\s,\[\]"']+""", item or "")]

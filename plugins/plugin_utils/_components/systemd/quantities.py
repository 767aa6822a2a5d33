"""Numbers, time spans and sizes as systemd reads them: parse-util.c and time-util.c in src/basic.

Each function gives None for a text that systemd refuses.
"""

from __future__ import annotations

import math
import re

_SECONDS = {
    **dict.fromkeys(("us", "usec", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"), 1e-6),
    **dict.fromkeys(("ms", "msec"), 1e-3),
    **dict.fromkeys(("s", "sec", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 604800),
    **dict.fromkeys(("M", "month", "months"), 2629800),
    **dict.fromkeys(("y", "year", "years"), 31557600),
}
_UNITS = "|".join(sorted(_SECONDS, key=len, reverse=True))
_TIME_PART = re.compile(rf"\s*(\+?[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:\s*({_UNITS})|(?=\s|$))")
_SIZE_PART = re.compile(r"\s*(\+?[0-9]+(?:\.[0-9]*)?)\s*([EPTGMKB]?)")
_SIZE_UNITS = ("", "B", "K", "M", "G", "T", "P", "E")
_MAX_LENGTH, _MAX_64 = 100, 2**64 - 1


def _parts(pattern: re.Pattern[str], text: str) -> list[tuple[float, str]] | None:
    found, at = [], 0
    while len(text) <= _MAX_LENGTH and (match := pattern.match(text, at)):
        found.append((float(match[1]), match[2] or ""))
        at = match.end()
    return found if found and at == len(text) else None


def integer(text: str) -> int | None:
    match = re.fullmatch(r"([+-]?)(?:0[xX]([0-9a-fA-F]{1,30})|(0[0-7]{0,30})|([1-9][0-9]{0,30}))", text)
    if not match:
        return None
    return int(match[1] + (match[2] or match[3] or match[4]), 16 if match[2] else 8 if match[3] else 10)


def count(text: str) -> float | None:
    number = integer(text)
    return number if number is not None and 0 <= number < _MAX_64 else None


def seconds(text: str, unit: str = "s") -> float | None:
    if text == "infinity":
        return math.inf
    parts = _parts(_TIME_PART, text)
    total = sum(number * _SECONDS[suffix or unit] for number, suffix in parts or ())
    return total if parts and total * 1e6 < _MAX_64 else None


def size(text: str) -> float | None:
    """Several parts, as in `1G 512M`, go from the largest unit to the smallest."""
    parts = _parts(_SIZE_PART, text) or []
    ranks = [_SIZE_UNITS.index(suffix) for _, suffix in parts]
    total = sum(number * 1024 ** max(rank - 1, 0) for (number, _), rank in zip(parts, ranks, strict=True))
    return total if parts and ranks == sorted(set(ranks), reverse=True) and total < _MAX_64 else None


def percent(text: str) -> float | None:
    for sign, decimals, per_cent in (("%", 2, 1), ("\N{PER MILLE SIGN}", 1, 10), ("\N{PER TEN THOUSAND SIGN}", 0, 100)):
        if re.fullmatch(
            rf"\+?[0-9]{{1,7}}(\.[0-9]{{1,{decimals}}})?{sign}" if decimals else f"[0-9]{{1,9}}{sign}", text
        ):
            return float(text[:-1]) / per_cent
    return None

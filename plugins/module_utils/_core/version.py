"""Release numbers, as packages and programs print them."""

from __future__ import annotations

import re
from typing import NamedTuple

_NUMBERS = re.compile(r"(?:\d+:)?[vV]?(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?")


class Version(NamedTuple):
    """Compares with plain tuples: `version >= (1, 27)`."""

    major: int
    minor: int = 0
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


def parse_version(text: str) -> Version | None:
    """Reads `v1.29.4`, `1.35` and `5:20.10.24~3-0`; the epoch and any suffix are dropped."""
    match = _NUMBERS.match(text.strip())
    return Version(*(int(number or 0) for number in match.groups())) if match else None

"""Sizes as the operator gives them, and lists as the operator reads them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...module_utils._core.errors import NodereadyError

_MAX_NAMES = 8


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MAX_NAMES
    return ", ".join(names[:_MAX_NAMES]) + (f" and {more} more" if more > 0 else "")


def sentences(*parts: object) -> str:
    return " ".join(str(part).rstrip(".") + "." for part in parts if part)


def size_of(option: str, given: object, total: int, *, least: int) -> int:
    """A number of hosts, or a percentage of `total`, rounded down but never to nothing."""
    match = re.fullmatch(r"(\d{1,9})(%?)", str(given).strip())
    if match is None or int(match[1]) < least:
        raise NodereadyError(f"{option} must be a number from {least} or a percentage such as 10%, not {given!r}")
    return max(1, total * int(match[1]) // 100) if match[2] and int(match[1]) else int(match[1])

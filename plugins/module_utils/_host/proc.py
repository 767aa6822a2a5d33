"""The running system's /proc."""

from __future__ import annotations

_MAX_CHARACTERS = 16 * 1024 * 1024


def read_proc(path: str) -> str:
    """Empty when the process has gone, or we may not look."""
    try:
        with open(path, encoding="utf-8", errors="surrogateescape", newline="") as stream:
            return stream.read(_MAX_CHARACTERS)
    except OSError:
        return ""

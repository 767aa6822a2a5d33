"""The end of a log file."""

from __future__ import annotations

import os

from .._core.errors import FileProblem
from .._fs.source import Source

_TAIL_BYTES = 256 * 1024


def tail(files: Source, path: str) -> list[str]:
    """The last lines of a log of any size; none if it cannot be read."""
    try:
        with files.open(path) as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return stream.read(_TAIL_BYTES).decode("utf-8", "replace").splitlines()
    except (FileProblem, OSError):
        return []

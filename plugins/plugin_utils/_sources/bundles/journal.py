"""A journal as `journalctl` prints it by default: in the node's own time, and without the year."""

from __future__ import annotations

import calendar
import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from ....module_utils._fs.source import Source
from ..limits import MIB
from ..streams import read_at, size_of

MAX_TEXT_BYTES = 8 * MIB
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
STAMP = rf"({'|'.join(MONTHS)}) +(\d\d?) (\d\d):(\d\d):(\d\d)"
_ENTRY = re.compile(STAMP + r"(?:\.\d+)? \S+ ([^\s\[]+?)(?:\[(\d{1,9})\])?: (.*)", re.DOTALL)
_DAY = 86400


class Logged(NamedTuple):
    time: float
    program: str
    pid: int
    text: str


def text_of(files: Source, path: str) -> str:
    """The end of a command's output of any size; nothing if the bundle lacks it."""
    if not files.is_file(path):
        return ""
    with files.open(path) as stream:
        return read_at(stream, max(0, size_of(stream) - MAX_TEXT_BYTES), MAX_TEXT_BYTES).decode("utf-8", "replace")


def seconds_of(year: int, month: str, *rest: str) -> int:
    day, hour, minute, second = map(int, rest)
    return calendar.timegm((year, MONTHS.index(month) + 1, 1, hour, minute, second)) + (day - 1) * _DAY


def entries_of(text: str, collected_at: float, ahead_of_utc: float) -> Iterator[Logged]:
    """Those of the last boot, the oldest first."""
    last_boot = re.split(r"(?m)^-- (?:Boot \w+|Reboot) --$", text.replace("\r\n", "\n"))[-1]
    year = time.gmtime(collected_at + ahead_of_utc).tm_year
    for found in filter(None, map(_ENTRY.match, re.split(r"\n(?=\S)", last_boot.rstrip("\n")))):
        times = (seconds_of(each, *found.groups()[:5]) - ahead_of_utc for each in (year, year - 1))
        when = next((each for each in times if each <= collected_at + _DAY), collected_at)
        yield Logged(when, found[6], int(found[7] or 0), found[8])

"""What a unit or a container has logged: bounded, masked, and with each repeated line given once."""

from __future__ import annotations

import re
from typing import Iterable, NamedTuple

from .._core.errors import Undecidable
from .._core.process import Run, run
from .._fs.source import Source
from .._secrets.log_line import mask_log_line
from .tail import tail

MAX_LINES, MAX_CHARACTERS, JOURNAL_SECONDS = 120, 1500, 3
_ENTRY = re.compile(r"(\d+\.\d+) \S+ ([^\s\[]+?)(?:\[(\d+)\])?: (.*)", re.DOTALL)
_CONTAINER_PREFIX = re.compile(r'^\S+ std(?:out|err) [FP] ?|^\{"log":"|\\n","stream":.*$')  # CRI's format, Docker's
_STAMP = re.compile(r'^(?:[IWEF]\d{4} [\d:.]+ +\d+ |time="[^"]*" |\{"ts":[\d.]+,)')
_CHATTER = re.compile(
    r'I\d{4} |time="[^"]*" level=(?:info|debug|trace) |\{"ts":[^{]*?"v":\d|\{"level":"(?:info|debug)"'
)
# Go's stack traces, and the help that follows a bad flag, would push out the error.
_BULK = re.compile(
    r"\s*$|\s+\S+\.(?:go|s):\d+|goroutine \d+ |created by |[\w./*()\[\]-]+\([^ ]*(?:, [^ ]*)*\)$| {2,}\S"
    r"|[A-Z][\w ]*(?:[Ff]lags|Usage):$|Usage:|r[\w]{1,5} +0x"
)


class Line(NamedTuple):
    """Travels as a list. Times are 0 in a container's log."""

    time: float  # when it was last logged
    first: float
    repeats: int
    pid: int  # 1 for systemd's own lines about the unit
    text: str


def journal(unit: str, limit: int = 600, run: Run = run) -> list[Line]:
    """Oldest first."""
    return bounded(entries(unit, limit, run))


def entries(unit: str, limit: int, run: Run = run) -> list[tuple[float, int, str]]:
    """The last ones of this boot, newest first and not masked. The journal's size does not matter."""
    try:
        return read_entries(unit, limit, run)
    except Undecidable:
        return []


def read_entries(unit: str, limit: int, run: Run = run) -> list[tuple[float, int, str]]:
    """Raises Undecidable when the journal does not answer in time."""
    which = ("--boot", f"--unit={unit}", f"--lines={limit}", "--reverse", "--all")
    return entries_in(run("journalctl", *which, "--output=short-unix", "--quiet", timeout=JOURNAL_SECONDS).stdout)


def entries_in(text: str) -> list[tuple[float, int, str]]:
    """The time, process and text of each, from journalctl's short-unix format."""
    found = filter(None, map(_ENTRY.match, re.split(r"\n(?=\S)", text.rstrip("\n"))))
    return [(float(each[1]), int(each[3] or 0), each[4]) for each in found]


def container_log(files: Source, path: str) -> list[Line]:
    return bounded((0, 0, _CONTAINER_PREFIX.sub("", line)) for line in reversed(tail(files, path)))[-20:]


def bounded(newest_first: Iterable[tuple[float, int, str]]) -> list[Line]:
    kept: dict[object, Line] = {}
    for time, pid, text in newest_first:
        if pid != 1 and _BULK.match(text):
            continue
        # Of a process's chatter only the last line stays, which tells how far it came.
        key = (pid, time, text) if pid == 1 else (pid, "" if _CHATTER.match(text) else _STAMP.sub("", text))
        if key in kept:
            kept[key] = kept[key]._replace(first=time, repeats=kept[key].repeats + 1)
        elif len(kept) < MAX_LINES:
            kept[key] = Line(time, time, 1, pid, text)
    return [line._replace(text=mask_log_line(line.text, MAX_CHARACTERS)) for line in reversed(list(kept.values()))]

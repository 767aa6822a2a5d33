"""How far kubeadm has come, from its output."""

from __future__ import annotations

import re
from collections import deque
from typing import Iterable

from .signatures import ETCD_JOIN, NOISE, PHASE_MARKS, PREFLIGHT_ADVICE, RESET, STARTUP

MAX_LINE_CHARACTERS = 1000
_KEPT_LINES = 400
_MARKS = [(phase, re.compile(pattern)) for phase, pattern in PHASE_MARKS]
_NOISE = re.compile(NOISE)
_KLOG_PREFIX = re.compile(r"[IWEF]\d{4} [\d:.]+ +\d+ [\w.-]+:\d+\] ")


def tidy(line: str) -> str:
    """Without klog's prefix and control characters, and of a bounded length. Empty for noise."""
    line = "".join(each if each.isprintable() else " " for each in line[:MAX_LINE_CHARACTERS]).strip()
    line = re.sub(PREFLIGHT_ADVICE, "", line)
    prefix = _KLOG_PREFIX.match(line)
    return "" if _NOISE.search(line) else line[prefix.end() if prefix else 0 :]


class Progress:
    def __init__(self, phase: str = STARTUP, lines: Iterable[str] = ()) -> None:
        self.phase = phase
        self.touched_etcd = False
        self._lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._lines_in_phase = 0
        for line in lines:
            self.feed(line)

    def feed(self, line: str) -> None:
        marks = () if self.phase == RESET else _MARKS  # A reset has a preflight too, and is not harmless after it.
        phase = next((phase for phase, mark in marks if mark.search(line[:MAX_LINE_CHARACTERS])), self.phase)
        if phase != self.phase:
            self.phase, self._lines_in_phase = phase, 0
        self.touched_etcd = self.touched_etcd or phase == ETCD_JOIN
        useful = tidy(line)
        if useful and not (self._lines and self._lines[-1] == useful):
            self._lines.append(useful)
            self._lines_in_phase += 1

    @property
    def phase_lines(self) -> list[str]:
        return list(self._lines)[-self._lines_in_phase :] if self._lines_in_phase else []

    def last_lines(self, count: int = 12) -> list[str]:
        """A poll that repeats itself takes up its lines once."""
        return list(dict.fromkeys(reversed(self._lines)))[:count][::-1]

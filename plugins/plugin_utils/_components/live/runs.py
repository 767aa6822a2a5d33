"""A unit's journal, divided into the runs that systemd started (src/core/service.c and unit.c have its messages)."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ....module_utils._logs.lines import Line
from ....module_utils._logs.words import fatal_words, last_words, plain

_BEGINS = re.compile(r"Start(?:ing|ed) ")
_ENDS = re.compile(r"Stopped |\S+: (?:(?:Main|Control) process exited|Failed with result|Deactivated succ|Succeeded)")
_COMPLAINT = re.compile(
    r"\S+: ((?:Main|Control) process exited.*|Failed (?!with result 'exit-code').*|.* timed out.*|Watchdog.*"
    r"|.*time limit.*|.*OOM.*)"
    r"|(Dependency failed.*|.*(?:was skipped|Assertion failed).*)"
)


@dataclass
class Run:
    began: float
    ended: float | None = None
    was_stopped: bool = False  # on request
    said: list[str] = field(default_factory=list)  # by the program
    complaints: list[str] = field(default_factory=list)  # by systemd

    @property
    def failed(self) -> bool:
        return self.ended is not None and not self.was_stopped

    @property
    def seconds(self) -> float:
        return (self.ended or self.began) - self.began

    @property
    def exit(self) -> str:
        """As systemd tells it."""
        return "; ".join(plain(each).rstrip(".") for each in self.complaints[:3])

    @property
    def words(self) -> str | None:
        """The last error of a program that something else ended is not why it ended."""
        chose_to_exit = "code=exited" in self.exit and "timed out" not in self.exit
        return last_words(self.said) if chose_to_exit else fatal_words(self.said)


def runs_of(lines: Iterable[Line]) -> list[Run]:
    runs: list[Run] = []
    for line in lines:
        is_systemd = line.pid == 1
        if not runs or (is_systemd and runs[-1].ended is not None and _BEGINS.match(line.text)):
            runs.append(Run(line.first))
        run = runs[-1]
        if not is_systemd:
            run.said.append(line.text)
            continue
        if line.text.startswith("Stopping "):
            run.was_stopped = run.ended is None
        if complaint := _COMPLAINT.match(line.text):
            run.complaints.append(complaint[1] or complaint[2])
        if run.ended is None and _ENDS.match(line.text):
            run.ended = line.time
    return runs


def failures_in_a_row(runs: list[Run]) -> list[Run]:
    """Those just before the run that goes on now, or at the end. The newest is first. A stop ends the row."""
    ended = runs[:-1] if runs and runs[-1].ended is None and not runs[-1].was_stopped else runs
    count = next((at for at, run in enumerate(reversed(ended)) if not run.failed), len(ended))
    return ended[::-1][:count]

"""What there is to know about a failed bootstrap, and reading the part of it that lies on the node."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from .._core.errors import Undecidable
from .._core.process import run
from .._cri.probe import Answer
from .._fs.source import Source
from .._secrets.tokens import mask
from .endpoints import Reach
from .logs import tail
from .progress import Progress, tidy
from .signatures import CONTROL_PLANE_PODS

_POD_LINES = 4
_LOG_PREFIX = re.compile(r'^\S+ std(?:out|err) [FP] |^\{"log":"|\\n","stream":.*$')  # CRI's format, and Docker's


@dataclass(frozen=True)
class Crash:
    pod: str
    restarts: int
    path: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Evidence:
    command: str
    progress: Progress
    timed_out: bool = False
    left_running: bool = False
    runtime: Answer | None = None
    api: Reach | None = None
    proxy: str | None = None  # that kubeadm used for the API endpoint
    registry: Reach | None = None
    kubelet_journal: tuple[str, ...] = ()
    crashes: tuple[Crash, ...] = ()


def journal(unit: str, since: int = 0) -> list[str]:
    """The end of a unit's journal of this boot; nothing if it cannot be read."""
    which = ("--boot", f"--unit={unit}", f"--since=@{since}", "--lines=600")
    try:
        return run("journalctl", *which, "--output=cat", "--quiet", timeout=3).stdout.splitlines()
    except Undecidable:
        return []


def kubelet_journal(since: int) -> tuple[str, ...]:
    return _useful(journal("kubelet.service", since))


def crashed_pods(files: Source, since: int) -> tuple[Crash, ...]:
    """The kubelet numbers a container's logs by its restarts. It keeps the last that ended, and the running one."""
    crashes = []
    for pod in CONTROL_PLANE_PODS:
        logs, first = [], 0
        for path in files.glob(f"/var/log/pods/kube-system_{pod}-*/{pod}/*.log"):
            entry, number = files.stat(path), os.path.basename(path)[: -len(".log")]
            if entry and re.fullmatch(r"[0-9]{1,9}", number):
                if entry.mtime >= since:
                    logs.append((int(number), path))
                else:  # A reset leaves logs behind, and the count goes on from them.
                    first = max(first, int(number) + 1)
        logs.sort()
        if logs and (logs[1:] or logs[0][0] > first):
            ended = logs[-2:][0][1]
            lines = _useful([_LOG_PREFIX.sub("", line) for line in tail(files, ended)[-50:]])
            crashes.append(Crash(pod, logs[-1][0], ended, lines[-_POD_LINES:]))
    return tuple(crashes)


def _useful(lines: list[str]) -> tuple[str, ...]:
    return tuple(filter(None, (tidy(mask(line[:4096])) for line in lines)))

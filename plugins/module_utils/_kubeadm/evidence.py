"""What there is to know about a failed bootstrap, and reading the part of it that lies on the node."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from .._cri.probe import Answer
from .._fs.source import Source
from .._logs.lines import container_log, journal
from .endpoints import Reach
from .progress import Progress
from .signatures import CONTROL_PLANE_PODS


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


def kubelet_journal(files: Source, since: int) -> tuple[str, ...]:
    lines = journal("kubelet.service", 4000, files.run)
    return tuple(line.text for line in lines if line.time >= since and line.pid != 1)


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
            crashes.append(Crash(pod, logs[-1][0], ended, tuple(line.text for line in container_log(files, ended))))
    return tuple(crashes)

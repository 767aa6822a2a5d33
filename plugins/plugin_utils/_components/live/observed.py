"""The evidence from a running node, in the terms that the checks use."""

from __future__ import annotations

import re
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from ....module_utils._host.daemons import KUBELET_ROOT
from ....module_utils._live.api_server import ApiAnswer
from ....module_utils._live.evidence import Evidence
from ....module_utils._live.runtime import Cri, Sandbox
from ....module_utils._logs.lines import Line
from ....module_utils._logs.words import is_error, plain
from ..base.daemon import Daemon
from ..node import Node

# How long a daemon, or a static pod, may take from its start to its first answer.
STARTING_SECONDS = 60
# How long after the join an add-on may take to bring the pod network.
JOINING_SECONDS = 600
# The kubelet tries a pod again within a quarter of a minute, and a try can take as long as a pull does.
RECENT_SECONDS = 150
# With this many tasks waiting for each processor or for the disk, a healthy daemon can miss a deadline of seconds.
_OVERLOAD = 2
# pod_workers.go, in the words that it has used since 1.21 and in those before.
_POD_FAILURE = re.compile(r'Error syncing pod.*?failed to "\w+" for "([^"]*)" with (\w+): "?(.*?)"?\]?$')
_POD = re.compile(r'pod(?:\\?")?[=:](?:"([\w./-]+)"|\{"name":"([^"]+)","namespace":"([^"]+)")|\("([^_"]+)_([^("]+)\(')
_GAVE_UP_ON_THE_RUNTIME = r"from runtime service failed.*DeadlineExceeded"
_UID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")


class Condition(NamedTuple):
    status: str
    words: str
    since: float


class PodFailure(NamedTuple):
    time: float
    first: float
    pod: str  # namespace/name
    reason: str  # such as CreatePodSandboxError
    words: str


def seconds_of(stamp: str) -> float:
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except ValueError:
        return 0


def observed(node: Node) -> Observed | None:
    """None for a disk, for a preview of another boot, and when nobody asked for evidence."""
    evidence = node.live.get("evidence") if node.live and node.view == "files" else None
    return Observed(node, evidence, node.live["now"]) if node.live and evidence else None


class Observed:
    def __init__(self, node: Node, evidence: Evidence, now: float) -> None:
        self.node, self.evidence, self.now = node, evidence, now

    def age(self, daemon: Daemon) -> float:
        running = daemon.running
        return self.now - running.started if running and running.pid else 0

    @property
    def is_overloaded(self) -> bool:
        return self.evidence.get("load", 0) > _OVERLOAD

    def patience(self, seconds: float) -> float:
        """How long to allow for what takes an idle node up to `seconds`."""
        return seconds * (3 if self.is_overloaded else 1)

    def excuse(self, silence: str) -> str | None:
        """For a daemon that missed our deadline, unless the kubelet, which waits for minutes, has given up too."""
        if not self.is_overloaded or "in time" not in silence or self.said(self.node.kubelet, _GAVE_UP_ON_THE_RUNTIME):
            return None
        return f"the node is overloaded, with a load of {self.evidence['load']:.1f} for each processor; audit it again"

    def lines(self, daemon: Daemon) -> list[Line]:
        """Of this boot. A container's journal keeps earlier ones under the same boot id."""
        lines = (Line(*each) for each in self.evidence["logs"].get(daemon.unit.name, ()))
        return [line for line in lines if line.time >= self.evidence["booted_at"] - 1]

    def errors(self, daemon: Daemon, seconds: float = RECENT_SECONDS) -> list[Line]:
        """Those of the process that runs now, the newest first. What an earlier one said is history."""
        since = self.now - min(seconds, self.age(daemon))
        return [
            line for line in self.lines(daemon)[::-1] if line.pid != 1 and line.time >= since and is_error(line.text)
        ]

    def said(self, daemon: Daemon, pattern: str, seconds: float = RECENT_SECONDS) -> str | None:
        return next((plain(each.text) for each in self.errors(daemon, seconds) if re.search(pattern, each.text)), None)

    @property
    def cri(self) -> Cri:
        """The answer of whichever daemon serves CRI to the kubelet."""
        answers = (self.evidence["cri"].get(daemon.unit.name) for daemon in reversed(self.node.daemons))
        return next(filter(None, answers), Cri())

    @property
    def sandboxes(self) -> list[Sandbox]:
        return [Sandbox(*each) for each in self.cri.get("sandboxes", ())]

    @property
    def api(self) -> ApiAnswer:
        return self.evidence.get("api") or ApiAnswer()

    def condition(self, kind: str) -> Condition | None:
        """Of the Node."""
        for each in (each for each in self.api.get("conditions", ()) if each["type"] == kind):
            return Condition(
                each["status"], plain(each["message"] or each["reason"]), seconds_of(each["lastTransitionTime"])
            )
        return None

    @cached_property
    def is_joining(self) -> bool:
        """It joined a few minutes ago and has not been Ready yet."""
        ready, created = self.condition("Ready"), seconds_of(self.api.get("created", ""))
        if ready and created:
            return ready.status == "False" and ready.since < created + 2 and self.now - created < JOINING_SECONDS
        return self.seconds_since_join < JOINING_SECONDS

    @property
    def seconds_since_join(self) -> float:
        if created := seconds_of(self.api.get("created", "")):
            return self.now - created
        path = self.node.kubelet.kubeconfig
        entry = self.node.files.stat(path) if path else None
        return self.now - entry.mtime if entry else float("inf")

    @cached_property
    def pod_failures(self) -> list[PodFailure]:
        """The last one of each kind for each pod that is still on the node, the newest first."""
        found: dict[tuple[str, str], PodFailure] = {}
        # The node lists the usual folder unless the unit's own command line names another.
        kubelet = self.node.kubelet
        present = None if kubelet.embedded and kubelet.root_dir != KUBELET_ROOT else self.evidence.get("pods")
        for line in self.errors(kubelet):
            if "Error syncing pod" not in line.text or not (
                failure := _POD_FAILURE.search(plain(line.text, whole=True))
            ):
                continue
            uid, named = (
                _UID.search(failure[1]) or _UID.search(line.text.rpartition("podUID")[2]),
                _POD.search(line.text),
            )
            pod = named[1] or f"{named[3] or named[5]}/{named[2] or named[4]}" if named else failure[1]
            if present is None or uid is None or uid[0] in present:
                words = re.sub(
                    r'^(?:Failed to create sandbox|CreatePodSandbox) for pod "[^"]*"(?: failed)?: ', "", failure[3]
                )
                found.setdefault((pod, failure[2]), PodFailure(line.time, line.first, pod, failure[2], plain(words)))
        return list(found.values())

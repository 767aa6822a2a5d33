"""Whether a daemon is up, by systemd, its journal and its own answer."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Literal, NamedTuple

from ....module_utils._core.errors import NodereadyError
from ....module_utils._cri.probe import NOT_ASKED
from ....module_utils._live.evidence import SETTLE_SECONDS
from ....module_utils._logs.words import plain
from ..base.daemon import Daemon
from ..base.running import Running
from ..node import Node
from .observed import STARTING_SECONDS, Observed, observed
from .runs import Run, failures_in_a_row, runs_of

# idle: it does not run, and need not yet. unsure: it is starting, or we may not look. deaf: its socket is gone.
Kind = Literal["up", "idle", "unsure", "stopped", "crashing", "hangs", "deaf", "no_cri"]
_LONGEST_FAILED_RUN, _LONGEST_BOOT = 600, 300
_WAITED_FOR_THE_RUNTIME = re.compile(r"\bCRI\b|[Rr]untime|\.sock")
_NO_RUNTIME_YET = re.compile(r"\.sock\b.*(?:not initialized yet|connection error|[Dd]eadline|daemon running)")


class DaemonState(NamedTuple):
    kind: Kind
    detail: str = ""  # completes "UNIT ..."
    words: str | None = None
    exit: str = ""  # as systemd tells it

    @property
    def is_down(self) -> bool:
        return self.kind in ("stopped", "crashing", "hangs", "deaf", "no_cri")


def state_of(node: Node, daemon: Daemon) -> DaemonState:
    running, seen = daemon.running, observed(node)
    if running is None or node.live is None:
        return DaemonState("idle")
    failures = failures_in_a_row(runs_of(seen.lines(daemon))) if seen else []
    if seen and daemon is node.kubelet and not running.pid and _met_a_starting_runtime(seen, running, failures):
        return DaemonState("unsure", "exited while its runtime was starting, and systemd is about to start it again")
    if not running.pid:
        return _without_process(node, daemon, running, failures)
    age = node.live["now"] - running.started
    if daemon is node.kubelet and node.kubelet.pending:
        return DaemonState("idle")
    if seen and daemon.unit.name in seen.evidence["stopped"]:
        return DaemonState("hangs", f"hangs: a signal or a debugger has stopped its process, {running.pid}")
    if seen and running.restarts and _still_crashes(seen, daemon, failures):
        return _crashing(running, failures)
    if state := _by_answer(daemon, running, age, seen):
        return state
    if age < SETTLE_SECONDS and (seen or running.restarts > 1):
        return DaemonState("unsure", f"has only just started, and systemd has restarted it {running.restarts} times")
    return DaemonState("up")


def runtime_is_down(node: Node) -> bool:
    return any(state_of(node, each).is_down for each in node.daemons if each is not node.kubelet)


def _is_between_runs(running: Running, failures: list[Run]) -> bool:
    """Of a unit without a process. From an exit to the next start, it passes through several states."""
    is_changing = running.restarts > 0 and running.state in ("activating", "deactivating")
    return running.detail.startswith("auto-restart") or bool(failures and (running.has_exited or is_changing))


def _met_a_starting_runtime(seen: Observed, running: Running, failures: list[Run]) -> bool:
    """The kubelet does not wait for its runtime, so at a boot or a restart of both it can lose the race."""
    if not (failures and _is_between_runs(running, failures) and _NO_RUNTIME_YET.search(failures[0].words or "")):
        return False
    others = [each for each in seen.node.daemons if each is not seen.node.kubelet]
    began = max((seen.now - seen.age(each) for each in others), default=0)
    return not runtime_is_down(seen.node) and failures[0].began < began + STARTING_SECONDS / 2


def _crashing(running: Running, failures: list[Run]) -> DaemonState:
    if running.state == "failed":
        detail = "has failed, and systemd does not start it again"
    elif running.restarts > 1:
        detail = f"keeps exiting, and systemd has restarted it {running.restarts} times"
    else:
        detail = "has exited, and systemd is about to start it again"
    # Once systemd gives up, its last try has no words of the program's.
    last = next((run for run in failures[:2] if run.words), failures[0] if failures else None)
    return DaemonState("crashing", detail, last.words if last else None, last.exit if last else "")


def _without_process(node: Node, daemon: Daemon, running: Running, failures: list[Run]) -> DaemonState:
    crashing = running.state == "failed" or _is_between_runs(running, failures)
    # Until it joins, a kubelet is stopped or keeps exiting by design, and a runtime may be started later.
    if daemon is node.kubelet:
        is_needed = node.kubelet.joined or (crashing and not node.kubelet.pending)
    else:
        is_needed = crashing or (node.kubelet.joined and daemon is node.known_runtime)
    if not is_needed:
        return DaemonState("idle")
    if running.has_exited and not crashing:
        return DaemonState("unsure", "has just exited; audit it again")
    if running.state == "active" and running.detail == "running" and not crashing:
        return DaemonState("unsure", "is active, but its process cannot be seen; run with become")
    if crashing or (failures and running.restarts):
        return _crashing(running, failures)
    seen = observed(node)
    is_booting = seen and seen.now - seen.evidence["booted_at"] < _LONGEST_BOOT
    if running.state == "activating" or (running.queued and (is_booting or running.state == "deactivating")):
        return DaemonState("unsure", "is about to start")
    waits = ", and its start waits for another unit" if running.queued else ""
    return DaemonState("stopped", f"is not running: it is {running.state} ({running.detail}){waits}")


def _still_crashes(seen: Observed, daemon: Daemon, failures: list[Run]) -> bool:
    """A start is good once it has outlived the runs that failed before it."""
    age = seen.age(daemon)
    # The node waits for a young process, so this one began during that wait.
    if age < SETTLE_SECONDS:
        return bool(failures) or not seen.lines(daemon)
    lately = [run.seconds for run in failures[:3]]
    if not lately or max(lately) > _LONGEST_FAILED_RUN or age > 1.5 * max(lately):
        return False
    if daemon is seen.node.kubelet and _WAITED_FOR_THE_RUNTIME.search(failures[0].words or ""):
        return runtime_is_down(seen.node)
    return len(lately) > 1 and not edited_since(daemon, failures[0].began)


def edited_since(daemon: Daemon, time: float) -> bool:
    with suppress(NodereadyError):
        paths = [*(file.path for file in daemon.unit.files), *daemon.sources]
        paths += [flag.origin.path for flag in daemon.flags.flags if flag.origin.path]
        return any(entry and entry.mtime > time for entry in map(daemon.files.stat, paths))
    return False


def _by_answer(daemon: Daemon, running: Running, age: float, seen: Observed | None) -> DaemonState | None:
    answer = running.answer or {}
    if answer.get("state") == "cri_disabled":
        errors = seen.evidence["plugin_errors"].get(daemon.unit.name, {}) if seen else {}
        return DaemonState("no_cri", "is active, but does not serve CRI", _plugin_error(errors))
    if answer.get("state", "ready") == "ready":
        return None
    if seen and (excuse := seen.excuse(answer["detail"])):
        return DaemonState("unsure", f"gave no answer in time, but {excuse}")
    is_changing = running.state == "deactivating" or age < STARTING_SECONDS
    if is_changing or answer["state"] == NOT_ASKED or "permission denied" in answer["detail"]:
        return DaemonState("unsure", f"is {running.state}, but gave no answer: {answer['detail']}")
    if "in time" not in answer["detail"]:
        return DaemonState("deaf", f"runs, but cannot be reached: {answer['detail']}")
    return DaemonState("hangs", f"hangs: {answer['detail']}", seen.said(daemon, "") if seen else None)


def _plugin_error(errors: dict[str, str]) -> str | None:
    """A plugin passes on the error of one that it needs, so CRI's shortest is nearest to the cause."""
    of_cri = [text for name, text in errors.items() if ".cri" in name and "skip plugin" not in text]
    return plain(min(of_cri, key=len)) if of_cri else None

"""Changes that are written, and that the running daemons have yet to take up."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from ...module_utils._core.findings import Finding
from ...module_utils._core.origin import Origin
from ...module_utils._switch.history import PastChange
from .._checks.runner import Verdict
from .._checks.unit.running import DRIVER_NOT_RESTARTED, NOT_RELOADED, NOT_RESTARTED, RUNNING_MISMATCH
from .._components.node import Node
from .._plan.plan import Plan, drivers_of, running_drivers
from .needs import facts_of

STALE_CHECKPOINT = "kubelet.stale_checkpoint"
CURED_BY_RESTART = (DRIVER_NOT_RESTARTED.id, RUNNING_MISMATCH.id, NOT_RESTARTED.id, NOT_RELOADED.id, STALE_CHECKPOINT)


@dataclass(frozen=True)
class Backlog:
    node: Node
    # Each says why a unit must be restarted.
    findings: dict[Finding, tuple[str, ...]]
    # Our own changes among them, each with the daemons that started before it.
    changes: list[tuple[PastChange, set[str]]]

    def harm(self, restarts: Collection[str]) -> str:
        """Why the pods would not survive these restarts, for what the restarts bring along."""
        for change, units in self.changes:
            if change["disruption"] == "drain" and units.intersection(restarts):
                return f"a restart takes up an earlier change to {', '.join(change['paths'])}, which needs one"
        stale = any(each.id == STALE_CHECKPOINT for each in self.findings) and self.node.kubelet.unit.name in restarts
        return "the kubelet's record of its pods' processors or memory must be removed" if stale else ""

    def taken_up_by(self, restarts: Collection[str]) -> list[str]:
        """The backups to undo too, should the node be unwell after these restarts."""
        return [change["id"] for change, units in self.changes if units <= set(restarts)]


def backlog_of(node: Node, verdict: Verdict) -> Backlog:
    facts, now = facts_of(node), node.live["now"] if node.live else 0
    started = {each.unit.name: each.running.started for each in node.daemons if each.running and each.running.pid}
    changes = [
        (change, units)
        for change in facts["past_changes"]
        if change["applied"] and not (facts["record"] and facts["record"]["run"] == change["run"])
        if (units := {unit for unit in change["restarts"] if started.get(unit, now) < change["saved_at"] <= now})
    ]
    findings: dict[Finding, tuple[str, ...]] = {}
    for finding in verdict.findings:
        if finding.id in (NOT_RESTARTED.id, NOT_RELOADED.id):
            findings[finding] = _with_adapter(node, finding.subject)
        elif finding.id == STALE_CHECKPOINT:
            findings[finding] = (node.kubelet.unit.name,)
        elif finding.id == DRIVER_NOT_RESTARTED.id:
            findings[finding] = ()  # A plan's own restarts have these.
    # The audit compares command lines and configuration files, and so misses a unit's other settings.
    for change, units in changes:
        for unit in sorted(units.difference(*findings.values())):
            message = f"{change['paths'][0]} was edited after {unit} started."
            findings[NOT_RESTARTED.found(message, Origin(change["paths"][0]), subject=unit)] = _with_adapter(node, unit)
    return Backlog(node, findings, changes)


def _with_adapter(node: Node, unit: str) -> tuple[str, ...]:
    runtime = node.known_runtime
    return tuple(each.unit.name for each in runtime.daemons) if runtime and runtime.unit.name == unit else (unit,)


def driver_lags(plan: Plan) -> bool:
    """Whether a daemon runs with another driver than the planned files give."""
    written = drivers_of(plan.after)
    return any(now and written[side] not in (None, now) for side, now in running_drivers(plan.before).items())

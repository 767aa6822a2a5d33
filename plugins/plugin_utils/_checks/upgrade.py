"""What the move to other releases does by itself. The audit calls `judge` when `versions` differs from the node."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Finding, Rule, Unknown
from .._components.node import Node

DRIVER_CHANGES = Rule(
    "cgroup.changed_by_upgrade",
    "error",
    "With the same files the new release takes another cgroup driver, as when the kubelet begins to follow "
    "containerd 2. Running pods do not survive that. On a node without pods it is a warning.",
    "Put both sides on one driver with `cgroup_driver` before the upgrade, or drain the node for it.",
    "drain",
)


def judge(now: Node, then: Node) -> Iterator[Finding | Unknown]:
    try:
        yield from _drivers(now, then)
    except NodereadyError as error:
        yield Unknown("cgroup.upgrade", str(error))


def _drivers(now: Node, then: Node) -> Iterator[Finding]:
    sides = {
        then.runtime.name: (now.runtime.cgroup_driver, then.runtime.cgroup_driver),
        "the kubelet": (now.kubelet_driver, then.kubelet_driver),
    }
    for side, (before, after) in sides.items():
        if {before.value, after.value} == {"systemd", "cgroupfs"}:
            yield DRIVER_CHANGES.found(
                f"The driver of {side} goes from {before.value} to {after.explain()}.",
                after.origin,
                subject=side,
                severity="error" if now.runs_pods else "warning",
            )

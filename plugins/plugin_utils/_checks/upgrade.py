"""What the move to other releases does by itself. The audit calls `judge` when `versions` differs from the node."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Finding, Rule, Unknown
from .._components.kubelet.gate_table import REMOVED_IN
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
    for check in (_drivers, _feature_gates):
        try:
            yield from check(now, then)
        except NodereadyError as error:
            yield Unknown("cgroup.upgrade" if check is _drivers else "kubelet.upgrade", str(error))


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


def _feature_gates(now: Node, then: Node) -> Iterator[Unknown]:
    """A kubelet refuses a gate that its release has dropped, and our table of those ends at some release."""
    before, after = now.kubelet.version, then.kubelet.version
    beyond_table = before and after and after[:2] > max(before[:2], *REMOVED_IN.values())
    gates = then.kubelet.setting("featureGates") if beyond_table else None
    names = [str(name)[:60] for name in gates.value if name not in REMOVED_IN] if gates else []
    if gates and names:
        yield Unknown("kubelet.upgrade", f"whether kubelet {after} has the gates at {gates.origin}: {', '.join(names)}")

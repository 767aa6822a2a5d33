"""What the move to other releases does by itself. The audit calls `judge` when `versions` differs from the node."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Finding, Rule, Unknown
from ...module_utils._core.version import parse_version
from .._components.live.observed import observed
from .._components.node import Node

DRIVER_CHANGES = Rule(
    "cgroup.changed_by_upgrade",
    "error",
    "With the same files the new release takes another cgroup driver, as when the kubelet begins to follow "
    "containerd 2. Running pods do not survive that. On a node without pods it is a warning.",
    "Put both sides on one driver with `cgroup_driver` before the upgrade, or drain the node for it.",
    "drain",
)
SKEW = Rule(
    "versions.upgrade_skew",
    "warning",
    "The kubelet that you preview would be ahead of the API server, or kubeadm cannot go there in one step.",
    "Upgrade the control plane first, and go one minor release at a time.",
    "drain",
    link="cluster",
)


def judge(now: Node, then: Node) -> Iterator[Finding | Unknown]:
    for name, check in (("cgroup.upgrade", _drivers), ("versions.upgrade", _skew)):
        try:
            yield from check(now, then)
        except NodereadyError as error:
            yield Unknown(name, str(error))


def _skew(now: Node, then: Node) -> Iterator[Finding]:
    """A control plane's own API server is upgraded with it."""
    before, after = now.kubelet.version, then.kubelet.version
    if not (before and after and now.kubelet.joined) or before[:2] == after[:2]:
        return
    if now.provisioner.uses_kubeadm and after.minor - before.minor > 1:
        yield SKEW.found(f"kubeadm cannot skip a minor release: from {before} it goes to 1.{before.minor + 1} first.")
    seen = observed(now)
    server = parse_version(seen.api.get("version", "")) if seen else None
    is_worker = not now.provisioner.runs_control_plane and all(pod.name != "kube-apiserver" for pod in now.static_pods)
    if server and after[:2] > server[:2] and is_worker:
        yield SKEW.found(f"Kubelet {after} would be ahead of its API server, which is {server}.", subject="server")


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

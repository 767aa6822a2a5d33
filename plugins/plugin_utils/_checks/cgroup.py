"""The runtime's and the kubelet's cgroup drivers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...module_utils._core.findings import Finding, Rule
from ...module_utils._host.daemons import RUNTIMES
from .._components.base.runtime import DRIVERS
from .._components.driver_edits import align_drivers
from .._components.node import Node

DRIVER_MISMATCH = Rule(
    "cgroup.driver_mismatch",
    "error",
    "The runtime and the kubelet end up with different cgroup drivers. With dockershim the kubelet refuses to start; "
    "with other runtimes pods fail or keep restarting.",
    "Put both on systemd with `node_repair`. Drain the node first if it runs pods.",
    "drain",
)
HANDLER_MISMATCH = Rule(
    "cgroup.handler_mismatch",
    "warning",
    "A handler other than the default one has a different driver from the kubelet, so pods of its RuntimeClass fail.",
    "Give every runc-based handler the same driver with `node_repair`.",
    "drain",
)
CGROUPFS_UNDER_SYSTEMD = Rule(
    "cgroup.cgroupfs_under_systemd",
    "info",
    "Both sides use cgroupfs on a systemd host, so both they and systemd manage the same cgroups. That can be "
    "unstable under load. It is a warning when the kubelet's own files ask for systemd and the runtime's answer "
    "overrides them.",
    "To move both to systemd, run `node_repair` with `only: [cgroup.cgroupfs_under_systemd]`. The node must be "
    "drained for that.",
    "drain",
)
# Faults that decide a driver by the way.
_EXPLAINED_BY = (
    *("unit.unread_environment_file", "unit.environment_overridden", "kubelet.ignored_dropin"),
    "kubelet.bad_value",
    *("containerd.ignored_table", "containerd.unread_drop_in"),
    *("containerd.ignored_driver_key", "crio.backup_is_live", "crio.ignored_driver_key"),
    *("docker.ignored_key", *RUNTIMES),
)


def drivers(node: Node) -> Iterator[Finding]:
    if node.later("kubelet") and not node.kubelet.embedded:
        return
    runtime, ours, kubelets = node.runtime, node.runtime.cgroup_driver, node.kubelet_driver
    if ours.value not in DRIVERS or kubelets.value not in DRIVERS:
        return
    to_systemd = partial(align_drivers, node, driver="systemd")
    if ours.value != kubelets.value:
        message = f"{runtime.name} uses {ours.explain()}, but the kubelet uses {kubelets.explain()}."
        wrong = ours if ours.value == "cgroupfs" else kubelets
        yield DRIVER_MISMATCH.found(message, wrong.origin, fix=to_systemd, caused_by=_EXPLAINED_BY)
        return
    for handler, setting in node.handler_drivers.items():
        if setting.value != kubelets.value:
            message = f"The handler {handler} uses {setting.explain()}, but the kubelet uses {kubelets.explain()}."
            fix = partial(align_drivers, node, driver=kubelets.value)
            yield HANDLER_MISMATCH.found(message, setting.origin, subject=handler, fix=fix)
    own = None if node.kubelet.embedded else node.kubelet.own_driver
    if own and own.value == "systemd" and ours.value == "cgroupfs":
        message = (
            f"systemd at {own.origin} has no effect: the kubelet follows {runtime.name}, which uses {ours.explain()}."
        )
        yield CGROUPFS_UNDER_SYSTEMD.found(
            message, ours.origin, fix=to_systemd, severity="warning", caused_by=_EXPLAINED_BY
        )
    elif ours.value == "cgroupfs" and "kubelet" not in node.provisioner.supplies:
        message = f"{runtime.name} and the kubelet agree on {ours.explain()}."
        yield CGROUPFS_UNDER_SYSTEMD.found(message, ours.origin, fix=to_systemd)


CHECKS = (drivers,)

"""Why this node's last bootstrap failed, and whether the first-boot guard would see the next."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._collect import probes
from ...module_utils._collect.paths import Paths
from ...module_utils._core.findings import Finding, Rule
from ...module_utils._core.origin import Origin
from ...module_utils._host.daemons import RUNTIMES
from ...module_utils._kubeadm import rules
from .._boot import guard
from .._components.node import Node
from .cgroup import DRIVER_MISMATCH

IN_PROGRESS = Rule(
    "kubeadm.in_progress",
    "info",
    "kubeadm is running, so the node's files are still changing.",
    "Audit the node again when it has finished.",
)
RULES = (*rules.CAUSES.values(), guard.GUARD_BYPASSED)

_RUNTIMES = ("unit", *RUNTIMES)
_CAUSED_BY = {
    rules.CRI_DISABLED.id: _RUNTIMES,
    rules.RUNTIME_NOT_READY.id: (*_RUNTIMES, "boot"),
    rules.DRIVER_MISMATCH.id: (DRIVER_MISMATCH.id,),
    rules.KUBELET_FAILING.id: ("cgroup", "kubelet", "unit", "host"),
    rules.ENDPOINT_UNRESOLVABLE.id: ("dns",),
}
PREFETCH = Paths(tree=("/etc/nodeready",), units=("kubeadm.service",))


def last_bootstrap(node: Node) -> Iterator[Finding]:
    last = node.fact(probes.BOOTSTRAP)
    if last is None:
        return
    origin = Origin(last["path"])
    if not last["causes"]:
        yield IN_PROGRESS.found(f"{last['what']}.", origin)
    for cause, message in last["causes"]:
        yield rules.CAUSES[cause].found(f"{last['what']}. {message}", origin, caused_by=_CAUSED_BY.get(cause, ()))


def guard_on_path(node: Node) -> Iterator[Finding]:
    return guard.bypasses(node.files, node.units)


CHECKS = (guard_on_path,)
# No edit changes what has happened.
RUNNING_CHECKS = (last_bootstrap,)

"""Changes that running pods do not survive, beside a change of cgroup driver."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...module_utils._core.errors import NodereadyError
from .._components.kubelet.model import Kubelet
from .._components.node import Node

_CPUS = "gives pods other processors, and the kubelet does not start with its record of the old ones"
_MEMORY = "gives pods other memory, and the kubelet does not start with its record of the old memory"
_CGROUPS = "moves the cgroups of all pods"
_CHECKPOINTS = {_CPUS: "cpu_manager_state", _MEMORY: "memory_manager_state"}


class DrainReason(NamedTuple):
    setting: str
    why: str  # completes "A change of SETTING ..."
    # Files to delete while the node is drained and the kubelet is stopped.
    checkpoints: tuple[str, ...] = ()


class _Value(NamedTuple):
    value: Any
    why: str


def drain_reasons(before: Node, after: Node) -> list[DrainReason]:
    """The same in either direction. A daemon whose files cannot be read on one side gives none."""
    reasons = []
    for values in (_kubelet_values, _runtime_values):
        with suppress(NodereadyError):
            old, new = dict(values(before)), dict(values(after))
            for name in (name for name in old if name in new and old[name].value != new[name].value):
                checkpoint = _CHECKPOINTS.get(old[name].why)
                paths = (f"{after.kubelet.root_dir}/{checkpoint}",) if checkpoint else ()
                reasons.append(DrainReason(name, old[name].why, paths))
    return reasons


def checkpoints_of(node: Node) -> list[str]:
    """All that a change may leave stale."""
    with suppress(NodereadyError):
        return [f"{node.kubelet.root_dir}/{name}" for name in _CHECKPOINTS.values()]
    return []


def _kubelet_values(node: Node) -> Iterator[tuple[str, _Value]]:
    """kubernetes/website: cpu-management-policies.md, memory-manager.md and user-namespaces.md."""
    kubelet = node.kubelet

    def of(name: str, why: str, default: Any = None) -> tuple[str, _Value]:
        return name, _Value(_value(kubelet, name, default), why)

    yield "--root-dir", _Value(kubelet.root_dir.rstrip("/"), "leaves the volumes of all pods behind")
    yield of("cgroupRoot", _CGROUPS, "/")
    yield of("cgroupsPerQOS", _CGROUPS, True)
    yield of("userNamespaces.idsPerPod", "does not fit the user IDs that pods already have", 65536)
    yield of("cpuManagerPolicy", _CPUS, "none")
    yield of("memoryManagerPolicy", _MEMORY, "None")
    if _value(kubelet, "cpuManagerPolicy") == "static":
        yield of("reservedSystemCPUs", _CPUS)
        yield of("cpuManagerPolicyOptions", _CPUS)
        for name in () if _value(kubelet, "reservedSystemCPUs") else ("kubeReserved.cpu", "systemReserved.cpu"):
            yield of(name, _CPUS)
        yield of("topologyManagerPolicy", "makes the kubelet admit all pods again, by another rule", "none")
    if _value(kubelet, "memoryManagerPolicy") == "Static":
        yield of("reservedMemory", _MEMORY)


def _value(kubelet: Kubelet, name: str, default: Any = None) -> Any:
    found = kubelet.setting(*name.split("."))
    return found.value if found and (found.value or found.value is False) else default


def _runtime_values(node: Node) -> Iterator[tuple[str, _Value]]:
    runtime = node.runtime
    yield "the runtime", _Value(runtime.name, "leaves all containers with the old one")
    for name, value in runtime.store.items():
        yield f"{runtime.name}'s {name}", _Value(value.rstrip("/"), "hides the containers and images that it has now")

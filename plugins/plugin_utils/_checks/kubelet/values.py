"""Values and feature gates that the kubelet refuses."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.findings import Finding, Rule, Unknown
from ..._components.base.runtime import DRIVERS
from ..._components.kubelet.feature_gates import objection_to
from ..._components.kubelet.validation.refusals import refusals
from ..._components.node import Node

BAD_VALUE = Rule(
    "kubelet.bad_value",
    "error",
    "The kubelet refuses a value: it is out of range or none of the choices, it contradicts another setting or needs "
    "a feature gate, or it is a gate that this release does not have or has locked. A misspelt cgroup driver is only "
    "a warning without dockershim, because the kubelet then takes it as cgroupfs.",
    "Correct the value.",
    "restart",
)


def values(node: Node) -> Iterator[Finding | Unknown]:
    kubelet = node.kubelet
    if kubelet.unit.state != "loaded":
        return
    try:
        yield from _driver(node)
    except Unreadable:
        raise
    except FileProblem:
        return  # kubelet.broken_config says why.
    yield from _gates(node)
    for subject, cause, origin in () if node.has_placeholder_kubelet else refusals(kubelet):
        message = f"Kubelet {kubelet.version} does not start: {subject} {cause}."
        yield BAD_VALUE.found(message, origin, subject=subject.removeprefix("--"))


def _driver(node: Node) -> Iterator[Finding]:
    kubelet = node.kubelet
    driver = kubelet.own_driver
    if driver and driver.value not in DRIVERS and not (kubelet.asks_runtime and node.runtime.reported_driver):
        # Only dockershim compares the name with the runtime's. Otherwise the kubelet never checks it.
        fatal = bool(driver.value) and not kubelet.pending and kubelet.uses_dockershim
        effect = "does not start" if fatal else "uses cgroupfs"
        message = f"The kubelet {effect}: the cgroup driver must be exactly systemd or cgroupfs."
        yield BAD_VALUE.found(message, driver.origin, subject="cgroupDriver", severity="error" if fatal else "warning")


def _gates(node: Node) -> Iterator[Finding | Unknown]:
    version = node.kubelet.require_version()
    for name, gate in node.kubelet.gates_checked:
        objection = objection_to(str(name), gate.value, version)
        if objection is None or (objection.unknown and node.provisioner.lenient_kubelet):
            continue
        shown = str(name)[:60]
        if objection.certain:
            message = f"Kubelet {version} does not start: the feature gate {shown} {objection.cause}"
            remedy = "Remove the gate, or correct its name." if objection.unknown else "Correct or remove the gate."
            yield BAD_VALUE.found(message + "." * (message[-1] != "?"), gate.origin, subject=str(name), remedy=remedy)
        else:
            yield Unknown("kubelet.values", f"whether kubelet {version} has the gate {shown}, at {gate.origin}")


CHECKS = (values,)

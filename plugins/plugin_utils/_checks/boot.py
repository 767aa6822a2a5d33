"""The order of the boot."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...module_utils._collect.paths import Paths
from ...module_utils._core.findings import Finding, Rule
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._systemd.cycles import describe_cycle, find_cycles
from ...module_utils._systemd.presets import install_links
from ...module_utils._systemd.units import Unit
from .._boot.edits import (
    KUBEADM_UNIT,
    install_gate,
    is_gated,
    is_oom_protected,
    oom_score,
    protect_from_oom,
    starts_late,
)
from .._boot.gate import GATE_SCRIPT_PATH, GATE_UNIT
from .._components.host.cloud_init import FINAL_STAGE
from .._components.node import Node

CYCLE = Rule(
    "boot.ordering_cycle",
    "error",
    "Units of the boot wait for each other. systemd breaks the cycle by not starting one of them; which one varies.",
    "Remove one of the orderings named. To make kubeadm wait for the runtime, use `boot_order`.",
    "reboot",
)
STARTED_BEFORE_READY = Rule(
    "boot.started_before_ready",
    "warning",
    "The first boot can run kubeadm before the runtime answers. On a node that has joined this is only advice.",
    "Install the boot gate with `node_repair`.",
)
NO_OOM_PROTECTION = Rule(
    "boot.no_oom_protection",
    "warning",
    "Under memory pressure the kernel may kill the runtime before the pods that caused it.",
    "Set `OOMScoreAdjust=-999` in the runtime's unit with `node_repair`.",
    "restart",
)
NOT_ENABLED = Rule(
    "boot.not_enabled",
    "error",
    "The kubelet or its runtime is masked or is not part of the boot, so the node does not come back from a reboot.",
    "Unmask and enable the unit, unless something else starts it at every boot.",
)
PREFETCH = Paths(read=(GATE_SCRIPT_PATH,), programs=("curl", "crictl"), units=(GATE_UNIT,))


def cycles(node: Node) -> Iterator[Finding]:
    for cycle in find_cycles(node.boot):
        message = f"These units wait for each other, so systemd drops the start of one: {describe_cycle(cycle)}."
        yield CYCLE.found(message, cycle[0].origin, subject=min(edge.unit for edge in cycle))


def _user_data_runs_kubeadm(node: Node) -> bool:
    return node.cloud_init.enabled and node.has_program("kubeadm") and node.provisioner.needs_gate


def readiness(node: Node) -> Iterator[Finding]:
    waiters = [KUBEADM_UNIT] if node.boot.starts(KUBEADM_UNIT) else []
    waiters += [FINAL_STAGE] if _user_data_runs_kubeadm(node) else []
    runtime = node.known_runtime
    if not runtime or not waiters or not runtime.enabled or starts_late(node):
        return
    for waiter in (waiter for waiter in waiters if not is_gated(node, waiter)):
        unordered = [each.unit.name for each in runtime.daemons[:1] if not node.boot.chain(waiter, each.unit.name)]
        if unordered:
            reason = f"nothing orders it after {unordered[0]}"
        elif not runtime.ready_when_started:
            reason = f"{runtime.unit.name} counts as started before it answers"
        else:
            continue
        kind = runtime.unit.last("Service", "Type")
        yield STARTED_BEFORE_READY.found(
            f"{waiter} can run kubeadm too early: {reason}.",
            kind.origin if kind and not unordered else runtime.unit.origin,
            severity="info" if node.kubelet.joined else "warning",
            subject=waiter,
            fix=partial(install_gate, node),
        )


def oom_protection(node: Node) -> Iterator[Finding]:
    runtime = node.known_runtime
    if (
        runtime
        and runtime.unit.state == "loaded"
        and not node.provisioner.orders_boot
        and not is_oom_protected(runtime)
    ):
        score = oom_score(runtime)
        message = f"{runtime.unit.name} runs with an OOM score adjustment of {score.value}: {score.origin}."
        yield NO_OOM_PROTECTION.found(message, score.origin, fix=partial(protect_from_oom, node))


def _enable(unit: Unit, files: Snapshot) -> None:
    for _, link in install_links(unit):
        files.symlink(link, unit.path or "")


def enablement(node: Node) -> Iterator[Finding]:
    # Before a node joins, its user data may still enable them.
    expected = node.kubelet.joined and not node.provisioner.starts_daemons
    for daemon in node.daemons:
        name = daemon.unit.name
        if daemon.unit.state == "masked":
            message, remedy = f"{name} is masked, so it cannot start.", f"Run `systemctl unmask {name}`, and enable it."
            yield NOT_ENABLED.found(message, daemon.unit.origin, subject=name, remedy=remedy)
        elif expected and not daemon.enabled:
            message = f"{name} is not enabled, and no unit of the boot wants it."
            remedy = f"Run `systemctl enable {name}`, unless something else starts it at every boot."
            fix = partial(_enable, daemon.unit) if any(install_links(daemon.unit)) else None
            yield NOT_ENABLED.found(message, daemon.unit.origin, subject=name, remedy=remedy, fix=fix)


CHECKS = (cycles, readiness, oom_protection, enablement)

"""cgroup_driver, boot_order, and node_prepare, which does both in one transaction."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._fs.snapshot import Snapshot
from .._boot import guard
from .._boot.edits import order_boot, remove_boot_order
from .._components.driver_edits import align_drivers
from .._components.host.prerequisites import persist_prerequisites, units_to_apply
from .._components.node import Node
from .._plan.plan import Plan, drivers_of, plan_edit
from .._plan.repair import plan_repair, selection_of
from .._session.session import Session
from .summary import describe_node, describe_sides


def _align(node: Node, files: Snapshot, wanted: str) -> list[str]:
    """Every node we can read is a systemd host, so `auto` is systemd, unless a provisioner makes the choice."""
    node = node.on(files)
    if wanted == "auto" and (tool := node.later("kubelet")):
        return [f"The cgroup drivers were left alone: {tool} sets both at first boot."]
    driver = "systemd" if wanted == "auto" else wanted
    align_drivers(node, files, driver, pin=True)
    wrong = [side for side, value in drivers_of(node.on(files)).items() if value != driver]
    wrong = [side for side in wrong if side != "kubelet" or node.kubelet.installed]
    if wrong:
        raise Refusal(f"no edit that we know brings the {wrong[0]} to {driver}")
    return [] if node.kubelet.installed else ["There is no kubelet.service yet; run this again once it is installed."]


def _order(node: Node, files: Snapshot, arguments: Mapping[str, Any], timeout: int) -> list[str]:
    return order_boot(node.on(files), files, timeout=timeout, after_write_files=arguments["after_write_files"])


def _guard(node: Node, files: Snapshot, arguments: Mapping[str, Any]) -> list[str]:
    if arguments["kubeadm_guard"]:
        guard.install(files, arguments["kubeadm_guard_folder"], arguments["kubeadm_guard_timeout"])
    elif arguments["kubeadm_guard"] is not None:
        guard.uninstall(files, arguments["kubeadm_guard_folder"])
    return [f"{each.message} {each.remedy}" for each in guard.bypasses(files, node.on(files).units)]


def cgroup_driver(session: Session) -> dict[str, Any]:
    def decide(node: Node) -> tuple[Plan, dict[str, Any]]:
        plan = plan_edit(node, lambda files: _align(node, files, arguments["driver"]), arguments["allow_disruption"])
        return plan, {"before": describe_sides(node), "after": describe_sides(plan.after)}

    arguments = session.arguments
    return session.change(decide)


def boot_order(session: Session) -> dict[str, Any]:
    def decide(node: Node) -> tuple[Plan, dict[str, Any]]:
        if arguments["state"] == "absent":
            return plan_edit(node, lambda files: remove_boot_order(node, files)), {}
        return plan_edit(node, lambda files: _order(node, files, arguments, arguments["timeout"])), {}

    arguments = session.arguments
    return session.change(decide)


def prepare_node(node: Node, arguments: Mapping[str, Any]) -> tuple[Plan, dict[str, Any]]:
    selection = selection_of({"only": arguments["repair"], "allow_disruption": "drain"})
    repair = plan_repair(node, selection) if selection.only else None

    def edit(files: Snapshot) -> list[str]:
        if repair:
            files.adopt(repair.plan.files)
        if arguments["kernel_prerequisites"]:
            persist_prerequisites(node, files)
        notes = _align(node, files, arguments["driver"]) + _guard(node, files, arguments)
        return notes + (_order(node, files, arguments, arguments["gate_timeout"]) if arguments["boot_order"] else [])

    plan = plan_edit(node, edit, arguments["allow_disruption"])
    if repair:
        plan = replace(plan, extra_restarts=repair.plan.extra_restarts, least_disruption=repair.plan.least_disruption)
    plan = replace(plan, extra_restarts=(*units_to_apply(node, plan.changed_paths), *plan.extra_restarts))
    errors = [f"Still wrong ({finding.id}): {finding.message}" for finding in plan.verdict.errors()]
    return replace(plan, notes=(*plan.notes, *errors)), {
        "before": describe_sides(node),
        "node": describe_node(plan.after),
    }


def node_prepare(session: Session) -> dict[str, Any]:
    return session.change(lambda node: prepare_node(node, session.arguments))

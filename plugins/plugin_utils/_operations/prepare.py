"""cgroup_driver, and node_prepare, which makes every edit that an image needs in one transaction."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ...module_utils._fs.snapshot import Snapshot
from .._boot import guard
from .._components.host.prerequisites import persist_prerequisites, units_to_apply
from .._components.node import Node
from .._edits.boot_order import plan as order_boot
from .._edits.cgroup_driver import plan as align_drivers
from .._edits.declared import declared_in, require_held, with_items
from .._plan.plan import Plan, judge, plan_of
from .._plan.repair import plan_repair, selection_of
from .._session.session import Session
from .summary import describe_node, describe_sides


def cgroup_driver(session: Session) -> dict[str, Any]:
    def decide(node: Node) -> tuple[Plan, dict[str, Any]]:
        plan = judge(align_drivers(node, session.arguments), session.arguments["allow_disruption"])
        return plan, {"before": describe_sides(node), "after": describe_sides(plan.after)}

    return session.change(decide)


def _prerequisites(node: Node) -> Plan:
    return plan_of(node, lambda files: persist_prerequisites(node, files))


def _guard(node: Node, arguments: Mapping[str, Any]) -> Plan:
    def edit(files: Snapshot) -> list[str]:
        if arguments["kubeadm_guard"]:
            guard.install(files, arguments["kubeadm_guard_folder"], arguments["kubeadm_guard_timeout"])
        elif arguments["kubeadm_guard"] is not None:
            guard.uninstall(files, arguments["kubeadm_guard_folder"])
        return [f"{each.message} {each.remedy}" for each in guard.bypasses(files, node.on(files).units)]

    return plan_of(node, edit)


def _every_edit(node: Node, arguments: Mapping[str, Any]) -> Plan:
    selection, items = selection_of({"only": arguments["repair"], "allow_disruption": "drain"}), declared_in(arguments)
    plan = plan_repair(node, selection).plan if selection.only else Plan(node, node)
    if arguments["kernel_prerequisites"]:
        plan = plan.then(_prerequisites)
    align = partial(align_drivers, arguments=arguments)
    plan = plan.then(align)
    if items:
        # A handler that the list adds needs the driver too.
        plan = with_items(plan, items).then(align)
    plan = plan.then(partial(_guard, arguments=arguments))
    if arguments["boot_order"]:
        order = {**arguments, "state": "present", "timeout": arguments["gate_timeout"]}
        plan = plan.then(partial(order_boot, arguments=order))
    require_held(plan.after, items, "the cgroup driver or boot order that is set; see nodeready_cgroup_driver")
    return plan


def prepare_node(node: Node, arguments: Mapping[str, Any]) -> tuple[Plan, dict[str, Any]]:
    plan = judge(_every_edit(node, arguments), arguments["allow_disruption"])
    errors = [f"Still wrong ({finding.id}): {finding.message}" for finding in plan.verdict.errors()]
    restarts = (*units_to_apply(node, plan.changed_paths), *plan.extra_restarts)
    return replace(plan, extra_restarts=restarts, notes=(*plan.notes, *errors)), {
        "before": describe_sides(node),
        "node": describe_node(plan.after),
    }


def node_prepare(session: Session) -> dict[str, Any]:
    return session.change(lambda node: prepare_node(node, session.arguments))

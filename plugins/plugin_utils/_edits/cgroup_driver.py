"""The runtime and the kubelet, put on one cgroup driver."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._fs.snapshot import Snapshot
from .._components.driver_edits import align_drivers
from .._components.node import Node
from .._plan.plan import Plan, drivers_of, plan_of


def _align(node: Node, files: Snapshot, wanted: str) -> list[str]:
    """Every node we can read is a systemd host, so `auto` is systemd, unless a provisioner makes the choice."""
    node = node.on(files)
    if wanted == "auto" and (tool := node.later("kubelet")):
        return [f"The cgroup drivers were left alone: {tool} sets both at first boot."]
    has_chosen = node.kubelet.embedded or node.provisioner.spare_handlers
    if wanted == "auto" and has_chosen and len(set(drivers_of(node).values())) == 1:
        return [f"The cgroup drivers were left alone: {node.provisioner.title} has chosen one for both sides."]
    driver = "systemd" if wanted == "auto" else wanted
    align_drivers(node, files, driver, pin=True)
    wrong = [side for side, value in drivers_of(node.on(files)).items() if value != driver]
    wrong = [side for side in wrong if side != "kubelet" or node.kubelet.installed]
    if wrong:
        raise Refusal(f"no edit that we know brings the {wrong[0]} to {driver}")
    return [] if node.kubelet.installed else ["There is no kubelet.service yet; run this again once it is installed."]


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    return plan_of(node, lambda files: _align(node, files, arguments["driver"]))

"""The boot gate and the order of the runtime and the kubelet, installed or removed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._fs.snapshot import Snapshot
from .._boot.edits import order_boot, remove_boot_order
from .._components.node import Node
from .._plan.plan import Plan, plan_of


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    def order(files: Snapshot) -> list[str]:
        timeout, late = arguments["timeout"], arguments["after_write_files"]
        return order_boot(node.on(files), files, timeout=timeout, after_write_files=late)

    if arguments["state"] == "absent":
        return plan_of(node, lambda files: remove_boot_order(node, files))
    return plan_of(node, order)

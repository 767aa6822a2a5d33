"""Every kind of edit, by the name of its module.

A kind is one function from a node and the module's arguments to a plan. It raises Refusal for arguments that cannot
work, and neither judges nor writes: `_plan.plan.judge` and the transaction do that for all of them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .._components.node import Node
from .._plan.plan import Plan
from . import boot_order, cgroup_driver, containerd_config, crio_config, docker_config, kubelet_config, systemd_dropin
from .containerd_registry import edit as containerd_registry

Kind = Callable[[Node, Mapping[str, Any]], Plan]

KINDS: Mapping[str, Kind] = {
    "boot_order": boot_order.plan,
    "cgroup_driver": cgroup_driver.plan,
    "containerd_config": containerd_config.plan,
    "containerd_registry": containerd_registry.plan,
    "crio_config": crio_config.plan,
    "docker_config": docker_config.plan,
    "kubelet_config": kubelet_config.plan,
    "systemd_dropin": systemd_dropin.plan,
}

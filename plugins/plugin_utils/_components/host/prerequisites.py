"""The kernel settings that a node needs, made to last."""

from __future__ import annotations

from ....module_utils._collect import probes
from ....module_utils._collect.host import MODULES
from ....module_utils._fs.snapshot import Snapshot
from ..node import Node
from .kernel_modules import is_built_in, listed_at, load_at_boot
from .sysctl import BRIDGE_KEYS, FORWARDING, set_sysctl

MODULES_UNIT, SYSCTL_UNIT = "systemd-modules-load.service", "systemd-sysctl.service"


def in_container(node: Node) -> bool:
    """There the kernel and its modules are the host's, whatever the node's files say."""
    kernel = node.fact(probes.KERNEL)
    return kernel is not None and kernel["container"]


def sets_up_kernel(node: Node) -> bool:
    """Docker turns forwarding on when it starts, and the provisioners see to all of it."""
    return "kernel" in node.provisioner.supplies or node.boot.starts("docker.service")


def to_restart(node: Node, *units: str) -> tuple[str, ...]:
    """Those of these units that can apply a change to the running kernel."""
    return tuple(unit for unit in units if node.booted and node.boot.starts(unit) and not in_container(node))


def persist_prerequisites(node: Node, files: Snapshot) -> None:
    """A provisioner that finishes the node at first boot sets these itself."""
    if "kernel" in node.provisioner.supplies:
        return
    for module in MODULES:
        if not listed_at(node.on(files), module) and not is_built_in(node, module):
            load_at_boot(module, files)
    for key in (FORWARDING, *BRIDGE_KEYS):
        set_sysctl(files, key, 1)


def units_to_apply(node: Node, changed: list[str]) -> tuple[str, ...]:
    """Bridge parameters exist only once their module is loaded, so both units run, in this order."""
    concerned = any("/sysctl." in path or "/modules-load.d/" in path for path in changed)
    return to_restart(node, MODULES_UNIT, SYSCTL_UNIT) if concerned else ()

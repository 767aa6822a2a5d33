"""The kernel modules that a node needs: whether the boot loads them, and what keeps it from doing so."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ....module_utils._collect import probes
from ....module_utils._collect.host import MODULES
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.line_edits import line_at, replace_line
from ..._components.host import kernel_modules
from ..._components.host.prerequisites import (
    MODULES_UNIT,
    SYSCTL_UNIT,
    in_container,
    sets_up_kernel,
    to_restart,
)
from ..._components.host.sysctl import BRIDGE_KEYS, Sysctls
from ..._components.node import Node

MODULE_NOT_LOADED = Rule(
    "host.module_not_loaded",
    "warning",
    "Nothing loads br_netfilter at boot. It is only advice when nothing on the node shows that it is needed.",
    "List it in /etc/modules-load.d, or run `node_repair`.",
    link="pod_network",
)
MODULE_BLOCKED = Rule(
    "host.module_blocked",
    "error",
    "A hardening rule keeps overlay or br_netfilter from loading. It is a warning for br_netfilter.",
    "Remove the rule, or run `node_repair` with `only: [host.module_blocked]`, which comments it out.",
    link="runtime",
)


def _comment_out(node: Node, module: str, files: Snapshot) -> None:
    while (place := kernel_modules.blocked_at(node.on(files), module)) and "/modprobe.d/" in (place.path or ""):
        replace_line(files, place, ["# " + line_at(files, place)])


def modules(node: Node) -> Iterator[Finding]:
    """overlay loads by itself at the first mount, so it only has to be allowed."""
    if not node.kubelet.installed or in_container(node):
        return
    kernel = node.fact(probes.KERNEL)
    for module in (module for module in MODULES if not kernel_modules.is_built_in(node, module)):
        loaded = kernel is not None and module in kernel["modules"]
        now = f"{module} is loaded now, but " if loaded else ""
        if place := kernel_modules.blocked_at(node, module):
            message = f"{now}{place} keeps {module} from loading at boot."
            severity = "error" if module == "overlay" else "warning"
            fix = partial(_comment_out, node, module) if "/modprobe.d/" in (place.path or "") else None
            yield MODULE_BLOCKED.found(message, place, subject=module, severity=severity, fix=fix, on_request=True)
        elif module == "br_netfilter" and not sets_up_kernel(node):
            yield from _bridge_module(node, loaded)


def _bridge_module(node: Node, loaded: bool) -> Iterator[Finding]:
    module = "br_netfilter"
    if kernel_modules.listed_at(node, module) or kernel_modules.probed_at(node, module):
        return
    sysctls = Sysctls(node.files)
    wish = next((found for key in BRIDGE_KEYS if (found := sysctls.get(key)) and found.value), None)
    message = f"{module} is loaded now, but nothing loads it at boot" if loaded else f"Nothing loads {module} at boot"
    restarts = () if loaded else to_restart(node, MODULES_UNIT, SYSCTL_UNIT)
    yield MODULE_NOT_LOADED.found(
        message + (f", so {wish.origin} has no effect." if wish else "."),
        Origin("/etc/modules-load.d"),
        severity="warning" if wish or loaded else "info",
        fix=partial(kernel_modules.load_at_boot, module),
        restarts=restarts,
        disruption="restart" if restarts else "none",
    )


CHECKS = (modules,)

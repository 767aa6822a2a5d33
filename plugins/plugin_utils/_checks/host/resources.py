"""Swap and cgroups, either of which can keep the kubelet from starting."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._collect import probes
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ..._components.host.prerequisites import in_container
from ..._components.host.swap import swap_at_boot
from ..._components.node import Node

SWAP_AT_BOOT = Rule(
    "host.swap_at_boot",
    "error",
    "fstab, a unit or zram turns swap on at boot, and the kubelet refuses to start with swap.",
    "Turn swap off in the file named or with `node_repair`, or set the kubelet's `failSwapOn: false`.",
    link="kubelet",
)
SWAP_ON = Rule(
    "host.swap_on",
    "error",
    "Swap is on now, and the kubelet refuses to start with swap.",
    "Run `swapoff --all`, or set the kubelet's `failSwapOn: false`.",
    link="kubelet",
)
CONTROLLER_MISSING = Rule(
    "host.cgroup_controller_missing",
    "error",
    "A cgroup controller that the kubelet needs is disabled, now or by the next boot's kernel command line.",
    "Remove `cgroup_disable=` from the kernel command line, or add `cgroup_enable=`, and reboot.",
    "reboot",
    link="kubelet",
)
CGROUP_MODE_CHANGES = Rule(
    "host.cgroup_mode_changes",
    "warning",
    "The next boot mounts another cgroup version than the one that runs now.",
    "If that is not intended, correct `systemd.unified_cgroup_hierarchy=` on the kernel command line.",
    "reboot",
    link="kubelet",
)
CGROUP_V2_UNSUPPORTED = Rule(
    "host.cgroup_v2_unsupported",
    "error",
    "The node boots with cgroup v2, which its kubelet or runtime is too old for.",
    "Upgrade it, or boot with `systemd.unified_cgroup_hierarchy=0`.",
    "reboot",
    link="kubelet",
)
# Kubernetes, pkg/kubelet/cm: validateSystemRequirements; pids is for kubeadm's SystemVerification.
_CONTROLLERS = {"v1": ("cpu", "cpuacct", "cpuset", "memory", "pids"), "v2": ("cpu", "cpuset", "memory", "pids")}
# Each program's release notes.
_V2_FROM = {"kubelet": (1, 19), "docker": (20, 10), "containerd": (1, 4)}


def _refuses_swap(node: Node) -> bool:
    """Unless it is told, or a provisioner decides at first boot."""
    kubelet = node.kubelet
    if kubelet.unit.state != "loaded":
        return False
    chosen = kubelet.setting("failSwapOn")
    if chosen:
        return chosen.value is not False
    return not node.later("kubelet")


def swap(node: Node) -> Iterator[Finding]:
    """systemd turns no swap on in a container."""
    sources = [] if not node.kubelet.installed or in_container(node) else list(swap_at_boot(node))
    if not sources or not _refuses_swap(node):
        return
    kernel = node.fact(probes.KERNEL)
    on = kernel and kernel["swaps"]
    tense = "Swap is off now, but the next boot" if kernel and not on else "The boot"
    for source in sources:
        message = f"{tense} turns on the swap {source.name}, and the kubelet's `failSwapOn` is not false."
        disruption = "reboot" if on else "none"
        yield SWAP_AT_BOOT.found(
            message, source.origin, subject=source.name, fix=source.turn_off, disruption=disruption
        )


def running_swap(node: Node) -> Iterator[Finding]:
    kernel = node.fact(probes.KERNEL)
    swaps = kernel["swaps"] if kernel and node.options.purpose == "node" else ()
    # A container sees its host's swap, and whoever joins it must tell kubeadm so anyway.
    if swaps and _refuses_swap(node) and (node.kubelet.joined or not in_container(node)):
        message = f"The swap {', '.join(swaps)} is on, and the kubelet's `failSwapOn` is not false."
        yield SWAP_ON.found(message, Origin("/proc/swaps"), caused_by=(SWAP_AT_BOOT.id,))


def _disabled_at_boot(node: Node) -> Iterator[Finding]:
    line = node.seen("reboot").command_line
    switches = [word.partition("=") for word in line.words] if line else []
    state = {
        name: key
        for key, _, names in switches
        if key in ("cgroup_disable", "cgroup_enable")
        for name in names.split(",")
    }
    disabled = [name for name in _CONTROLLERS["v2"] if state.get(name) == "cgroup_disable"]
    if line and disabled:
        message = f"The kernel command line disables the cgroup controller {', '.join(disabled)}."
        yield CONTROLLER_MISSING.found(message, line.origin)


def cgroups(node: Node) -> Iterator[Finding]:
    if not node.kubelet.installed:
        return
    if not in_container(node):
        yield from _disabled_at_boot(node)
    old = [each for each in node.daemons if each.version and each.version < _V2_FROM.get(each.key, (0,))]
    for daemon in old if old and node.cgroup_mode.value == "v2" else ():
        since = ".".join(map(str, _V2_FROM[daemon.key]))
        message = f"The node has cgroup {node.cgroup_mode.explain()}; {daemon.name} {daemon.version} predates {since}."
        yield CGROUP_V2_UNSUPPORTED.found(message, node.cgroup_mode.origin, subject=daemon.key)


def running_cgroups(node: Node) -> Iterator[Finding]:
    kernel = node.fact(probes.KERNEL)
    if not kernel or not node.live or not node.kubelet.installed or node.options.purpose == "image":
        return
    mode = node.live["cgroup_mode"]
    if missing := [name for name in _CONTROLLERS[mode] if name not in kernel["controllers"]]:
        message = f"The running kernel lacks the cgroup controller {', '.join(missing)}."
        yield CONTROLLER_MISSING.found(message, Origin("/sys/fs/cgroup"))
    after = node.seen("reboot").cgroup_mode
    if after.value != mode and not in_container(node):
        message = f"The node runs with cgroup {mode}, and its next boot mounts {after.explain()}."
        yield CGROUP_MODE_CHANGES.found(message, after.origin)


CHECKS = (swap, cgroups)
RUNNING_CHECKS = (running_swap, running_cgroups)

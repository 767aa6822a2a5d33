"""The CNI file that a node's pods get. Its programs are followed in `reference.py`."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.findings import Finding, Rule
from ...module_utils._core.origin import Origin
from ...module_utils._core.version import parse_version
from .._components.base.references import follow, helper_version
from .._components.cni.add_ons import add_on_of, add_ons_with_pods, emptied_state, had_pod_network
from .._components.cni.model import PodNetwork
from .._components.cni.networks import SPECS, Network
from .._components.host import kernel_modules
from .._components.host.next_kernel import available_modules, next_kernel
from .._components.host.prerequisites import in_container
from .._components.node import Node
from .links import Link

BROKEN_CONFIG = Rule(
    "cni.broken_config",
    "error",
    "The CNI file that the runtime takes does not load, or has no valid name or address range, so no pod gets a "
    "network. It is a warning when the runtime passes over it to a later file.",
    "Correct the file. If an add-on wrote it, delete it and the add-on's pod on this node, which writes it again.",
)
BAD_VERSION = Rule(
    "cni.bad_version",
    "error",
    "The `cniVersion` does not exist, or is newer than the runtime or a plugin speaks. Having none is a warning.",
    "Set `cniVersion` to one that all of them speak, such as 0.4.0, or upgrade the program named.",
)
LEFTOVER = Rule(
    "cni.leftover",
    "error",
    "A file from Podman, the runtime's package or an earlier add-on sorts before that of the add-on in use, so pods "
    "get the wrong network. It is a warning when the disk does not show which add-on runs.",
    "Move the file out of the folder, then delete this node's pods so that they get new addresses.",
    "drain",
)
CONFIG_GONE = Rule(
    "cni.config_gone",
    "warning",
    "Pods on this disk have had a network, and the CNI folder is empty now.",
    "Once the node runs, delete the network add-on's pod on it, which writes the file again.",
)
EMPTY_STATE = Rule(
    "cni.empty_state",
    "warning",
    "A file in which CNI keeps a pod's network is empty, as after a power cut. That sandbox cannot be torn down, so "
    "its pod stays Unknown or Terminating.",
    "Run `find /var/lib/cni/results /var/lib/cni/flannel -type f -empty -delete`.",
)
MISSING_MODULE = Rule(
    "cni.missing_module",
    "error",
    "The kernel that will boot lacks a module that the pod network needs, or a hardening rule blocks it. It is a "
    "warning for a module that only some of an add-on's modes need.",
    "Install that kernel's extra modules (linux-modules-extra or kernel-modules-extra), or remove the rule.",
    "reboot",
)
# The first release of containernetworking/plugins that speaks each version.
_PLUGINS_SPEAK_FROM = {"0.4.0": (0, 8), "1.0.0": (1, 0), "1.1.0": (1, 6)}
# By plugin: the modules that it cannot do without, and those of its usual mode.
_MODULES = {
    "bridge": ("bridge veth", ""),
    "flannel": ("br_netfilter vxlan", ""),
    "calico": ("veth ip_set", ""),
    "cilium-cni": ("veth", "vxlan"),
    "weave-net": ("veth bridge", ""),
    "macvlan": ("macvlan", ""),
    "ipvlan": ("ipvlan", ""),
    **dict.fromkeys(("ptp", "aws-cni"), ("veth", "")),
    **dict.fromkeys(("antrea", "ovn-k8s-cni-overlay"), ("veth openvswitch", "")),
}
_SAME_MOMENT = 60


def files(node: Node) -> Iterator[Finding]:
    network = node.pod_network
    if network is None:
        return
    for each in (*network.passed_over, *network.chosen):
        is_used = each in network.chosen
        effect = (
            "No pod gets a network" if is_used else f"The runtime passes over this file to {network.chosen[0].path}"
        )
        severity = "error" if is_used else "warning"
        if problem := each.problem or (each.refusal if is_used else None):
            yield BROKEN_CONFIG.found(
                f"{effect}: {problem.cause}.", Origin(problem.path, problem.line), severity=severity
            )
        elif cause := _version_fault(network, each):
            yield BAD_VERSION.found(f"{effect}: {cause}.", Origin(each.path, each.spec_line), severity=severity)
        elif is_used and not each.spec:
            message = "The file has no cniVersion, so it counts as 0.1.0, which many plugins no longer speak."
            yield BAD_VERSION.found(message, Origin(each.path), severity="warning")
        elif not is_used and add_on_of(each):
            yield BROKEN_CONFIG.found(
                f"{effect}: one of its plugins cannot be run.", Origin(each.path), severity=severity
            )
    if not network.networks and node.kubelet.joined and not node.booted and had_pod_network(node.files):
        folder = network.settings.conf_dir
        yield CONFIG_GONE.found(f"{folder} has no CNI file, although pods have had a network here.", Origin(folder))


def state(node: Node) -> Iterator[Finding]:
    network = node.pod_network
    if network and (empty := emptied_state(node.files, network.settings.newest_spec)):
        others = f", and so are {len(empty) - 1} more" if empty[1:] else ""
        yield EMPTY_STATE.found(f"{empty[0]} is empty{others}.", Origin(empty[0]))


def _version_fault(network: PodNetwork, file: Network) -> str | None:
    if not file.spec:
        return None
    if file.spec not in SPECS:
        return f"cniVersion is none of {', '.join(SPECS)}"
    if (parse_version(file.spec) or ()) > network.settings.newest_spec:
        newest = ".".join(map(str, network.settings.newest_spec))
        return f"cniVersion is {file.spec}, and the runtime speaks only up to {newest}"
    for plugin in file.plugins:
        path = follow(network.machine, network.reference(plugin)).path
        version = helper_version(network.machine, path)
        if version and version < _PLUGINS_SPEAK_FROM.get(file.spec, (0,)):
            return f"cniVersion is {file.spec}, which {path} of release {version} does not speak"
    return None


def leftovers(node: Node) -> Iterator[Finding]:
    network = node.pod_network
    if network is None or not network.chosen or network.settings.network:
        return
    first, running = network.chosen[0], add_ons_with_pods(node.files)
    ours = add_on_of(first)
    if ours in running or (ours and ours.delegates and not running):
        return
    for later in network.networks[network.networks.index(first) + 1 :]:
        theirs = add_on_of(later)
        if theirs is None or theirs == ours or (running and theirs not in running) or _replaced(node, first, later):
            continue
        whose = f"{theirs.name}, which runs on this node" if running else theirs.name
        message = f"Pods get their network from {first.path}, which sorts before {later.path} of {whose}."
        yield LEFTOVER.found(message, Origin(first.path), severity="error" if running else "warning")
        return
    if (
        ours is None
        and not node.kubelet.joined
        and any(name in first.path for name in ("podman", "crio", "containerd"))
    ):
        message = f"Until an add-on's file sorts before {first.path}, pods get addresses that work on this node only."
        yield LEFTOVER.found(message, Origin(first.path), severity="info")


def _replaced(node: Node, first: Network, later: Network) -> bool:
    """The first file builds on the later one, or is an add-on's that was written well after it."""
    if later.plugins and add_on_of(first) and later.plugins[0].type in (each.type for each in first.plugins[:1]):
        return True
    new, old = node.files.stat(first.path), node.files.stat(later.path)
    is_newer = new and old and new.mtime > old.mtime + _SAME_MOMENT
    return bool(is_newer and add_on_of(first) and not add_ons_with_pods(node.files))


def modules(node: Node) -> Iterator[Finding]:
    network = node.pod_network
    if network is None or in_container(node):
        return
    kernel = next_kernel(node.files)
    available = available_modules(node.files, kernel.value) if kernel else None
    needs = {
        module: (plugin, severity)
        for at, severity in ((1, "warning"), (0, "error"))
        for plugin in network.plugins
        for module in _MODULES.get(plugin.type, ("", ""))[at].split()
    }
    for module, (plugin, severity) in needs.items():
        # `host.module_blocked` tells of br_netfilter.
        rule = kernel_modules.blocked_at(node, module) if module != "br_netfilter" else None
        start = f"The CNI plugin {plugin.type} needs the kernel module {module}"
        if kernel and available is not None and module not in available:
            message = f"{start}, and the kernel that will boot, {kernel.value} from {kernel.origin}, does not have it."
            yield MISSING_MODULE.found(message, plugin.origin, severity=severity, subject=module)
        elif rule:
            yield MISSING_MODULE.found(
                f"{start}, and {rule} keeps it from loading.", rule, severity=severity, subject=module
            )


def chosen_file(node: Node) -> Iterator[Link]:
    network = node.pod_network
    if network and network.chosen:
        yield Link("pod_network", "predicted", f"Pods get their network from {network.chosen[0].path}.")
    elif network:
        yield Link(
            "pod_network", "later", f"{network.settings.conf_dir} has no file until a network add-on writes one."
        )


CHECKS = (files, state, leftovers, modules)
EVIDENCE = (chosen_file,)

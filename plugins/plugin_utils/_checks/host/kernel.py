"""Kernel parameters: now, and after the next boot."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ....module_utils._collect import probes
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._host.conf_files import conf_files
from ..._components.host.prerequisites import SYSCTL_UNIT, in_container, sets_up_kernel, to_restart
from ..._components.host.sysctl import BRIDGE_KEYS, FORWARDING, Sysctls, number, set_sysctl
from ..._components.node import Node

FORWARDING_OFF = Rule(
    "host.forwarding_off",
    "error",
    "The boot leaves IPv4 forwarding off, so kubeadm's preflight fails and pods cannot reach other nodes. "
    "It is a warning when no file mentions it, or when the runtime turns it on again.",
    "Set `net.ipv4.ip_forward = 1` in the file that is read last, or run `node_repair`.",
    link="pod_network",
)
BRIDGE_FILTER_OFF = Rule(
    "host.bridge_filter_off",
    "warning",
    "The boot hides bridged traffic from iptables, so with a bridge-based network plugin Services fail within a node.",
    "Set the parameter to 1 in the file that is read last, or waive this if your network plugin uses no bridge.",
    link="pod_network",
)
KERNEL_DEFAULTS = Rule(
    "host.kernel_defaults",
    "error",
    "With `protectKernelDefaults` the kubelet does not set the kernel parameters it needs, and refuses other values.",
    "Set the parameter in /etc/sysctl.d, or run `node_repair`.",
    link="kubelet",
)
UNREAD_SYSCTL_CONF = Rule(
    "host.unread_sysctl_conf",
    "warning",
    "/etc/sysctl.conf sets parameters, and the boot does not read it. Debian 13 and Ubuntu 26.04 no longer link to it.",
    "Move the lines to a file in /etc/sysctl.d whose name ends in .conf.",
)
SYSCTL_NOT_APPLIED = Rule(
    "host.sysctl_not_applied",
    "error",
    "The running kernel has another value than the node needs. It is a warning for the bridge parameters, and before "
    "the node has joined.",
    "Once the files are right, run `systemctl restart systemd-modules-load systemd-sysctl`, or reboot.",
    "restart",
    link="pod_network",
)
# Kubernetes, pkg/kubelet/cm: setupKernelTunables. Each has the value that it wants and the kernel's default.
_PROTECTED = {
    "vm.overcommit_memory": (1, 0),
    "vm.panic_on_oom": (0, 0),
    "kernel.panic": (10, 0),
    "kernel.panic_on_oops": (1, 0),
    "kernel.keys.root_maxkeys": (1000000, 1000000),
    "kernel.keys.root_maxbytes": (25000000, 25000000),
}
_PANICS_ON_OOPS = {"rhel", "centos"}  # CONFIG_PANIC_ON_OOPS
_LEGACY_FILE = "/etc/sysctl.conf"


def _now(node: Node, key: str) -> int | None:
    kernel = node.fact(probes.KERNEL)
    return number(kernel["sysctls"][key]) if kernel else None


def _wrong(rule: Rule, node: Node, key: str, wanted: int, found: Setting | None, **details: str) -> Finding:
    now = _now(node, key)
    boot = f"sets {key} to {found.explain()}" if found else f"does not set {key}"
    tense = f"It is {now} now, but the next boot" if now == wanted else "The boot"
    restarts = () if now == wanted else to_restart(node, SYSCTL_UNIT)
    return rule.found(
        f"{tense} {boot}; it must be {wanted}.",
        found.origin if found else Origin("/etc/sysctl.d"),
        subject=key,
        fix=partial(set_sysctl, key=key, value=wanted),
        restarts=restarts,
        disruption="restart" if restarts else "none",
        **details,
    )


def _never_forwards(node: Node) -> Finding:
    finding = _wrong(FORWARDING_OFF, node, FORWARDING, 1, None, severity="warning")
    written = Sysctls(node.files, [_LEGACY_FILE]).get(FORWARDING)
    if not written or not written.value:
        return finding
    # Nothing else is meant to turn it on, and only a node that has joined gets past kubeadm's preflight without it.
    message = f"{finding.message} {written.origin} sets it, and the boot does not read that file."
    severity = "warning" if node.kubelet.joined else "error"
    return replace(finding, message=message, severity=severity, path=_LEGACY_FILE, line=written.origin.line)


def unread_parameters(node: Node) -> Iterator[Finding]:
    if not node.kubelet.installed or "kernel" in node.provisioner.supplies:
        return
    read, legacy = Sysctls(node.files), Sysctls(node.files, [_LEGACY_FILE]).assignments
    if not legacy or node.files.resolve(_LEGACY_FILE) in map(node.files.resolve, conf_files(node.files, "sysctl.d")):
        return
    given = {each.key: each.value for each in read.assignments} | dict.fromkeys([FORWARDING])
    # Loading br_netfilter turns the bridge parameters on.
    lost = [each for each in legacy if each.key not in given and not (each.key in BRIDGE_KEYS and each.value == "1")]
    if lost:
        names = ", ".join(each.key[:80] for each in lost[:5]) + (" and others" if lost[5:] else "")
        yield UNREAD_SYSCTL_CONF.found(
            f"The boot does not read {_LEGACY_FILE}, so it never sets {names}.", lost[0].origin
        )


def network_parameters(node: Node) -> Iterator[Finding | Unknown]:
    if not node.kubelet.installed:
        return
    if node.units.get(SYSCTL_UNIT).state == "masked" and node.booted and not in_container(node):
        yield Unknown("host.network_parameters", f"{SYSCTL_UNIT} is masked, so what applies sysctl.d is not known")
    sysctls = Sysctls(node.files)
    forwarding = sysctls.get(FORWARDING)
    if forwarding and forwarding.value == 0:
        yield _wrong(
            FORWARDING_OFF, node, FORWARDING, 1, forwarding, severity="warning" if sets_up_kernel(node) else "error"
        )
    elif not forwarding and not sets_up_kernel(node) and not (in_container(node) and _now(node, FORWARDING)):
        yield _never_forwards(node)
    elif (legacy := Sysctls(node.files, [_LEGACY_FILE]).get(FORWARDING)) and legacy.value == 0:
        message = f"The boot turns forwarding on, but `sysctl --system` reads {_LEGACY_FILE} last and turns it off."
        yield FORWARDING_OFF.found(message, legacy.origin, severity="warning", subject=_LEGACY_FILE)
    # Loading br_netfilter turns these on, so only a line that turns one off is a fault.
    for key in BRIDGE_KEYS:
        if (found := sysctls.get(key)) and found.value == 0 and "kernel" not in node.provisioner.supplies:
            yield _wrong(BRIDGE_FILTER_OFF, node, key, 1, found)


def _protection(node: Node) -> Setting | None:
    setting = node.kubelet.setting("protectKernelDefaults") if node.kubelet.unit.state == "loaded" else None
    return setting if setting and setting.value is True else None


def _before_sysctl(node: Node, key: str) -> int | None:
    line = node.seen("reboot").command_line or node.command_line
    options = {"kernel.panic": "panic"}
    given = line and (line.value(f"sysctl.{key}") or (key in options and line.value(options[key])))
    family = {node.os_release.get("ID"), *node.os_release.get("ID_LIKE", "").split()}
    if key == "kernel.panic_on_oops" and (family & _PANICS_ON_OOPS or (line and line.value("oops") == "panic")):
        return number(given or "1")
    return number(given) if given else _PROTECTED[key][1]


def protected_parameters(node: Node) -> Iterator[Finding]:
    protection = _protection(node)
    if protection is None or in_container(node):
        return
    sysctls = Sysctls(node.files)
    for key, (wanted, _) in _PROTECTED.items():
        found = sysctls.get(key)
        if (found.value if found else _before_sysctl(node, key)) != wanted:
            remedy = f"{KERNEL_DEFAULTS.remedy} `protectKernelDefaults` is set at {protection.origin}."
            yield _wrong(KERNEL_DEFAULTS, node, key, wanted, found, remedy=remedy)


def running_parameters(node: Node) -> Iterator[Finding]:
    if not node.fact(probes.KERNEL) or not node.kubelet.installed or node.later("kernel"):
        return
    sysctls = Sysctls(node.files)
    needed = {FORWARDING: (1, FORWARDING_OFF)}
    # A provisioner may ship the bridge parameters and, needing no bridge, never load their module.
    bridge_keys = () if "kernel" in node.provisioner.supplies else BRIDGE_KEYS
    needed |= {key: (1, BRIDGE_FILTER_OFF) for key in bridge_keys if (found := sysctls.get(key)) and found.value}
    needed |= {key: (wanted, KERNEL_DEFAULTS) for key, (wanted, _) in _PROTECTED.items() if _protection(node)}
    # The running kernel of a machine that is to become an image is not the one that its clones get.
    for key, (wanted, rule) in needed.items() if node.options.purpose == "node" else ():
        now, found = _now(node, key), sysctls.get(key)
        if now != wanted and not (now is None and in_container(node)):
            state = "absent, since br_netfilter is not loaded" if now is None else str(now)
            boot = f" The next boot sets it, from {found.origin}." if found and found.value == wanted else ""
            yield SYSCTL_NOT_APPLIED.found(
                f"{key} is {state} now, and must be {wanted}.{boot}",
                Origin("/proc/sys/" + key.replace(".", "/")),
                severity=rule.severity if node.kubelet.joined else "warning",
                caused_by=() if boot else (rule.id,),
            )


CHECKS = (network_parameters, unread_parameters, protected_parameters)
RUNNING_CHECKS = (running_parameters,)

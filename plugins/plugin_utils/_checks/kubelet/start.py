"""What keeps a kubelet from its cluster although it can parse its flags and configuration."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._core.findings import Finding, Rule
from ..._components.node import Node

STANDALONE = Rule(
    "kubelet.standalone",
    "error",
    "A kubeadm node's kubelet gets no `--kubeconfig`, so it never registers. Usually kubeadm's drop-in is gone. "
    "It is a warning on an image, whose user data may bring one, and beside a `--config`, which may be deliberate.",
    "Restore kubelet.service.d/10-kubeadm.conf from the kubeadm package, or add the flag to the ExecStart= named.",
    "restart",
)
RESERVED_LABEL = Rule(
    "kubelet.reserved_label",
    "error",
    "`--node-labels` has a label under kubernetes.io or k8s.io that a kubelet may not give itself, such as a role, "
    "so it does not start.",
    "Remove the label from the flag and set it with `kubectl label`, or use the prefix node.kubernetes.io/.",
    "restart",
)

# kubernetes/kubelet: pkg/apis/well_known_labels.go.
_RESERVED_DOMAINS = (".kubernetes.io", ".k8s.io")
_OPEN_DOMAINS = (".kubelet.kubernetes.io", ".node.kubernetes.io")
_OWN_LABELS = {
    "kubernetes.io": ("hostname", "os", "arch", "instance-type"),
    "beta.kubernetes.io": ("os", "arch", "instance-type"),
    **dict.fromkeys(
        ("topology.kubernetes.io", "failure-domain.kubernetes.io", "failure-domain.beta.kubernetes.io"),
        ("zone", "region"),
    ),
}


def kubeconfig(node: Node) -> Iterator[Finding]:
    kubelet = node.kubelet
    if not node.provisioner.shares_kubelet_config or kubelet.unit.state != "loaded":
        return
    if kubelet.service.missing_files or kubelet.flags.value("kubeconfig"):
        return
    place = kubelet.service.commands[0].directive.origin
    if kubelet.joined:
        message = "This node has joined a cluster, but this ExecStart= gives the kubelet no --kubeconfig to reach it."
        yield STANDALONE.found(message, place, severity="warning" if kubelet.config_path else "error")
    elif not kubelet.config_path:
        message = "This ExecStart= gives the kubelet none of the files that kubeadm writes, so kubeadm waits in vain."
        yield STANDALONE.found(message, place, severity="warning")


def _is_reserved(label: str) -> bool:
    domain, slash, name = label.partition("/")
    reserved = f".{domain}".endswith(_RESERVED_DOMAINS) and not f".{domain}".endswith(_OPEN_DOMAINS)
    return bool(slash) and reserved and name not in _OWN_LABELS.get(domain, ())


def labels(node: Node) -> Iterator[Finding]:
    if node.kubelet.unit.state != "loaded" or node.provisioner.lenient_kubelet:
        return
    for flag in node.kubelet.flags.every("node-labels"):
        for label in filter(_is_reserved, (item.partition("=")[0].strip() for item in (flag.value or "").split(","))):
            message = f"The kubelet does not start with the label {label[:100]}."
            yield RESERVED_LABEL.found(message, flag.origin, subject=label)


CHECKS = (kubeconfig, labels)

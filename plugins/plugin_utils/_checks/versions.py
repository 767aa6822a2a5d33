"""Releases that do not fit each other."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._collect.probes import HELPER_VERSIONS
from ...module_utils._core.findings import Finding, Rule
from ...module_utils._core.origin import Origin
from ...module_utils._core.version import parse_version
from ...module_utils._systemd.launch import locate
from .._components.base.daemon import Daemon
from .._components.node import Node

CRI_MISMATCH = Rule(
    "versions.cri_mismatch",
    "error",
    "The kubelet and the runtime have no version of the CRI in common, so the kubelet does not start. From 1.26 it "
    "speaks only CRI v1, and before 1.23 only v1alpha2.",
    "Install a release of the runtime that suits the kubelet.",
    "drain",
    link="runtime",
)
KUBEADM_SKEW = Rule(
    "versions.kubeadm_skew",
    "warning",
    "kubeadm is of an earlier minor release than the kubelet, or too far ahead of it. It may write flags and settings "
    "that this kubelet refuses, and `kubeadm init` and `kubeadm upgrade` stop.",
    "Install kubeadm and the kubelet in the same minor release.",
    link="kubelet",
)
RUNTIME_OUTGROWN = Rule(
    "versions.runtime_outgrown",
    "warning",
    "The runtime does not tell the kubelet its cgroup driver, as no containerd 1.x does. Kubernetes plans to refuse "
    "such a runtime from 1.38. It is only advice on an image, and until the next upgrade would be to 1.38.",
    "Upgrade the runtime before the kubelet. Preview it with `-e '{nodeready_versions: {containerd: \"2.1\"}}'`.",
    "drain",
    link="runtime",
)

# pkg/kubelet/cri/remote in kubernetes/kubernetes.
_SPEAKS_V1_FROM, _ONLY_V1_FROM = (1, 23), (1, 26)
# KEP 4033.
_ANNOUNCED_IN, _LAST_TO_TAKE_IT = (1, 35), (1, 37)
# kubernetes/website: create-cluster-kubeadm.md, "Version skew policy".
_THREE_BEHIND_FROM = (1, 29)


def _cri_server(node: Node) -> Daemon | None:
    """The daemon that this kubelet speaks CRI with, when both are there and their releases are known."""
    kubelet, runtime = node.kubelet, node.known_runtime
    if runtime is None or runtime.protocol != "cri" or runtime.embedded or kubelet.version is None:
        return None
    server = runtime.daemons[-1]
    return server if kubelet.installed and server.installed and server.version else None


def cri(node: Node) -> Iterator[Finding]:
    server = _cri_server(node)
    if server is None:
        return
    ours, theirs = node.kubelet.require_version(), server.require_version()
    if ours >= _ONLY_V1_FROM and theirs < server.cri_v1_from:
        first = ".".join(map(str, server.cri_v1_from))
        message = f"Kubelet {ours} needs CRI v1, and {server.name} {theirs} does not serve it."
        yield CRI_MISMATCH.found(message, remedy=f"Upgrade {server.name} to {first} or later.")
    elif ours < _SPEAKS_V1_FROM and theirs >= server.only_cri_v1_from and not node.kubelet.pending:
        message = f"Kubelet {ours} needs CRI v1alpha2, and {server.name} {theirs} no longer serves it."
        yield CRI_MISMATCH.found(
            message, remedy=f"Upgrade the kubelet to 1.23 or later, or keep an older {server.name}."
        )
    elif ours >= _ANNOUNCED_IN and theirs < server.reports_driver_from:
        first = ".".join(map(str, server.reports_driver_from))
        is_near = ours[:2] > _LAST_TO_TAKE_IT or (ours >= _LAST_TO_TAKE_IT and node.kubelet.joined)
        yield RUNTIME_OUTGROWN.found(
            f"From 1.38 the kubelet is planned to refuse {server.name} {theirs}; it will need {first} or later.",
            severity="warning" if is_near else "info",
        )


def kubeadm(node: Node) -> Iterator[Finding]:
    """An upgrade that is only previewed brings its own kubeadm."""
    kubelet, program = node.kubelet, locate(node.files, "kubeadm")
    if not (program and node.provisioner.uses_kubeadm) or kubelet.version != node.installed_version("kubelet"):
        return
    own = parse_version((node.known_fact(HELPER_VERSIONS) or {}).get(node.files.resolve(program), ""))
    if (
        own
        and kubelet.version
        and not 0 <= own.minor - kubelet.version.minor <= (3 if own >= _THREE_BEHIND_FROM else 1)
    ):
        yield KUBEADM_SKEW.found(f"kubeadm {own} does not support kubelet {kubelet.version}.", Origin(program))


CHECKS = (cri, kubeadm)

"""Who provisioned this node, and which of its files that tool writes again."""

from __future__ import annotations

import fnmatch
from dataclasses import dataclass

from ....module_utils._collect.paths import Paths
from ....module_utils._host.daemons import DAEMONS
from ..base.machine import Machine

PREFETCH = Paths(
    read="""/etc/rancher/*/config.yaml /etc/rancher/*/config.yaml.d/*.yaml
    /var/lib/rancher/*/agent/etc/containerd/config* /var/lib/rancher/*/agent/etc/kubelet.conf.d/*.conf""".split(),
    stat="""/etc/kubernetes/kubelet.env /etc/eks/bootstrap.sh /etc/eksctl /etc/machine-config-daemon
    /etc/kubernetes/ssl/ca.crt /etc/kubernetes/kubelet-ca.crt""".split(),
    programs=("kubeadm", "nodeadm"),
)


@dataclass(frozen=True)
class Regenerated:
    patterns: tuple[str, ...]
    # Completes "It is written again ...".
    when: str
    source: str
    # False when an edit would not even outlast a restart or a boot, or does harm, so that we refuse to make it.
    editable: bool = True

    def explain(self, path: str) -> str:
        return f"{path} is written again {self.when}; change {self.source}{' too' if self.editable else ''}."


@dataclass(frozen=True)
class Layout:
    name: str
    regenerated: tuple[Regenerated, ...] = ()
    # The tool that completes the configuration at first boot, so that an image's own files are not the last word.
    finished_by: str | None = None
    # Whether it decides for itself when the runtime starts.
    orders_boot: bool = False
    # Whether the kubelet.service of an image is only a placeholder.
    replaces_kubelet_unit: bool = False

    def regenerates(self, path: str) -> Regenerated | None:
        return next((r for r in self.regenerated if any(fnmatch.fnmatchcase(path, p) for p in r.patterns)), None)


_KUBEADM_CONFIG = Regenerated(
    ("/var/lib/kubelet/config.yaml",), "by kubeadm on upgrade and join", "the cluster's kubelet-config ConfigMap"
)
_KUBESPRAY_FILES = (
    *("/etc/kubernetes/kubelet.env", "/etc/kubernetes/kubelet-config.yaml", "/etc/containerd/config.toml"),
    *("/etc/systemd/system/docker.service.d/docker-options.conf", "/etc/crio/crio.conf"),
)
_NODEADM_FILES = ("/etc/containerd/config.toml", "/etc/kubernetes/kubelet/config.json*", "/etc/eks/kubelet/environment")
_MACHINE_CONFIG_FILES = (
    *("/etc/crio/crio.conf.d/0[01]-*", "/etc/kubernetes/kubelet.conf", "/etc/systemd/system/kubelet.service"),
    *("/etc/systemd/system/kubelet.service.d/*-mco-*", "/etc/systemd/system/crio.service.d/*-mco-*"),
)

KUBEADM = Layout("kubeadm", (_KUBEADM_CONFIG,))
KUBESPRAY = Layout("kubespray", (Regenerated(_KUBESPRAY_FILES, "on Kubespray's next run", "its inventory"),))
EKSCTL = Layout(
    "eksctl", (Regenerated(("/etc/eksctl/*",), "by eksctl on each new node", "the node group's kubeletExtraConfig"),)
)
EKS_AL2 = Layout("eks-al2", finished_by="/etc/eks/bootstrap.sh", orders_boot=True, replaces_kubelet_unit=True)
EKS_AL2023 = Layout(
    "eks-al2023",
    (Regenerated(_NODEADM_FILES, "by nodeadm at every boot", "the NodeConfig in the user data", editable=False),),
    finished_by="nodeadm",
    orders_boot=True,
)
OPENSHIFT = Layout(
    "openshift",
    (
        Regenerated(
            _MACHINE_CONFIG_FILES,
            "by the Machine Config Operator, which degrades a node whose copy differs",
            "a MachineConfig, KubeletConfig or ContainerRuntimeConfig",
            editable=False,
        ),
    ),
    finished_by="the Machine Config Operator",
    orders_boot=True,
)
_RANCHER_FILES = Regenerated(
    ("/var/lib/rancher/*/agent/etc/containerd/config.toml", "/var/lib/rancher/*/agent/etc/kubelet.conf.d/00-*"),
    "at every start",
    "config.toml.tmpl beside it, or `kubelet-arg` in /etc/rancher",
    editable=False,
)
K3S = Layout("k3s", (_RANCHER_FILES,), finished_by="k3s", orders_boot=True)
RKE2 = Layout("rke2", (_RANCHER_FILES,), finished_by="RKE2", orders_boot=True)

_MARKS = (
    ("/etc/machine-config-daemon", OPENSHIFT),
    ("/etc/eksctl", EKSCTL),
    ("/etc/eks/bootstrap.sh", EKS_AL2),
    ("/etc/kubernetes/kubelet.env", KUBESPRAY),
)


def layout_of(machine: Machine) -> Layout:
    rancher = [unit for unit in DAEMONS["rancher"].units if machine.units.exists(unit)]
    if rancher and (not machine.units.exists("kubelet.service") or any(map(machine.boot.starts, rancher))):
        return K3S if rancher[0].startswith("k3s") else RKE2
    # nodeadm comes first: its images keep a bootstrap.sh that only prints an error. Hybrid nodes have no such unit.
    if machine.units.exists("nodeadm-config.service"):
        return EKS_AL2023
    marked = next((layout for path, layout in _MARKS if machine.files.exists(path)), None)
    return marked or (KUBEADM if machine.has_program("kubeadm") else Layout("unknown"))

"""Amazon EKS: the image for Amazon Linux 2023 with nodeadm, the older one with bootstrap.sh, and eksctl on top."""

from __future__ import annotations

from typing import ClassVar

from ....module_utils._collect.paths import Paths
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated

_BOOTSTRAP = "/etc/eks/bootstrap.sh"
_CONTAINERD, _CONTAINERD_SOURCE = "/etc/containerd/config.toml", "/etc/eks/containerd/containerd-config.toml"
_NODEADM_FILES = (_CONTAINERD, "/etc/kubernetes/kubelet/config.json*", "/etc/eks/kubelet/environment")
_NODEADM_UNIT = "nodeadm-config.service"
PREFETCH = Paths(read=[_CONTAINERD_SOURCE], stat=[_BOOTSTRAP, "/etc/eksctl"], programs=["nodeadm"])


class Nodeadm(Provisioner):
    name, title = "eks-al2023", "nodeadm"
    rank = 80  # Its images keep a bootstrap.sh that only prints an error.
    uses_kubeadm = False
    supplies = WHOLE_CONFIGURATION | {"start"}
    orders_boot = True
    regenerated = (
        Regenerated(_NODEADM_FILES, "by nodeadm at every boot", "the NodeConfig in the user data", editable=False),
    )

    def is_present(self) -> bool:
        """A hybrid node has nodeadm too, but no unit that runs it at boot."""
        return self.machine.units.exists(_NODEADM_UNIT)


class BootstrapScript(Provisioner):
    name, title = "eks-al2", _BOOTSTRAP
    marks = (_BOOTSTRAP,)
    uses_kubeadm = False
    copied_from: ClassVar = {_CONTAINERD: _CONTAINERD_SOURCE}
    supplies = WHOLE_CONFIGURATION
    orders_boot = replaces_kubelet_unit = ships_kubeconfig = True
    linked_sockets = ("dockershim.sock",)


class Eksctl(Provisioner):
    name = title = "eksctl"
    marks = ("/etc/eksctl",)
    rank = 60
    uses_kubeadm = False
    copied_from = BootstrapScript.copied_from
    ships_kubeconfig = True
    regenerated = (
        Regenerated(("/etc/eksctl/*",), "by eksctl on each new node", "the node group's kubeletExtraConfig"),
    )

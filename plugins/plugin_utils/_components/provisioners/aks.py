"""Azure Kubernetes Service. Its image is finished by the scripts of Azure/AgentBaker, once, at the first boot."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated

_SCRIPTS = "/opt/azure/containers"
_GENERATED = (
    *("/etc/default/kubelet", "/etc/default/kubeletconfig.json", "/etc/containerd/config.toml"),
    *("/etc/systemd/system/kubelet.service.d/10-*.conf", "/etc/sysctl.d/999-sysctl-aks.conf"),
)


class Aks(Provisioner):
    name, title = "aks", "AKS"
    marks = tuple(f"{_SCRIPTS}/{name}" for name in ("provision.sh", "provision_source.sh", "provision.complete"))
    uses_kubeadm = False
    supplies = WHOLE_CONFIGURATION | {"programs"}
    orders_boot = replaces_kubelet_unit = True
    regenerated = (
        Regenerated(
            _GENERATED,
            "by AKS at the first boot of each new or reimaged node",
            "the node pool's custom node configuration",
        ),
    )


PREFETCH = Paths(stat=Aks.marks)

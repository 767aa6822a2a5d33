"""kubeadm, by hand or through Cluster API. The kubelet's model predicts the files that it will write."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.provisioner import Provisioner, Regenerated

PREFETCH = Paths(programs=["kubeadm"])


class Kubeadm(Provisioner):
    name = title = "kubeadm"
    rank = 0  # Many others run it, or leave it installed.
    shares_kubelet_config = True
    regenerated = (
        Regenerated(
            ("/var/lib/kubelet/config.yaml",),
            "by kubeadm on upgrade and join",
            "the cluster's kubelet-config ConfigMap",
        ),
    )

    def is_present(self) -> bool:
        return self.machine.has_program("kubeadm")

"""Google Kubernetes Engine. At every boot a script writes the daemons' files and starts them, without enabling them.

The source is cluster/gce/gci in kubernetes/kubernetes.
"""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated

_UNIT = "kube-node-configuration.service"
_KUBELET_CONFIG = "/home/kubernetes/kubelet-config.yaml"
_GENERATED = (
    *("/etc/default/kubelet", "/etc/systemd/system/kubelet.service", "/etc/containerd/config.toml"),
    *(_KUBELET_CONFIG, "/etc/default/docker", "/var/lib/kubelet/*kubeconfig"),
)
_SOURCE = "the node pool's system configuration"


class Gke(Provisioner):
    name, title = "gke", "GKE"
    marks = ("/home/kubernetes/bin/configure-helper.sh", "/home/kubernetes/kube-env")
    uses_kubeadm = False
    pki = "/etc/srv/kubernetes/pki"
    supplies = WHOLE_CONFIGURATION | {"programs", "start"}
    configured_mark = _KUBELET_CONFIG
    orders_boot = replaces_kubelet_unit = True

    def is_present(self) -> bool:
        """Container-Optimized OS has none of the marks before its first boot."""
        machine = self.machine
        return (
            super().is_present() or machine.units.exists(_UNIT) or (self._on_cos and not machine.has_program("kubeadm"))
        )

    @property
    def _on_cos(self) -> bool:
        return self.machine.os_release.get("ID") == "cos"

    def regenerates(self, path: str) -> Regenerated | None:
        written = Regenerated(_GENERATED, "by GKE at every boot", _SOURCE, editable=False)
        in_memory = Regenerated(("/etc/*",), "at every boot, since this system keeps /etc in memory", _SOURCE)
        return next((each for each in (written, *[in_memory] * self._on_cos) if each.covers(path)), None)


PREFETCH = Paths(stat=[*Gke.marks, _KUBELET_CONFIG], units=[_UNIT])

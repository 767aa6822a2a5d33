"""kOps, whose nodeup downloads the daemons and writes their files. Before that, its image is a plain system."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated

_UNIT = "kops-configuration.service"
_GENERATED = (
    *("/etc/sysconfig/kubelet", "/var/lib/kubelet/kubelet.conf", "/etc/sysctl.d/99-k8s-general.conf"),
    *("/etc/sysconfig/containerd", "/etc/containerd/config.toml", "/etc/containerd/config-kops.toml"),
)


class Kops(Provisioner):
    name, title = "kops", "kOps"
    marks = ("/opt/kops/conf", "/etc/sysconfig/kops-configuration")
    uses_kubeadm = False
    pki = "/srv/kubernetes"
    supplies = WHOLE_CONFIGURATION | {"programs"}
    configured_mark = marks[0]  # Nothing is left to a first boot once nodeup is there.
    orders_boot = True
    regenerated = (Regenerated(_GENERATED, "whenever nodeup runs, as on each new node", "the cluster spec of kOps"),)

    def is_present(self) -> bool:
        return super().is_present() or self.machine.units.exists(_UNIT)

    @property
    def starts_daemons(self) -> bool:
        """Newer releases leave nodeup out of later boots."""
        return self.machine.boot.starts(_UNIT)


PREFETCH = Paths(stat=Kops.marks, units=[_UNIT])

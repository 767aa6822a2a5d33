"""OpenShift and OKD, whose nodes the Machine Config Operator configures."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated

_KUBELET_CONFIG = "/etc/kubernetes/kubelet.conf"
_RENDERED = (
    *("/etc/crio/crio.conf.d/0[01]-*", _KUBELET_CONFIG, "/etc/systemd/system/kubelet.service"),
    *("/etc/systemd/system/kubelet.service.d/*-mco-*", "/etc/systemd/system/crio.service.d/*-mco-*"),
)


class OpenShift(Provisioner):
    name, title = "openshift", "the Machine Config Operator"
    marks = ("/etc/machine-config-daemon",)
    rank = 70
    uses_kubeadm = False
    lenient_kubelet = True
    supplies = WHOLE_CONFIGURATION
    orders_boot = True
    butane_variant = "openshift"
    regenerated = (
        Regenerated(
            _RENDERED,
            "by the Machine Config Operator, which degrades a node whose copy differs",
            "a MachineConfig, KubeletConfig or ContainerRuntimeConfig",
            editable=False,
        ),
    )

    def is_identity(self, path: str) -> bool:
        return path != _KUBELET_CONFIG


PREFETCH = Paths(stat=[*OpenShift.marks, "/etc/kubernetes/kubelet-ca.crt"])

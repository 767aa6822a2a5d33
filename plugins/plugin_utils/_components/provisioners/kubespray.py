"""Kubespray, which runs kubeadm over SSH and gives the kubelet files of its own."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.provisioner import Provisioner, Regenerated

_ENVIRONMENT = "/etc/kubernetes/kubelet.env"
_TEMPLATED = (
    *(_ENVIRONMENT, "/etc/kubernetes/kubelet-config.yaml", "/etc/containerd/config.toml"),
    *("/etc/systemd/system/docker.service.d/docker-options.conf", "/etc/crio/crio.conf"),
)
PREFETCH = Paths(stat=[_ENVIRONMENT, "/etc/kubernetes/ssl/ca.crt"])


class Kubespray(Provisioner):
    name, title = "kubespray", "Kubespray"
    marks = (_ENVIRONMENT,)
    rank = 10
    joins_at_boot = False
    pki = "/etc/kubernetes/ssl"
    regenerated = (Regenerated(_TEMPLATED, "on Kubespray's next run", "its inventory"),)

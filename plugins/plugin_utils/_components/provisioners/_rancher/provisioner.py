"""How either is recognised, and what it writes at every start."""

from __future__ import annotations

from typing import ClassVar

from .....module_utils._collect.paths import Paths
from .....module_utils._host.daemons import KUBERNETES_STAMP, Known
from ...base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated
from .containerd import RancherContainerd
from .kubelet import RancherKubelet

_DAEMON = Known(
    programs=("k3s", "rke2"),
    units=("k3s.service", "k3s-agent.service", "rke2-server.service", "rke2-agent.service"),
    packages=("rke2-common",),
    socket="/run/k3s/containerd/containerd.sock",
    stamps=(KUBERNETES_STAMP,),
    other_names=("k3s", "rke2"),
    answers_as="containerd",
    kubeconfigs=tuple(f"/var/lib/rancher/{name}/agent/kubelet.kubeconfig" for name in ("k3s", "rke2")),
)
_CREDENTIALS = (
    "/etc/rancher/node/password",
    "/var/lib/rancher/*/agent/client-kubelet.key",
    "/var/lib/rancher/*/server/token",
)
PREFETCH = Paths(
    read=[
        *("/etc/rancher/*/config.yaml", "/etc/rancher/*/config.yaml.d/*.yaml"),
        *("/var/lib/rancher/*/agent/etc/containerd/config*", "/var/lib/rancher/*/agent/etc/kubelet.conf.d/*.conf"),
    ],
)


class Rancher(Provisioner):
    rank = 90
    daemons: ClassVar = {"rancher": _DAEMON}
    kubelet_class, runtime_class = RancherKubelet, RancherContainerd
    kubelet_source = "`kubelet-arg` in /etc/rancher"
    credentials = _CREDENTIALS
    uses_kubeadm = False
    supplies = WHOLE_CONFIGURATION | {"programs"}
    orders_boot = True
    regenerated = (
        Regenerated(
            ("/var/lib/rancher/*/agent/etc/containerd/config.toml", "/var/lib/rancher/*/agent/etc/kubelet.conf.d/00-*"),
            "at every start",
            "config.toml.tmpl beside it, or `kubelet-arg` in /etc/rancher",
            editable=False,
        ),
    )

    def is_present(self) -> bool:
        """Beside a kubelet.service, only when the boot starts it."""
        machine = self.machine
        units = [unit for unit in _DAEMON.units if machine.units.exists(unit)]
        if not units or not units[0].startswith(self.name):
            return False
        return not machine.units.exists("kubelet.service") or any(map(machine.boot.starts, units))

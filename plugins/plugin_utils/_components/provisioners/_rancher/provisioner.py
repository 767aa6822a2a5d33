"""How either is recognised, and what it writes at every start."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from .....module_utils._collect.paths import Paths
from .....module_utils._host.daemons import KUBERNETES_STAMP, Known, distribution_stamp
from ...base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated
from ...base.runtime import Runtime
from ...base.steps import Fault
from ...docker.runtime import Docker
from .command import Command
from .containerd import RancherContainerd
from .kubelet import RancherKubelet
from .options import option_faults
from .registries import registries_path, registry_faults

_DAEMON = Known(
    programs=("k3s", "rke2"),
    units=("k3s.service", "k3s-agent.service", "rke2-server.service", "rke2-agent.service"),
    packages=("rke2-common",),
    socket="/run/k3s/containerd/containerd.sock",
    stamps=(distribution_stamp("(?:k3s|rke2r)"), KUBERNETES_STAMP),
    other_names=("k3s", "rke2"),
    answers_as="containerd",
    kubeconfigs=tuple(f"/var/lib/rancher/{name}/agent/kubelet.kubeconfig" for name in ("k3s", "rke2")),
)
_DATA, _CLOUD_SETUP = "/var/lib/rancher/*", "nm-cloud-setup.service"
PREFETCH = Paths(
    read=["/etc/rancher/*/config.y*ml", "/etc/rancher/*/registries.y*ml", f"{_DATA}/agent/etc/containerd/config*"],
    tree=["/etc/rancher/*/config.yaml.d", f"{_DATA}/agent/etc/kubelet.conf.d"],
    stat=[f"{_DATA}/agent/kubelet.kubeconfig", f"{_DATA}/agent/etc/cni/net.d/*", f"{_DATA}/data/current"],
    units=[_CLOUD_SETUP],
)


class Rancher(Provisioner):
    rank = 90
    daemons: ClassVar = {"rancher": _DAEMON}
    kubelet_class = RancherKubelet
    kubelet_source = "`kubelet-arg` in /etc/rancher"
    registry_source = "registries.yaml in /etc/rancher"
    credentials = ("/etc/rancher/node/password", f"{_DATA}/agent/client-kubelet.key", f"{_DATA}/server/token")
    renews_credentials = True
    uses_kubeadm = False
    supplies = WHOLE_CONFIGURATION | {"programs"}
    orders_boot = True

    def is_present(self) -> bool:
        units = [unit for unit in _DAEMON.units if unit.startswith(self.name)]
        return self.carries_the_kubelet(units) and self.command.product == self.name

    @cached_property
    def command(self) -> Command:
        return Command(self.machine)

    @property
    def pki(self) -> str:  # type: ignore[override]
        return f"{self.command.data_dir}/server/tls"

    @property
    def runtime_class(self) -> type[Runtime] | None:
        if self.command.is_on("docker"):
            return Docker
        return None if self.command.option("container-runtime-endpoint") else RancherContainerd

    @property
    def runs_control_plane(self) -> bool:
        return self.command.role == "server"

    def files_read_by(self, unit: str) -> list[str]:
        return [*RancherContainerd(self.machine).sources, registries_path(self.command)]

    def regenerates(self, path: str) -> Regenerated | None:
        etc, when = self.files.resolve(f"{self.command.data_dir}/agent/etc"), "at every start"
        table = (
            Regenerated((f"{etc}/containerd/config.toml",), when, "the template beside it", editable=False),
            Regenerated((f"{etc}/kubelet.conf.d/00-*-defaults.conf",), when, self.kubelet_source, editable=False),
            Regenerated(
                ("/etc/rancher/*/config.yaml.d/50-rancher.yaml",), "by Rancher's agent", "the cluster in Rancher"
            ),
        )
        return next((each for each in table if each.covers(self.files.resolve(path))), None)

    def faults(self) -> Iterator[Fault]:
        command = self.command
        if command.unit.state != "loaded":
            return
        yield from option_faults(command)
        if self.runtime_class is RancherContainerd:
            yield from registry_faults(command)
            yield from RancherContainerd(self.machine).template_faults()
        for hook in command.service.hooks:
            if _CLOUD_SETUP in hook.directive.value and self.machine.boot.starts(_CLOUD_SETUP):
                message = f"{command.unit.name} refuses to start while {_CLOUD_SETUP} is enabled."
                remedy = f"Run `systemctl disable {_CLOUD_SETUP} nm-cloud-setup.timer`, then reboot."
                yield Fault("missing_prerequisite", message, hook.directive.origin, _CLOUD_SETUP, remedy)

"""Azure Kubernetes Service. Its image is finished by the scripts of Azure/AgentBaker, once, at the first boot."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated
from ..base.steps import Fault

_SCRIPTS = "/opt/azure/containers"
_RESULT, _LOG = "/var/log/azure/aks/provision.json", "/var/log/azure/cluster-provision.log"
_KUBECONFIG = "/var/lib/kubelet/kubeconfig"
_GENERATED = (
    *("/etc/default/kubelet", "/etc/default/kubeletconfig.json", "/etc/containerd/config.toml"),
    *("/etc/systemd/system/kubelet.service.d/10-*.conf", "/etc/sysctl.d/999-sysctl-aks.conf"),
)


class Aks(Provisioner):
    name, title = "aks", "AKS"
    marks = tuple(f"{_SCRIPTS}/{name}" for name in ("provision.sh", "provision_source.sh", "provision.complete"))
    uses_kubeadm = False
    spare_handlers = ("untrusted", "katacli")
    supplies = WHOLE_CONFIGURATION | {"programs"}
    configured_mark = f"{_SCRIPTS}/provision.complete"  # written after a failure too
    orders_boot = replaces_kubelet_unit = True
    regenerated = (
        Regenerated(
            _GENERATED,
            "by AKS at the first boot of each new or reimaged node",
            "the node pool's custom node configuration",
        ),
    )

    def faults(self) -> Iterator[Fault]:
        """The result also holds a trace of the scripts, with their secrets, so only the code is shown."""
        code = re.search(r'"ExitCode": *"([1-9][0-9]{0,2})"', self.files.read_text(_RESULT) or "")
        if code and not self.files.exists(_KUBECONFIG):
            message = f"The scripts of AKS ended with code {code[1]}, and the node has not joined."
            yield Fault("failed", message, Origin(_RESULT), remedy=f"Run `tail {_LOG}`, and correct the cause.")


PREFETCH = Paths(read=[_RESULT], stat=[*Aks.marks, _KUBECONFIG])

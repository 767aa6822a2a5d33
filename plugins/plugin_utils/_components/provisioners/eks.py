"""Amazon EKS: the image for Amazon Linux 2023 with nodeadm, the older one with bootstrap.sh, and eksctl on top."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated
from ..base.steps import Call, Fault, Step, UserDataPart
from ._eks import bootstrap_script, node_config

_NODEADM_UNIT, _NODEADM_FILES = "nodeadm-config.service", "/etc/eks/nodeadm.d"
_SUFFIXES = (".yaml", ".yml", ".json")
PREFETCH = Paths(
    read=[bootstrap_script.CONTAINERD_SOURCE, bootstrap_script.UNIT_SOURCE, bootstrap_script.KUBELET],
    stat=[bootstrap_script.PATH, bootstrap_script.ARGUMENTS_DROP_IN, node_config.ENVIRONMENT, "/etc/eksctl"],
    tree=[_NODEADM_FILES, f"{node_config.KUBELET}.d"],
    programs=["nodeadm"],
)


class Nodeadm(Provisioner):
    name, title = "eks-al2023", "nodeadm"
    rank = 80  # Its images keep a bootstrap.sh that only prints an error.
    uses_kubeadm = False
    supplies = WHOLE_CONFIGURATION | {"start"}
    orders_boot = True
    configured_mark = node_config.ENVIRONMENT
    regenerated = (
        Regenerated(
            (node_config.CONTAINERD, f"{node_config.KUBELET}*", node_config.ENVIRONMENT),
            "by nodeadm at every boot",
            "the NodeConfig in the user data",
            editable=False,
        ),
    )

    def is_present(self) -> bool:
        """A hybrid node has nodeadm too, but no unit that runs it at boot."""
        return self.machine.units.exists(_NODEADM_UNIT)

    def reads(self, part: UserDataPart) -> bool:
        """Without MIME parts, the whole user data is taken for one."""
        return part.kind == node_config.MEDIA_TYPE or (part.kind == "text/plain" and part.is_whole)

    def read_user_data(self, parts: Sequence[UserDataPart]) -> Iterator[Step]:
        texts = [(part.name, part.text) for part in parts if self.reads(part)]
        names = sorted(name for name in self.files.listdir(_NODEADM_FILES) if name.lower().endswith(_SUFFIXES))
        paths = filter(self.files.is_file, (f"{_NODEADM_FILES}/{name}" for name in names))
        texts += [(path, self.files.read_text(path) or "") for path in paths]
        parsed = [node_config.parse(*each) for each in texts]
        yield from (fault for _, faults in parsed for fault in faults)
        configs = [config for config, _ in parsed if config]
        # A script may run nodeadm itself, or write a file for it.
        has_more = any("nodeadm" in part.text for part in parts if not self.reads(part))
        if not texts and not has_more:
            message = "The user data has no NodeConfig, so nodeadm starts no kubelet."
            remedy = f"Add a part with `Content-Type: {node_config.MEDIA_TYPE}` that holds the cluster's NodeConfig."
            yield Fault("bad_user_data", message, Origin(parts[0].name), "NodeConfig", remedy)
        elif configs and len(configs) == len(texts):
            yield from () if has_more else node_config.cluster_faults(configs)
            yield from node_config.kubelet_files(configs)
            yield node_config.containerd_file(self.machine, configs)

    def run(self, call: Call) -> Iterator[Step]:
        if call.program == bootstrap_script.PATH:
            message = f"The user data calls {call.program}, which only fails on an image with nodeadm."
            yield Fault("bad_user_data", message, call.origin, "bootstrap.sh", "Replace the call with a NodeConfig.")


class BootstrapScript(Provisioner):
    name, title = "eks-al2", bootstrap_script.PATH
    marks = (bootstrap_script.PATH,)
    uses_kubeadm = False
    copied_from: ClassVar = {bootstrap_script.CONTAINERD: bootstrap_script.CONTAINERD_SOURCE}
    supplies = WHOLE_CONFIGURATION
    orders_boot = replaces_kubelet_unit = ships_kubeconfig = True
    configured_mark = bootstrap_script.ARGUMENTS_DROP_IN
    linked_sockets = ("dockershim.sock",)

    def reads(self, part: UserDataPart) -> bool:
        return part.kind == node_config.MEDIA_TYPE or "kind: NodeConfig" in part.text[:300]

    def read_user_data(self, parts: Sequence[UserDataPart]) -> Iterator[Step]:
        calls_it = any(bootstrap_script.PATH in part.text for part in parts)
        for part in filter(self.reads, parts):
            message = f"This image has no nodeadm, so nothing reads the NodeConfig in {part.name}."
            remedy = f"Call {bootstrap_script.PATH} from a script, or use an image with Amazon Linux 2023."
            yield Fault("ignored_setting" if calls_it else "bad_user_data", message, Origin(part.name), "", remedy)

    def run(self, call: Call) -> Iterator[Step]:
        if call.program == bootstrap_script.PATH:
            yield from bootstrap_script.run(self.machine, call.files, call.arguments, call.origin, call.unknown_word)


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

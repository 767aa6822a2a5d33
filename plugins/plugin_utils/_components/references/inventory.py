"""The programs that a node's daemons call, for a baseline."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._core.origin import Origin, Setting
from ..base.references import follow, helper_version
from ..cni.model import STANDARD_PLUGINS
from ..cni.networks import Plugin
from ..node import Node
from . import kubelet
from .every import runtime_files

PRESENT = "present"


def called_programs(node: Node) -> Iterator[tuple[str, Setting]]:
    """Each that can be run, with its version. An add-on's plugins are left out, since the cluster supplies them."""
    named = [*runtime_files(node), *kubelet.credential_providers(node), *kubelet.kubeadm(node)]
    if network := node.pod_network:
        named += [network.reference(Plugin(name, Origin())) for name in sorted(STANDARD_PLUGINS)]
    for target in (follow(node, each) for each in named if each.kind == "program"):
        if target.path and target.is_usable:
            name = target.path.rpartition("/")[2]
            version = helper_version(node, target.path)
            yield name, Setting(str(version or PRESENT), Origin(target.path))

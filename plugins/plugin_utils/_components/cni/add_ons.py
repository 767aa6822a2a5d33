"""Network add-ons, by the marks that they leave on a node."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass

from ....module_utils._collect.paths import Paths
from ....module_utils._fs.files import Files
from .networks import Network

POD_LOGS = "/var/log/pods"
# libcni keeps each pod's result here, and host-local its addresses.
_STATE = ("/var/lib/cni/results", "/var/lib/cni/networks")
_RESULTS, _FLANNEL_STATE = f"{_STATE[0]}/*", "/var/lib/cni/flannel/*"
# A pattern that matches nothing fetches the names in a folder, and no more.
PREFETCH = Paths(stat=(f"{POD_LOGS}/[.]", f"{_STATE[1]}/[.]", _RESULTS, _FLANNEL_STATE))


@dataclass(frozen=True)
class AddOn:
    name: str
    # In its file's name, or as the type of its first plugin.
    marks: tuple[str, ...]
    # How the names of its DaemonSet's pods start.
    pods: tuple[str, ...]
    # Whether it is meant to sort first and hand pods on to another add-on.
    delegates: bool = False


ADD_ONS = (
    AddOn("Multus", ("multus",), ("kube-multus", "multus"), delegates=True),
    AddOn("Canal", ("canal",), ("canal-", "rke2-canal-")),
    AddOn("Calico", ("calico",), ("calico-node-", "canal-")),
    AddOn("Cilium", ("cilium",), ("cilium-", "anetd-")),
    AddOn("Flannel", ("flannel",), ("kube-flannel",)),
    AddOn("Weave Net", ("weave",), ("weave-net-",)),
    AddOn("Antrea", ("antrea",), ("antrea-agent-",)),
    AddOn("kube-router", ("kuberouter", "kube-router"), ("kube-router-",)),
    AddOn("Kube-OVN", ("kube-ovn",), ("kube-ovn-cni-",)),
    AddOn("OVN-Kubernetes", ("ovn-k8s", "ovn-kubernetes"), ("ovnkube-node-",)),
    AddOn("kindnet", ("kindnet",), ("kindnet-",)),
    AddOn("the Amazon VPC plugin", ("aws-cni", "10-aws"), ("aws-node-",)),
)


def add_on_of(network: Network) -> AddOn | None:
    words = " ".join((posixpath.basename(network.path), *(plugin.type for plugin in network.plugins[:1])))
    return next((each for each in ADD_ONS if any(mark in words for mark in each.marks)), None)


def add_ons_with_pods(files: Files) -> set[AddOn]:
    """The kubelet names a pod's log folder NAMESPACE_NAME_UID, and removes it with the pod."""
    pods = [name.partition("_")[2] for name in files.listdir(POD_LOGS)]
    return {each for each in ADD_ONS if any(pod.startswith(each.pods) for pod in pods)}


def emptied_state(files: Files, newest_spec: tuple[int, ...]) -> list[str]:
    """Files that are read back to tear a sandbox down. The libcni of CNI 1.1 gets past an empty result."""
    patterns = (_FLANNEL_STATE, *([_RESULTS] if newest_spec < (1, 1) else ()))
    paths = (path for pattern in patterns for path in files.glob(pattern))
    return [path for path in paths if (entry := files.stat(path)) and entry.kind == "file" and not entry.size]


def had_pod_network(files: Files) -> bool:
    return any(files.listdir(folder) for folder in _STATE)

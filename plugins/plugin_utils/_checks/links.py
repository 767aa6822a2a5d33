"""The links between a boot and a running pod, and which of them a finding is about."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ...module_utils._core.findings import Finding, Unknown
from ...module_utils._host.daemons import DAEMONS
from .._components.base.provisioner import known_daemons

LINKS = ("boot", "runtime", "storage", "images", "pod_network", "kubelet", "identity", "cluster", "control_plane")
State = Literal["proved", "predicted", "failed", "later", "unknown"]

# For rules that give no link. A family that is named like a link needs no row.
_LINK_OF_FAMILY = {
    **{name: "runtime" if name in DAEMONS and each.socket else "kubelet" for name, each in known_daemons().items()},
    "cgroup": "runtime",
    "cni": "pod_network",
    "registry": "images",
    "dns": "cluster",
    "kubeadm": "cluster",
}


class Link(NamedTuple):
    """What is known of one link. A check's file lists the functions that yield these in `EVIDENCE`."""

    link: str
    state: State
    evidence: str
    # For `failed`: the id of the finding, under another link, that breaks this one too.
    finding: str = ""


def _by_name(name: str) -> str:
    family, _, rest = name.partition(".")
    return next((each for each in (family, rest) if each in LINKS), _LINK_OF_FAMILY.get(family, "boot"))


def link_of(result: Finding | Unknown) -> str:
    return result.link or _by_name(result.id if isinstance(result, Finding) else result.check)

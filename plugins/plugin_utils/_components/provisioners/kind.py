"""kind, whose nodes are containers. It runs kubeadm in them from outside, and the kernel is their host's."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.provisioner import AFTER_JOINING, Provisioner
from .kubeadm import Kubeadm


class Kind(Provisioner):
    name = title = "kind"
    marks = ("/kind/version",)
    joins_at_boot = False
    shares_kubelet_config = True
    regenerated = Kubeadm.regenerated
    supplies = AFTER_JOINING | {"kernel"}

    def is_identity(self, path: str) -> bool:
        """Its entrypoint makes a new machine id at every start."""
        return not path.endswith("/machine-id")


PREFETCH = Paths(stat=Kind.marks)

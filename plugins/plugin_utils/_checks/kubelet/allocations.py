"""The kubelet's records of its pods' resources, which it reads back as it starts."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator

from ....module_utils._collect.named import OUTLINES
from ....module_utils._collect.paths import Paths
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._fs.summary import OUTLINE
from ..._components.node import Node

DAMAGED = Rule(
    "kubelet.damaged_checkpoint",
    "error",
    "The kubelet's record of its pods' resources is empty or is not JSON, as after a power cut, so it does not start.",
    "Drain the node, stop the kubelet, delete the file and start the kubelet again.",
    "drain",
)
# pkg/kubelet/allocation, which took over from the status manager in 1.33.
_ALWAYS_READ = ("allocated_pods_state", "actuated_pods_state")
_READ_WITH_GATE = {"pod_status_manager_state": "InPlacePodVerticalScaling"}
PREFETCH = Paths(named=[(OUTLINES, f"/var/lib/kubelet/{name}") for name in (*_ALWAYS_READ, *_READ_WITH_GATE)])


def _is_read(node: Node, name: str) -> bool:
    if name in _ALWAYS_READ:
        return True
    gate = node.kubelet.setting("featureGates", _READ_WITH_GATE[name])
    return bool(gate and gate.value is True and node.kubelet.require_version() < (1, 33))


def allocations(node: Node) -> Iterator[Finding]:
    if node.kubelet.unit.state != "loaded" or not node.kubelet.joined:
        return
    for name in (*_ALWAYS_READ, *_READ_WITH_GATE):
        path = posixpath.join(node.kubelet.root_dir, name)
        text = node.files.summary(OUTLINE, path)
        try:
            json.loads("{}" if text is None else text)
        except (ValueError, RecursionError):
            if _is_read(node, name):
                yield DAMAGED.found(
                    f"The kubelet cannot read {path} back: it is {'not JSON' if text else 'empty'}.", Origin(path)
                )


CHECKS = (allocations,)

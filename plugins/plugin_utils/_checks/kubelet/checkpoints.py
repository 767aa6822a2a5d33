"""Records of an earlier policy, which keep the kubelet from starting."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from functools import partial

from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ..._components.kubelet.checkpoints import stale_checkpoints
from ..._components.node import Node

STALE_CHECKPOINT = Rule(
    "kubelet.stale_checkpoint",
    "error",
    "The kubelet's record of its CPU or memory policy is damaged or is of another policy, so it does not start.",
    "Drain the node, stop the kubelet, delete the file and start the kubelet. The `remediate` playbook does all this "
    "if you add `-e nodeready_allow_disruption=drain`.",
    "drain",
)


def _remove(path: str, files: Snapshot) -> None:
    files.remove(path)


def checkpoints(node: Node) -> Iterator[Finding]:
    kubelet = node.kubelet
    if kubelet.unit.state != "loaded" or kubelet.pending or node.later("kubelet"):
        return
    for each in stale_checkpoints(kubelet):
        # An edit that changes the policy has a drain of its own, which deletes the file.
        if each.path not in (old.path for old in stale_checkpoints(node.on(Snapshot(node.files.base)).kubelet)):
            continue
        record = f"records the policy {each.recorded}" if each.recorded else "is damaged"
        commands = (
            f"systemctl stop {kubelet.unit.name}; rm {shlex.quote(each.path)}; systemctl start {kubelet.unit.name}"
        )
        yield STALE_CHECKPOINT.found(
            f"{each.key} is {each.policy.explain()}, and {each.path} {record}.",
            each.policy.origin if each.recorded and each.policy.origin.path else Origin(each.path),
            remedy=f"Drain the node, then run `{commands}`.",
            subject=each.path,
            fix=partial(_remove, each.path),
            restarts=(kubelet.unit.name,),
        )


CHECKS = (checkpoints,)

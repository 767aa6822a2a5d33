"""Why a first boot failed, from the user data that cloud-init kept.

The disk already shows what that user data did, so only its own faults are reported.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ...module_utils._collect.first_boot import STATUS
from ...module_utils._collect.probes import BOOTSTRAP, KEPT_USER_DATA
from ...module_utils._core.findings import Finding, Rule, Unknown
from ...module_utils._core.origin import Origin
from .._components.node import Node
from .._user_data import parts
from .._user_data.first_boot import FirstBoot
from .user_data import BROKEN_USER_DATA, KUBEADM_REFUSES, WRITE_FILES_STOPS, deadlocks, own_faults

FAMILY = "boot"
USER_DATA_FAILED = Rule(
    "boot.user_data_failed",
    "warning",
    "The node has not joined, and cloud-init says that a part of its user data failed.",
    "Read the cause in /var/log/cloud-init-output.log and /var/log/cloud-init.log, and correct the user data.",
)
RECENT_DAYS = 7
_DAY = 24 * 3600
_RUN_USER_DATA = re.compile(r"bootcmd|runcmd|write.files.*|scripts.user|package.*")


def kept_user_data(node: Node) -> Iterator[Finding | Unknown]:
    if not node.cloud_init.installed or (kept := node.fact(KEPT_USER_DATA)) is None:
        return
    if kept["finished"] and node.kubelet.joined:
        return
    data = kept["data"].encode("latin-1")
    if parts.is_ignition(data):
        return
    boot = FirstBoot(node, data, kept["path"], has_run=True)
    if not kept["finished"]:
        yield from deadlocks(boot)
    if node.kubelet.joined:
        return
    days = int((node.now - kept["ran"]) // _DAY) if kept["ran"] else 0
    for finding in own_faults(boot):
        # Since then the node may have joined, been upgraded and been reset.
        if days > RECENT_DAYS:
            yield replace(finding, severity="info", message=f"{finding.message} This user data ran {days} days ago.")
            continue
        # User data that has nothing to do with Kubernetes is not why the node has not joined.
        matters = finding.family == "provisioner" or boot.mentions(rf"kube|\b{node.provisioner.name}")
        yield finding if matters else replace(finding, severity="warning")
    failed = sorted({name.replace("-", "_") for name in kept["failed"] if _RUN_USER_DATA.fullmatch(name)})
    if failed and not node.known_fact(BOOTSTRAP):
        causes = (WRITE_FILES_STOPS.id, BROKEN_USER_DATA.id, KUBEADM_REFUSES.id, "link:runtime", "link:kubelet")
        message = f"cloud-init says that {' and '.join(failed)} failed in the last boot."
        yield USER_DATA_FAILED.found(message, Origin(STATUS), caused_by=causes)


# No edit changes what has happened.
RUNNING_CHECKS = (kept_user_data,)

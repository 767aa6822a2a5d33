"""What makes a machine one node: what must be absent from an image."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ....module_utils._collect.paths import Paths
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.provisioner import every_provisioner
from ..._components.node import Node

BAKED_MACHINE_ID = Rule(
    "host.baked_machine_id",
    "warning",
    "The image has a machine id, so all its clones share it, and with it often their DHCP address. "
    "It is only advice while the machine that becomes the image still runs.",
    "Empty the file as the build's last step. On a mounted disk, you can run `node_repair` with `only: "
    "[host.baked_machine_id]`.",
    link="identity",
)
BAKED_CREDENTIALS = Rule(
    "host.baked_credentials",
    "error",
    "The image holds a node's or a cluster's credentials, so all its clones share them and `kubeadm join` may fail.",
    "Delete the file and revoke what it holds. There is no automatic repair, because its backup would keep a copy.",
    link="identity",
)
BAKED_HOST_KEYS = Rule(
    "host.baked_ssh_host_keys",
    "warning",
    "The image holds SSH host keys. Anyone who has the image can pretend to be any clone that keeps them. On a build "
    "machine that has not been cleaned up yet, it is only advice.",
    "Run `rm /etc/ssh/ssh_host_*` as the build's last step.",
    link="identity",
)
HOST_KEYS = "/etc/ssh/ssh_host_*_key"
MACHINE_IDS = ("/etc/machine-id", "/var/lib/dbus/machine-id")
CREDENTIALS = """
/etc/kubernetes/kubelet.conf /etc/kubernetes/bootstrap-kubelet.conf /etc/kubernetes/*admin.conf
/etc/kubernetes/pki/*.key /var/lib/kubelet/pki/kubelet-client-current.pem /var/lib/kubelet/pki/kubelet.key
""".split()
CREDENTIALS += dict.fromkeys(pattern for each in every_provisioner() for pattern in each.credentials)
PREFETCH = Paths(read=MACHINE_IDS, stat=[*CREDENTIALS, HOST_KEYS])


def _empty(path: str, files: Snapshot) -> None:
    files.write(path, "")


def baked_identity(node: Node) -> Iterator[Finding]:
    if node.options.purpose != "image":
        return
    files = node.files
    # systemd takes D-Bus's id when its own file is empty.
    for path in dict.fromkeys(files.resolve(path) for path in MACHINE_IDS):
        if (files.read_text(path) or "").strip() not in ("", "uninitialized") and node.provisioner.is_identity(path):
            message = f"{path} holds a machine id, which every clone would share."
            severity, fix = ("info", None) if node.booted else ("warning", partial(_empty, path))
            yield BAKED_MACHINE_ID.found(message, Origin(path), severity=severity, fix=fix, on_request=True)
    for path in (path for pattern in CREDENTIALS for path in files.glob(pattern)):
        entry = files.stat(path)
        if entry and entry.size and node.provisioner.is_identity(path):
            yield BAKED_CREDENTIALS.found(f"{path} holds credentials, which every clone would share.", Origin(path))


def leftover_severity(node: Node) -> str:
    """A builder that still runs and still has its machine id has yet to clean up."""
    has_id = (node.files.read_text(MACHINE_IDS[0]) or "").strip() not in ("", "uninitialized")
    return "info" if node.booted and has_id else "warning"


def baked_host_keys(node: Node) -> Iterator[Finding]:
    if node.options.purpose != "image":
        return
    if keys := [path for path in node.files.glob(HOST_KEYS) if (entry := node.files.stat(path)) and entry.size]:
        message = f"The image holds SSH host keys: {', '.join(keys)}."
        yield BAKED_HOST_KEYS.found(message, Origin(keys[0]), severity=leftover_severity(node))


CHECKS = (baked_identity, baked_host_keys)

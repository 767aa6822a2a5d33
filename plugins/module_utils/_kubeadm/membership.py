"""Whether a node is fresh, has joined, or was left halfway."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass
from typing import Callable

from .._fs.files import Files
from .record import KUBELET_CONF, RUNNING, STATUS_PATH, SUCCEEDED, Status, kubelet_conf_stamp
from .signatures import CONTROL_PLANE_PODS, HARMLESS_PHASES

FRESH, HALF_JOINED, JOINED = "fresh", "half_joined", "joined"
MANIFESTS = tuple(f"/etc/kubernetes/manifests/{pod}.yaml" for pod in CONTROL_PLANE_PODS if pod != "etcd")
_BOOTSTRAP_CONF = "/etc/kubernetes/bootstrap-kubelet.conf"
_ETCD_DATA = "/var/lib/etcd/member"
_POD_LOGS = "/var/log/pods"
# NAMESPACE_NAME_UID. The API gives a UUID, and a static pod has a hash without dashes.
_POD_FROM_API = re.compile(r"(?!kube-system_coredns-)[^_]+_[^_]+_[0-9a-f]{8}(?:-[0-9a-f]+){4}")


@dataclass(frozen=True)
class Membership:
    state: str
    reason: str = ""
    server: str | None = None
    # Set when the node may hold a cluster's only data, and no record shows that its bootstrap failed.
    protected: bool = False


def failure_stands(status: Status | None, files: Files) -> bool:
    """Whether the recorded failure is still the last word on this node."""
    if status is None or status.state == SUCCEEDED:
        return False
    stamp = kubelet_conf_stamp(files)
    if not stamp:
        return True
    if status.phase in HARMLESS_PHASES:
        return False  # That run wrote nothing, so kubelet.conf is another's.
    if status.command == "init" and _was_put_to_use(files):
        return False
    if status.kubelet_conf:
        return stamp == status.kubelet_conf
    # The kubelet has finished by itself. That makes a worker, but a control plane still lacks its etcd member.
    manifest, written = files.stat(MANIFESTS[0]), files.stat(STATUS_PATH)
    return bool(manifest and written and manifest.mtime <= written.mtime)


def _was_put_to_use(files: Files) -> bool:
    """Whether a pod has come from the API since the record. After a failed init, only someone's own work brings one.

    CoreDNS does not count, because init installs it before its last step, kube-proxy.
    """
    written = files.stat(STATUS_PATH)
    pods = [name for name in files.listdir(_POD_LOGS) if _POD_FROM_API.fullmatch(name)]
    entries = (files.stat(f"{_POD_LOGS}/{name}") for name in pods)
    return any(entry and written and entry.mtime > written.mtime for entry in entries)


def _is_certain(status: Status, files: Files) -> bool:
    """Whether kubeadm was seen to fail, and nothing has happened to kubelet.conf since but its removal."""
    return status.state != RUNNING and kubelet_conf_stamp(files) in (0, status.kubelet_conf)


def assess(files: Files, status: Status | None, init_finished: Callable[[str], bool]) -> Membership:
    """`init_finished` asks an API server. It is called only where the files cannot tell."""
    text = files.read_text(KUBELET_CONF)
    server = _value(text or "", "server")
    recorded = status is not None and failure_stands(status, files) and status.phase not in HARMLESS_PHASES
    is_control_plane = files.exists(MANIFESTS[0])

    def half_joined(reason: str) -> Membership:
        failed = status is not None and recorded and _is_certain(status, files)
        return Membership(HALF_JOINED, reason, server, protected=files.exists(_ETCD_DATA) and not failed)

    if text is None:
        left = [path for path in (_BOOTSTRAP_CONF, *MANIFESTS) if files.exists(path)]
        return half_joined(f"{left[0]} exists, but {KUBELET_CONF} does not") if left else Membership(FRESH)
    if status is not None and recorded:
        return half_joined(f"kubeadm {status.command} stopped in phase {status.phase}")
    certificate = _value(text, "client-certificate")
    # The kubelet writes kubelet.conf before it has asked for the certificate that the file names.
    if certificate and not files.exists(posixpath.join(posixpath.dirname(KUBELET_CONF), certificate)):
        return half_joined(f"the kubelet has no client certificate at {certificate}")
    if not server:
        return half_joined(f"{KUBELET_CONF} names no API server")
    # init embeds a certificate at first, and points to the kubelet's own in one of its last phases.
    succeeded = status is not None and status.state == SUCCEEDED and status.kubelet_conf == kubelet_conf_stamp(files)
    if is_control_plane and not certificate and not succeeded and not init_finished(server):
        return half_joined(f"{KUBELET_CONF} is as kubeadm init first writes it, and {server} serves no cluster-info")
    return Membership(JOINED, server=server)


def from_files(files: Files) -> Membership:
    """Without the record, and without asking an API server."""
    return assess(files, None, lambda _server: True)


def _value(kubeconfig: str, key: str) -> str | None:
    match = re.search(rf"""(?:^|[\s{{,])"?{key}"?: *["']?([^\s"',}}]+)""", kubeconfig)
    return match[1] if match else None

"""Words that many programs use for one kind of fault. They add a remedy and a link; no finding depends on them."""

from __future__ import annotations

import re
import shlex
from contextlib import suppress
from typing import NamedTuple

from ....module_utils._core.errors import NodereadyError
from ....module_utils._core.origin import Origin
from ..._components.node import Node


class Signature(NamedTuple):
    pattern: str
    link: str
    remedy: str = ""


_DATABASE = "io.containerd.metadata.v1.bolt/meta.db"
_SIGNATURES = (
    Signature(
        r"no space left on device|disk quota exceeded",
        "storage",
        "Find the full file system with `df -h` and `df -i`, and free space or inodes on it. If none is full, raise "
        "`fs.inotify.max_user_watches`.",
    ),
    Signature(
        r"read-only file system|input/output error",
        "storage",
        "Read `dmesg` for a disk error, and check the mount with `findmnt --options ro`.",
    ),
    Signature(r"mkdir \S+ not a directory", "storage"),
    Signature(r"too many open files", "boot", "Raise the unit's `LimitNOFILE`, or `fs.inotify.max_user_instances`."),
    Signature(
        r"pthread_create failed|failed to create new OS thread|fork/exec \S+ resource temporarily unavailable",
        "boot",
        "No more processes can start. Raise the unit's `TasksMax` or `LimitNPROC`, or `kernel.pid_max`.",
    ),
    Signature(
        r"database space exceeded",
        "cluster",
        "etcd is full. Run `etcdctl compact`, `etcdctl defrag` and `etcdctl alarm disarm` against it.",
    ),
    Signature(
        r"already has an IP address different",
        "pod_network",
        "The bridge is left from an earlier pod network. Drain the node, and remove it with `ip link delete`.",
    ),
    Signature(
        r"no IP addresses available in range",
        "pod_network",
        "Drain the node, then delete the leaked addresses under /var/lib/cni/networks, or give it a larger range.",
    ),
    Signature(r"address already in use", "boot", "Find the program that holds the port with `ss -ltnp`, and stop it."),
    Signature(
        r"invalid database|\bbbolt\b|invalid freelist|page \d+ already freed",
        "runtime",
        "Drain the node and stop the kubelet. Move {root} aside, then start containerd and the kubelet. Every image "
        "is pulled again.",
    ),
    Signature(r"sandbox image", "images", "Set a sandbox image that this node can pull, or load this one onto it."),
    Signature(r"[Ff]ailed to pull|ErrImagePull", "images"),
    Signature(r"setup network|set up sandbox container.*network|create pod network sandbox|\bcni\b", "pod_network"),
    Signature(r"kubeconfig|client config|certificate|\bx509\b|\.pem\b", "identity"),
    Signature(r"\bCRI\b|container runtime|[Dd]ocker daemon|\.sock\b|\bOCI runtime|\bshim\b|snapshotter", "runtime"),
)


def signature_of(words: str | None) -> Signature | None:
    return next((each for each in _SIGNATURES if re.search(each.pattern, words or "")), None)


def remedy_for(node: Node, words: str | None, origin: Origin | None, otherwise: str, then: str = "") -> str:
    """`then` is what follows any correction, such as a restart."""
    known = signature_of(words)
    if known and known.remedy:
        return known.remedy.replace("{root}", shlex.quote(_runtime_root(node)))
    if origin and origin.line:
        return f"Correct line {origin.line} of {origin.path}{f', then {then}' if then else ''}."
    return f"Look at {origin.path} first. {otherwise}" if origin and origin.path else otherwise


def file_for(node: Node, words: str | None) -> Origin | None:
    """For an error that does not name the file which it is about."""
    known = signature_of(words)
    return Origin(f"{_runtime_root(node)}/{_DATABASE}") if known and "{root}" in known.remedy else None


def _runtime_root(node: Node) -> str:
    with suppress(NodereadyError):
        return node.runtime.store.get("root", "/var/lib/containerd")
    return "/var/lib/containerd"


def said(who: str, words: str | None) -> str:
    """To follow a sentence."""
    return f" {who} said: {words}" if words else ""

"""The link storage: each daemon's folders are on a file system that is writable and has room."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import suppress

from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import NodereadyError
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin
from ....module_utils._live.host import Mount
from ..._components.live.observed import observed
from ..._components.node import Node
from ..links import Link

FULL = Rule(
    "storage.full",
    "error",
    "The file system under a folder of the kubelet or the runtime has no space or no inodes left.",
    "Delete files on it, or make it larger.",
)
READ_ONLY = Rule(
    "storage.read_only",
    "error",
    "A folder of the kubelet or the runtime is on a read-only mount.",
    "Read `dmesg` for a disk error. If there is none, mount it writable again.",
    "restart",
)
_POD_LOGS = "/var/log/pods"
_USUAL = "/var/lib/kubelet /var/lib/containerd /run/containerd /var/lib/docker /var/lib/containers/storage"
PREFETCH = Paths(stat=(*_USUAL.split(), "/run/containers/storage", _POD_LOGS))
_MEBIBYTE = 1024 * 1024
# Writes fail a little before the count reaches nought. Long before that, the kubelet reports DiskPressure.
_LEAST_BYTES, _LEAST_INODES = 16 * _MEBIBYTE, 200


def _folders(node: Node) -> dict[str, str]:
    """Each with its owner."""
    found = {}
    with suppress(NodereadyError):
        found.update({value: node.runtime.name for value in node.runtime.store.values() if value.startswith("/")})
    with suppress(NodereadyError):
        found.update(dict.fromkeys((node.kubelet.root_dir, _POD_LOGS), "The kubelet"))
    return found


def _is_used_up(free: int, total: int, least: int) -> bool:
    return total > 0 and free <= min(least, total // 100)


def _fault(mount: Mount, folder: str, owner: str) -> Finding | None:
    start, point = f"{owner} cannot write in {folder}: {mount.point}", shlex.quote(mount.point)
    if mount.read_only:
        remedy = f"Read `dmesg` for a disk error. If there is none, run `mount -o remount,rw {point}`."
        return READ_ONLY.found(f"{start} is a read-only file system.", Origin(folder), remedy=remedy)
    if _is_used_up(mount.free, mount.size, _LEAST_BYTES):
        lack, option = f"space left, of {mount.size // _MEBIBYTE} MiB", "-h"
    elif _is_used_up(mount.free_inodes, mount.inodes, _LEAST_INODES):
        lack, option = f"inodes left, of {mount.inodes}", "--inodes"
    else:
        return None
    remedy = f"See what fills it with `du -x -d2 {option} {point} | sort -h | tail`. Delete files, or make it larger."
    return FULL.found(f"{start} has no {lack}.", Origin(folder), remedy=remedy)


def storage(node: Node) -> Iterator[Finding | Unknown | Link]:
    seen = observed(node)
    if seen is None:
        return
    mounts, used = [Mount(*each) for each in seen.evidence.get("mounts", ())], dict[str, Mount]()
    for folder, owner in _folders(node).items():
        real = f"{node.files.resolve(folder)}/"
        above = (each for each in mounts if real.startswith(each.point.rstrip("/") + "/"))
        mount = max(above, key=lambda each: len(each.point), default=None)
        if mount is None:
            yield Unknown("storage.mounts", f"the file system under {folder} did not answer in time")
        elif mount.point not in used:
            used[mount.point] = mount
            yield from filter(None, [_fault(mount, folder, owner)])
    if used:
        room = (
            f"{point} ({each.free * 100 // each.size}% free)" if each.size else point for point, each in used.items()
        )
        yield Link("storage", "proved", f"Writable, with space and inodes left: {', '.join(room)}.")


RUNNING_CHECKS = EVIDENCE = (storage,)

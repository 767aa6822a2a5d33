"""Bringing the runtime and the kubelet to one cgroup driver."""

from __future__ import annotations

from ...module_utils._fs.snapshot import Snapshot
from .kubelet.edits import set_setting
from .node import Node


def align_drivers(node: Node, files: Snapshot, driver: str, *, pin: bool = False) -> None:
    """With `pin`, an image's kubelet is fixed to the driver even when kubeadm's default would agree,
    since the cluster that it joins may say otherwise."""
    node.on(files).runtime.set_driver(files, driver)
    node = node.on(files)
    kubelet = node.kubelet
    if not kubelet.installed:
        return
    follows_runtime = kubelet.asks_runtime and node.runtime.reported_driver is not None
    unpinned = pin and not kubelet.embedded and kubelet.pending and kubelet.own_driver is None and not follows_runtime
    if unpinned or node.kubelet_driver.value != driver:
        set_setting(kubelet, ("cgroupDriver",), driver, prefer_flag=True)

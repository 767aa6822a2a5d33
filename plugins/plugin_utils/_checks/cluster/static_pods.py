"""Static pod manifests. The files that they mount and name are followed in `reference.py`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ..._components.cluster.static_pods import CONTROL_PLANE, USUAL_FOLDER, StaticPod, read_static_pods
from ..._components.node import Node

BROKEN_MANIFEST = Rule(
    "static_pod.broken_manifest",
    "error",
    "The kubelet cannot load a file in its folder of static pods. It is a warning for a file that is not named like a "
    "manifest.",
    "Correct the line, or move the file out of the folder. The kubelet notices within 20 seconds.",
    link="control_plane",
)
DUPLICATE = Rule(
    "static_pod.duplicate",
    "error",
    "Two manifests give the same pod, usually because a backup was left beside one. The kubelet reads every file "
    "whatever its ending, so it may run the old one. It is a warning while both give the same flags and images.",
    "Move the copy out of the folder.",
    link="control_plane",
)
NOT_MOUNTED = Rule(
    "static_pod.file_not_mounted",
    "error",
    "A flag of a control-plane pod names a file that none of its volumes holds, so the program exits.",
    "Add a hostPath volume and a volumeMount for the file. With kubeadm, list it under `extraVolumes` too.",
    link="control_plane",
)
UNREAD = Rule(
    "static_pod.unread",
    "warning",
    "There are control-plane manifests, and the kubelet's `staticPodPath` does not lead to them.",
    "Set `staticPodPath: /etc/kubernetes/manifests` with `kubelet_config`.",
    "restart",
    link="control_plane",
)
# What the control plane's images hold.
_IN_THE_IMAGE = ("/etc/ssl/certs/", "/dev/")


def _link(pod: StaticPod) -> str:
    return "control_plane" if pod.is_control_plane else "kubelet"


def _runs(pod: StaticPod) -> list[object]:
    return [(each.image.value, {name: flag.value for name, flag in each.flags.items()}) for each in pod.containers]


def manifests(node: Node) -> Iterator[Finding]:
    first: dict[tuple[str, str], StaticPod] = {}
    for pod in node.static_pods:
        if pod.problem:
            severity = "error" if pod.path.endswith((".yaml", ".yml", ".json", ".manifest")) else "warning"
            message = f"The kubelet cannot run {posixpath.basename(pod.path)} as a pod: {pod.problem.cause}."
            yield BROKEN_MANIFEST.found(message, Origin(pod.path, pod.problem.line), severity=severity, link=_link(pod))
        elif (other := first.setdefault((pod.namespace, pod.name), pod)) is not pod:
            message = (
                f"{pod.path} and {other.path} both give the pod {pod.name}, and the kubelet runs only one of them."
            )
            severity = "warning" if _runs(pod) == _runs(other) else "error"
            yield DUPLICATE.found(message, Origin(pod.path), severity=severity, link=_link(pod))
        for container in pod.containers if pod.is_control_plane else ():
            for name, given in container.input_files.items():
                if not container.is_mounted(given.value) and not given.value.startswith(_IN_THE_IMAGE):
                    message = f"{pod.name} exits: --{name} names {given.value}, which is in none of its volumes."
                    yield NOT_MOUNTED.found(message, given.origin, subject=name)


def unread_manifests(node: Node) -> Iterator[Finding]:
    kubelet = node.kubelet
    if kubelet.embedded or kubelet.unit.state != "loaded" or not kubelet.joined:
        return
    given = kubelet.setting("staticPodPath")
    running = {pod.name for pod in node.static_pods} if kubelet.static_pods else set()
    if any(pod.name in CONTROL_PLANE and pod.name not in running for pod in read_static_pods(node.files, USUAL_FOLDER)):
        state = f"staticPodPath is {given.value}" if given and given.value else "it has no staticPodPath"
        message = f"The kubelet does not run the control plane from {USUAL_FOLDER}: {state}."
        yield UNREAD.found(message, given.origin if given else Origin(kubelet.config_path))


CHECKS = (manifests, unread_manifests)

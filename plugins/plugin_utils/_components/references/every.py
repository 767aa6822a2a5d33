"""Every reference of a node, in groups that can each be worked out alone."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin
from ....module_utils._systemd.launch import BINARY_FOLDERS
from ..base.references import Kind, Reference, search_path
from ..cluster.static_pods import StaticPod
from ..cni.model import STANDARD_PLUGINS
from ..node import Node
from ..registries.sources import hosts_files, sandbox_folder
from . import kubelet

Group = Callable[[Node], Iterable[Reference]]
PREFETCH = Paths(programs=("iptables", "nft"))
# The kubelet creates the other types, or does not look.
_HOST_PATHS: dict[str, Kind] = {
    "File": "file",
    "Directory": "folder",
    "FileOrCreate": "file",
    "DirectoryOrCreate": "folder",
}


def daemon_programs(node: Node) -> Iterator[Reference]:
    """`unit.cannot_run` reports the first word of a command when it is absent."""
    for daemon in (each for each in node.daemons if each.unit.state == "loaded" and each.service.argv):
        first, link = daemon.service.argv[0].text, "kubelet" if daemon is node.kubelet else "runtime"
        origin, effect = daemon.service.commands[0].directive.origin, f"{daemon.unit.name} does not start"
        own = Reference("program", first, "the unit's program", origin, effect, link=link, folders=BINARY_FOLDERS)
        yield replace(own, if_absent="")
        if not daemon.embedded and daemon.launch.program != first:
            role = f"the program that {posixpath.basename(first)} runs"
            severity = "error" if node.kubelet.joined else "warning"
            yield replace(own, name=daemon.launch.program, role=role, folders=search_path(daemon), if_absent=severity)


def runtime_files(node: Node) -> list[Reference]:
    found = node.known_runtime
    return found.references if found and found.unit.state == "loaded" and not found.embedded else []


def cni_plugins(node: Node) -> Iterator[Reference]:
    network = node.pod_network
    if network is None or (node.later("cni") and not node.provisioner.uses_kubeadm):
        return
    for plugin in network.plugins:
        reference = network.reference(plugin)
        if not network.chosen:
            effect = "no pod gets a network unless the add-on brings it, and Flannel does not"
            yield replace(reference, effect=effect, if_absent="warning")
        else:
            may_come = not node.kubelet.joined and plugin.type not in STANDARD_PLUGINS
            yield replace(reference, if_absent="warning") if may_come else reference
        if (plugin.masquerades or plugin.type == "portmap") and not node.has_program("nft"):
            effect = "no pod gets a network" if plugin.masquerades else "no pod with a hostPort can start"
            role, severity = (
                f"the program that the CNI plugin {plugin.type} calls",
                "error" if plugin.masquerades else "warning",
            )
            yield Reference("program", "iptables", role, plugin.origin, effect, severity, "pod_network", BINARY_FOLDERS)


def registry_files(node: Node) -> Iterator[Reference]:
    """containerd reads the files of all a registry's hosts before it tries the first."""
    for file in hosts_files(node):
        folder = posixpath.dirname(file.path)
        severity = "error" if folder == sandbox_folder(node) else "warning"
        effect = f"every pull that uses {folder} fails"
        like = Reference("certificate", "", "a registry's CA", Origin(), effect, severity, "images", part="runtime")
        for host in file.hosts:
            yield from (replace(like, name=each.value, origin=each.origin) for each in host.authorities)
            for client in host.clients:
                yield replace(like, name=client.value[0], role="a registry's client certificate", origin=client.origin)
                yield replace(
                    like, kind="key", name=client.value[1], role="a registry's client key", origin=client.origin
                )


def static_pod_files(node: Node) -> Iterator[Reference]:
    for pod in node.static_pods if node.kubelet.joined else ():
        link, effect = (
            "control_plane" if pod.is_control_plane else "kubelet",
            f"the static pod {pod.name} does not start",
        )
        for each in (each for each in pod.host_paths if each.type in _HOST_PATHS):
            role, absent = f"a hostPath of the type {each.type}", "" if each.type.endswith("Create") else None
            yield Reference(_HOST_PATHS[each.type], each.path, role, each.origin, effect, link=link, if_absent=absent)
        yield from flag_files(pod)


def flag_files(pod: StaticPod) -> Iterator[Reference]:
    """What the flags of a control-plane pod name, by its path on the node."""
    for container in pod.containers if pod.is_control_plane else ():
        for name, given in container.input_files.items():
            if path := container.on_node(given.value):
                is_certificate = name.endswith(("ca-file", "cafile", "cert-file", "certfile", "certificate"))
                kind: Kind = "certificate" if is_certificate else "key" if path.endswith(".key") else "file"
                yield Reference(kind, path, f"--{name}", given.origin, f"{pod.name} exits", link="control_plane")


# Each with the link that stays unknown when the group cannot be worked out.
GROUPS: dict[Group, str] = {
    daemon_programs: "boot",
    runtime_files: "runtime",
    cni_plugins: "pod_network",
    registry_files: "images",
    kubelet.start_files: "kubelet",
    kubelet.credentials: "identity",
    kubelet.credential_providers: "kubelet",
    kubelet.kubeadm: "kubelet",
    static_pod_files: "kubelet",
}

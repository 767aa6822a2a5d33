"""The daemons of a node, by the names under which systemd, packages and sockets know them."""

from __future__ import annotations

from typing import NamedTuple


class Known(NamedTuple):
    programs: tuple[str, ...]
    units: tuple[str, ...]
    packages: tuple[str, ...] = ()
    socket: str = ""


DAEMONS = {
    "kubelet": Known(("kubelet",), ("kubelet.service",), ("kubelet", "kubernetes-node", "openshift-kubelet")),
    "containerd": Known(
        ("containerd",),
        ("containerd.service",),
        ("containerd", "containerd.io", "moby-containerd"),
        "/run/containerd/containerd.sock",
    ),
    "docker": Known(
        ("dockerd",), ("docker.service",), ("docker.io", "docker-ce", "docker", "moby-engine"), "/run/docker.sock"
    ),
    "cri_dockerd": Known(
        ("cri-dockerd",), ("cri-docker.service", "cri-dockerd.service"), ("cri-dockerd",), "/run/cri-dockerd.sock"
    ),
    "crio": Known(("crio",), ("crio.service", "cri-o.service"), ("cri-o",), "/run/crio/crio.sock"),
    # k3s and RKE2 carry their own kubelet and containerd.
    "rancher": Known(
        ("k3s", "rke2"),
        ("k3s.service", "k3s-agent.service", "rke2-server.service", "rke2-agent.service"),
        ("rke2-common",),
        "/run/k3s/containerd/containerd.sock",
    ),
}

"""The kubelet and the runtimes, by the names under which systemd, packages and sockets know them.

A provisioner that brings daemons of its own declares them in its file, and the controller sends them along.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

KUBELET_ROOT = "/var/lib/kubelet"
# Go's linker stores a string set with -X on its own, between NUL bytes; other strings run together.
_STAMP = r"\0(%s\.\d{1,2}\.\d{1,3}(?:[-+~][\w.+~-]{1,60})?)\0"
KUBERNETES_STAMP = _STAMP % "v1"


def distribution_stamp(mark: str) -> str:
    """For a release such as v1.34.3+MARK1, in a program that holds the versions of other programs too."""
    return r"\0(v1\.\d{1,2}\.\d{1,3}(?:-[a-z.]{2,6}\d{1,2})?\+" + mark + r"\d{1,2})\0"


class Known(NamedTuple):
    programs: Sequence[str]
    units: Sequence[str]
    packages: Sequence[str] = ()
    socket: str = ""
    stamps: Sequence[str] = ()  # patterns for the version in the program's bytes
    other_names: Sequence[str] = ()  # in the `versions` option
    protocol: str = "cri"  # what its socket speaks: cri or docker
    adapts: str = ""  # the runtime that it serves CRI for
    answers_as: str = ""  # the runtime behind its socket, when it carries one
    kubeconfigs: Sequence[str] = ()  # where the kubelet that it carries may keep its own


# A runtime's models are in the folder of its name under `_components/`. Of several, the later one is preferred.
DAEMONS = {
    "kubelet": Known(
        programs=("kubelet",),
        units=("kubelet.service",),
        packages=("kubelet", "kubernetes-node", "openshift-kubelet"),
        stamps=(KUBERNETES_STAMP,),
        other_names=("kubernetes",),
    ),
    "containerd": Known(
        programs=("containerd",),
        units=("containerd.service",),
        packages=("containerd", "containerd.io", "moby-containerd"),
        socket="/run/containerd/containerd.sock",
        # A build without -X keeps the number from the source.
        stamps=(_STAMP % "v?[12]", r"([12]\.\d{1,2}\.\d{1,3})\+unknown"),
    ),
    "crio": Known(
        programs=("crio",),
        units=("crio.service", "cri-o.service"),
        packages=("cri-o",),
        socket="/run/crio/crio.sock",
        stamps=(_STAMP % "v?1",),
        other_names=("cri_o",),
    ),
    "docker": Known(
        programs=("dockerd",),
        units=("docker.service",),
        packages=("docker.io", "docker-ce", "docker", "moby-engine"),
        socket="/run/docker.sock",
        stamps=(_STAMP % r"v?(?:1[789]|[23]\d)",),
        other_names=("dockerd",),
        protocol="docker",
    ),
    "cri_dockerd": Known(
        programs=("cri-dockerd",),
        units=("cri-docker.service", "cri-dockerd.service"),
        packages=("cri-dockerd",),
        socket="/run/cri-dockerd.sock",
        stamps=(_STAMP % "v?0",),
        adapts="docker",
    ),
}
RUNTIMES = tuple(name for name, known in DAEMONS.items() if known.socket and not known.adapts)
# What a runtime calls.
HELPERS = (
    Known(("runc",), (), ("runc",), stamps=(_STAMP % "v?1",)),
    Known(("kubeadm",), (), ("kubeadm", "kubernetes-kubeadm"), stamps=(KUBERNETES_STAMP,)),
    Known(("crun",), (), ("crun",)),
    Known(("conmon",), (), ("conmon",)),
    DAEMONS["containerd"]._replace(programs=("containerd-shim-runc-v2",)),
    Known(
        programs=("bridge", "ptp", "host-local", "loopback", "portmap"),
        units=(),
        packages=("containernetworking-plugins", "kubernetes-cni", "cni-plugins"),
        stamps=(_STAMP % "v?[01]",),
    ),
)

"""The runtimes we know, and which of them a kubelet talks to."""

from __future__ import annotations

import importlib

from ...module_utils._core.errors import Undecidable
from ...module_utils._cri.probe import socket_path
from ...module_utils._host.daemons import RUNTIMES
from .base.machine import Machine
from .base.runtime import Runtime
from .docker.runtime import Docker, DockerThroughCri
from .kubelet.model import DOCKERSHIM_REMOVED_IN, Kubelet

_FOLDERS = (importlib.import_module(f"{__name__.rpartition('.')[0]}.{name}.runtime") for name in reversed(RUNTIMES))
# In the order of preference.
CRI_RUNTIMES: list[type[Runtime]] = [kind for each in _FOLDERS for kind in each.MODELS if kind.protocol == "cri"]


class NoRuntime(Undecidable):
    """There is none, or none that we know."""


def runtime_of(kubelet: Kubelet) -> Runtime:
    """Raises NoRuntime, or Undecidable when the kubelet does not tell."""
    machine = kubelet.machine
    if machine.provisioner.runtime_class:
        return machine.provisioner.runtime_class(machine)
    if machine.options.runtime != "auto":
        return runtime_named(machine, machine.options.runtime)
    endpoint = None
    has_no_program_yet = kubelet.version is None and kubelet.comes_later
    if kubelet.unit.state == "loaded" and not kubelet.service.extra_command and not has_no_program_yet:
        if not kubelet.pending and kubelet.uses_dockershim:
            return Docker(machine)
        endpoint = kubelet.endpoint
    return _serving(machine, socket_path(endpoint.value or "")) if endpoint else _likeliest(machine)


def runtime_named(machine: Machine, name: str) -> Runtime:
    if name == "docker" and not DockerThroughCri(machine).adapter.installed:
        return Docker(machine)
    return next(kind for kind in CRI_RUNTIMES if kind.key == name)(machine)


def _serving(machine: Machine, socket: str) -> Runtime:
    if socket.endswith("/dockershim.sock") and not DockerThroughCri(machine).adapter.installed:
        # A provisioner may point this at containerd with a link.
        return _likeliest(machine)
    runtimes = [kind(machine) for kind in CRI_RUNTIMES]
    # Last first: docker-containerd.sock is containerd's.
    by_name = (each for each in reversed(runtimes) if each.key in socket.rpartition("/")[2])
    by_socket = (each for each in runtimes if each.installed and socket_path(each.socket) == socket)
    found = next(by_name, None) or next(by_socket, None)
    if found is None:
        shown = socket.rpartition("@")[2]  # A URL may hold a password.
        raise NoRuntime(f"the kubelet's endpoint {shown} belongs to no runtime that we know")
    return found


def _likeliest(machine: Machine) -> Runtime:
    """As kubeadm will choose: Docker while the kubelet has dockershim, else the one runtime that serves CRI."""
    candidates = [kind(machine) for kind in CRI_RUNTIMES]
    if (machine.version("kubelet") or DOCKERSHIM_REMOVED_IN) < DOCKERSHIM_REMOVED_IN:
        candidates.insert(0, Docker(machine))
    present = [each for each in candidates if all(daemon.unit.state == "loaded" for daemon in each.daemons)]
    if not present:
        raise NoRuntime("no container runtime that this kubelet can use is installed")
    return next((each for each in present if each.enabled), present[0])

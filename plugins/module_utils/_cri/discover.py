"""Which socket this node's kubelet talks to, or will once kubeadm has run, for modules that have no controller half."""

from __future__ import annotations

from contextlib import suppress
from typing import Callable, Mapping, Sequence

from .._core.errors import NodereadyError
from .._core.process import run
from .._core.version import Version, parse_version
from .._fs.files import Files
from .._host.daemons import DAEMONS
from .._host.kubelet_settings import flags_of, guess_setting
from .._systemd.launch import find_launch, locate
from .._systemd.service import resolve_service
from .._systemd.units import Units
from .probe import Endpoint, socket_path

_ENDPOINTS = {name: Endpoint(known.socket, known.protocol) for name, known in DAEMONS.items() if known.socket}
DOCKER, CONTAINERD = _ENDPOINTS["docker"], _ENDPOINTS["containerd"]
# By program, the preferred one first.
_OTHER_RUNTIMES = {
    DAEMONS[name].programs[0]: endpoint
    for name, endpoint in reversed(_ENDPOINTS.items())
    if endpoint not in (DOCKER, CONTAINERD)
}
_FIRST_WITHOUT_DOCKERSHIM = (1, 24)


def endpoint_for(socket: str) -> Endpoint:
    """dockershim has no socket until the kubelet runs, so Docker is asked in its place."""
    path = socket_path(socket)
    if path.endswith("/dockershim.sock"):
        return DOCKER
    return Endpoint(path, "docker" if path.endswith("/docker.sock") else "cri")


def program_version(argv: Sequence[str]) -> Version | None:
    with suppress(NodereadyError):
        words = run(*argv, timeout=20).stdout.split()
        return parse_version(words[-1]) if words else None
    return None


def kubelet_endpoints(
    files: Files,
    version_of: Callable[[Sequence[str]], Version | None] = program_version,
    carried: Mapping[str, str] | None = None,
) -> list[Endpoint]:
    """One endpoint where the kubelet's settings name it; otherwise those of the installed runtimes."""
    program, flags, named = "kubelet", {}, None
    with suppress(NodereadyError):  # The audit reports a kubelet whose files are broken.
        launch = find_launch(resolve_service(Units(files, "all").get("kubelet.service"), files), "kubelet")
        program, flags = launch.program, flags_of([word.text for word in launch.arguments])
        named = flags.get("container-runtime-endpoint") or guess_setting(files, flags, "containerRuntimeEndpoint")
    if flags.get("container-runtime") != "remote" and locate(files, "dockerd"):
        version = version_of([program, "--version"])
        if version and version < _FIRST_WITHOUT_DOCKERSHIM:
            return [DOCKER]
    if named:
        return [endpoint_for(named)]
    known = {**_OTHER_RUNTIMES, **{name: Endpoint(socket) for name, socket in (carried or {}).items()}}
    others = [endpoint for name, endpoint in known.items() if locate(files, name)]
    if not others and not locate(files, "containerd"):
        others = list(known.values())  # Nothing is installed yet, or not in a usual place.
    return list(dict.fromkeys([*others, CONTAINERD]))

"""What a running daemon says of itself, which may differ from what its files say now.

The daemons' answers hold registry credentials and proxy URLs, so only the named values leave this file.
Field numbers are those of kubernetes/cri-api, pkg/apis/runtime/v1/api.proto.
"""

from __future__ import annotations

import json
from typing import Any, Callable
from urllib.parse import quote

from .._core.version import parse_version
from . import rest
from .probe import ask
from .sockets import DIRECT, Sockets
from .transport import Deadline, NoAnswer

_DRIVERS = ("systemd", "cgroupfs")  # in the order of the CgroupDriver enum
_VERBOSE = b"\x08\x01"  # StatusRequest{verbose: true}
_READY_ONLY = b"\x0a\x02\x12\x00"  # ListPodSandboxRequest{filter: {state: {state: SANDBOX_READY}}}
DOCKER_SANDBOXES = "/containers/json?filters=" + quote('{"label":["io.kubernetes.docker.type=podsandbox"]}')
# In the order in which containerd 1.5 to 1.7 try them (pelletier/go-toml, marshal.go).
_OPTION_SPELLINGS = ("SystemdCgroup", "systemdcgroup", "SYSTEMDCGROUP", "systemdCgroup")


def describe(runtime: str, socket: str, timeout: float = 5, sockets: Sockets = DIRECT) -> dict[str, Any]:
    """`runtime` is containerd, crio, docker or another that speaks CRI. What the daemon cannot say in time is None."""
    deadline = Deadline(timeout)
    is_docker = runtime == "docker"
    answer = ask(socket, "docker" if is_docker else "cri", timeout, sockets)

    def learn(question: Callable[[Sockets, str, Deadline], Any]) -> Any:
        try:
            return question(sockets, answer.socket, deadline) if answer.ready else None
        except NoAnswer:
            return None

    pods = learn(_docker_pods if is_docker else _cri_pods)
    reported = None if is_docker else learn(_reported_driver)
    if runtime == "containerd":
        driver = _containerd_driver(learn(_containerd_config), answer.version or "")
    elif runtime == "crio":
        driver = reported or learn(_crio_driver)
    else:
        driver = learn(_docker_driver) if is_docker else reported
    return {
        "state": answer.state,
        "detail": answer.detail,
        "version": answer.version,
        "cgroup_driver": driver if driver in _DRIVERS else None,
        "reported_driver": reported,
        "pods": pods,
    }


def _cri_pods(sockets: Sockets, path: str, deadline: Deadline) -> int:
    return len(sockets.call(path, "ListPodSandbox", deadline, _READY_ONLY).messages(1))


def _docker_pods(sockets: Sockets, path: str, deadline: Deadline) -> int | None:
    containers = sockets.get_json(path, DOCKER_SANDBOXES, deadline)
    return len(containers) if isinstance(containers, list) else None


def _reported_driver(sockets: Sockets, path: str, deadline: Deadline) -> str | None:
    linux = sockets.call(path, "RuntimeConfig", deadline).messages(1)
    return dict(enumerate(_DRIVERS)).get(linux[-1].number(1)) if linux else None


def _docker_driver(sockets: Sockets, path: str, deadline: Deadline) -> Any:
    return rest.dig(sockets.get_json(path, "/info", deadline), "CgroupDriver")


def _crio_driver(sockets: Sockets, path: str, deadline: Deadline) -> Any:
    return rest.dig(sockets.get_json(path, "/info", deadline), "cgroup_driver")


def _containerd_config(sockets: Sockets, path: str, deadline: Deadline) -> Any:
    try:
        return json.loads(sockets.call(path, "Status", deadline, _VERBOSE).mapping(2).get("config", ""))
    except (ValueError, RecursionError):
        return None


def _containerd_driver(config: Any, version_text: str) -> str | None:
    default = rest.dig(config, "containerd", "defaultRuntimeName")
    handler = rest.dig(config, "containerd", "runtimes", default)
    version = parse_version(version_text)
    if not isinstance(handler, dict) or version is None:
        return None
    kind, options = handler.get("runtimeType"), handler.get("options")
    if kind == "io.containerd.runtime.v1.linux":
        return "systemd" if config.get("systemdCgroup") else "cgroupfs"
    if kind not in ("io.containerd.runc.v1", "io.containerd.runc.v2"):
        return None
    if not isinstance(options, dict):
        return "cgroupfs"
    if version < (1, 5):
        return None  # These keep the options undecoded, and print {} whatever they hold.
    if version < (2,):
        values = [options[key] for key in _OPTION_SPELLINGS if key in options]
    else:
        values = [options[key] for key in sorted(options, reverse=True) if key.lower() == "systemdcgroup"]
    if values and not isinstance(values[0], bool):
        return None
    return "systemd" if values and values[0] else "cgroupfs"

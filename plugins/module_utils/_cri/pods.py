"""Listing and removing a node's pods through its runtime's socket, since crictl may be absent.

Field numbers are those of kubernetes/cri-api, pkg/apis/runtime/v1/api.proto.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Callable, Iterable, NamedTuple
from urllib.parse import quote

from . import grpc, rest
from .probe import Endpoint
from .protobuf import encode
from .transport import Deadline, NoAnswer

GRACE_SECONDS = 15
_LIST_SECONDS = 15
_SANDBOX_READY, _CONTAINER_RUNNING, _NAMESPACE_OF_NODE = 0, 1, 2
_KUBELETS_CONTAINERS = "/containers/json?all=1&filters=" + quote('{"label":["io.kubernetes.docker.type"]}')


class Sandbox(NamedTuple):
    id: str
    uid: str  # the pod's
    name: str  # namespace/name
    attempt: int
    ready: bool


def sandboxes(runtime: Endpoint) -> list[Sandbox]:
    """Stopped ones too. Raises NoAnswer."""
    deadline = Deadline(_LIST_SECONDS)
    if runtime.protocol == "docker":
        listed = _docker_containers(runtime.socket, deadline)
        return [_docker_sandbox(each) for each in listed if each["Labels"]["io.kubernetes.docker.type"] == "podsandbox"]
    return [
        Sandbox(
            each.text(1), pod.text(2), f"{pod.text(3)}/{pod.text(1)}", pod.number(4), each.number(3) == _SANDBOX_READY
        )
        for each in grpc.call(runtime.socket, "ListPodSandbox", deadline).messages(1)
        for pod in each.messages(2)
    ]


def remove_all(runtime: Endpoint, timeout: float) -> None:
    """Containers get SIGTERM and a short grace. Whatever the kubelet did not start is left alone. Raises NoAnswer."""
    deadline = Deadline(timeout + 2 * GRACE_SECONDS)
    if runtime.protocol == "docker":
        _remove_from_docker(runtime.socket, deadline)
        return
    listed = [sandbox.id for sandbox in sandboxes(runtime)]
    # Tearing down a pod's network may need the CNI agent or the API server, which run on the host's network.
    last = {each for each in listed if _on_host_network(runtime.socket, each, deadline)}
    for group in (set(listed) - last, last):
        _remove_through_cri(runtime.socket, group, deadline)


def remove_sandbox(path: str, sandbox: str, deadline: Deadline) -> None:
    for method in ("StopPodSandbox", "RemovePodSandbox"):
        grpc.call(path, method, deadline, encode({1: sandbox}))


def _side_by_side(action: Callable[[str], object], identifiers: Iterable[str]) -> None:
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(action, identifiers))


def _on_host_network(path: str, sandbox: str, deadline: Deadline) -> bool:
    with suppress(NoAnswer):
        found = [grpc.call(path, "PodSandboxStatus", deadline, encode({1: sandbox}))]
        for field in (1, 6, 1, 2):  # status.linux.namespaces.options
            found = [inner for outer in found for inner in outer.messages(field)]
        return any(options.number(1) == _NAMESPACE_OF_NODE for options in found)
    return False


def _remove_through_cri(path: str, group: set[str], deadline: Deadline) -> None:
    def stop(container: str) -> None:
        with suppress(NoAnswer):  # Stopping its sandbox kills it anyway.
            grpc.call(path, "StopContainer", deadline, encode({1: container, 2: GRACE_SECONDS}))

    containers = grpc.call(path, "ListContainers", deadline).messages(1)
    _side_by_side(stop, (c.text(1) for c in containers if c.text(2) in group and c.number(6) == _CONTAINER_RUNNING))
    _side_by_side(lambda sandbox: remove_sandbox(path, sandbox, deadline), sorted(group))


def _docker_containers(path: str, deadline: Deadline) -> list[dict[str, Any]]:
    listed = rest.get_json(path, _KUBELETS_CONTAINERS, deadline)
    if not isinstance(listed, list):
        raise NoAnswer("its answer is not a list of containers")
    return listed


def _docker_sandbox(container: dict[str, Any]) -> Sandbox:
    namespace, name, uid = (
        container["Labels"].get(f"io.kubernetes.pod.{key}", "") for key in ("namespace", "name", "uid")
    )
    # dockershim names it k8s_POD_name_namespace_uid_attempt.
    attempt = "".join(container["Names"][:1]).split("_")[5:6]
    number = int(attempt[0]) if attempt and attempt[0].isdigit() else 0
    return Sandbox(container["Id"], uid, f"{namespace}/{name}", number, container["State"] == "running")


def _remove_from_docker(path: str, deadline: Deadline) -> None:
    def remove(container: str) -> None:
        rest.order(path, "POST", f"/containers/{container}/stop?t={GRACE_SECONDS}", deadline)
        rest.order(path, "DELETE", f"/containers/{container}?force=1&v=1", deadline)

    listed = _docker_containers(path, deadline)
    for kind in ("container", "podsandbox"):
        _side_by_side(remove, (each["Id"] for each in listed if each["Labels"]["io.kubernetes.docker.type"] == kind))

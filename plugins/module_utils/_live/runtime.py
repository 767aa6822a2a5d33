"""What a runtime says over CRI about itself, its images and its pods.

Field numbers are those of kubernetes/cri-api's api.proto, and of containerd's introspection.proto.
"""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple, TypedDict

from .._cri import grpc
from .._cri.protobuf import Message, encode
from .._cri.transport import Deadline, NoAnswer
from .._logs.lines import Line, container_log
from .._secrets.log_line import mask_log_line
from .system import System

_MAX_NAMES, _MAX_STATIC_PODS = 2000, 32
_CONTAINER_STATES = {0: "created", 1: "running", 2: "exited"}
# These stay up and pass their liveness probe when they cannot reach the API server, so only their log tells.
_API_CLIENTS = ("kube-controller-manager", "kube-scheduler")
_INTROSPECTION = "containerd.services.introspection.v1.Introspection"


class Sandbox(NamedTuple):
    """Travels as a list."""

    uid: str
    name: str  # namespace/name
    ready: bool
    created: float
    static: bool


class Container(TypedDict):
    uid: str  # its pod's
    name: str
    attempt: int
    state: str
    created: float
    finished: float
    exit_code: int
    reason: str
    log_path: str
    log: list[Line]


class Cri(TypedDict, total=False):
    error: str  # why the rest is missing
    conditions: dict[str, str]  # by type: what is wrong, or nothing
    images: list[str]
    sandboxes: list[Sandbox]
    containers: list[Container]  # of static pods


def ask(system: System, socket: str, deadline: Deadline) -> Cri:
    found = Cri()
    try:
        found["conditions"] = _conditions(system, socket, deadline)
        images = system.sockets.call(socket, "ListImages", deadline, service="ImageService").messages(1)
        found["images"] = [name for each in images for name in (*each.texts(2), *each.texts(3))][:_MAX_NAMES]
        found["sandboxes"] = sandboxes = [
            Sandbox(
                pod.text(2),
                f"{pod.text(3)}/{pod.text(1)}",
                each.number(3) == 0,
                each.number(4) / 1e9,
                each.mapping(6).get("kubernetes.io/config.source") == "file",
            )
            for each in system.sockets.call(socket, "ListPodSandbox", deadline).messages(1)[:_MAX_NAMES]
            for pod in each.messages(2)
        ]
        static = list(dict.fromkeys(each.uid for each in sandboxes if each.static))[:_MAX_STATIC_PODS]
        found["containers"] = [each for uid in static for each in _containers(system, socket, uid, deadline)]
    except NoAnswer as error:
        found["error"] = mask_log_line(str(error))
    return found


def plugin_errors(system: System, socket: str, deadline: Deadline) -> dict[str, str]:
    """containerd keeps these for as long as it runs, while its journal may have lost them."""
    with suppress(NoAnswer):
        plugins = grpc.call_service(socket, _INTROSPECTION, "Plugins", deadline, via=system.sockets.exchange).messages(
            1
        )
        errors = {f"{each.text(1)}.{each.text(2)}": error.text(2) for each in plugins for error in each.messages(7)}
        return {name: mask_log_line(text, 1000) for name, text in errors.items()}
    return {}


def _conditions(system: System, socket: str, deadline: Deadline) -> dict[str, str]:
    reply = system.sockets.call(socket, "Status", deadline, encode({1: 1}))
    found = {
        each.text(1): "" if each.number(2) else each.text(4) or each.text(3) or "no reason given"
        for status in reply.messages(1)
        for each in status.messages(1)
    }
    # containerd's condition says only that there is no network. This says why.
    if found.get("NetworkReady") and (why := reply.mapping(2).get("lastCNILoadStatus", "OK")) != "OK":
        found["NetworkReady"] += f": {why}"
    return {name: mask_log_line(text, 1000) for name, text in found.items()}


def _containers(system: System, socket: str, uid: str, deadline: Deadline) -> list[Container]:
    of_pod = encode({1: {4: {1: "io.kubernetes.pod.uid", 2: uid}}})
    found = []
    for each in system.sockets.call(socket, "ListContainers", deadline, of_pod).messages(1)[:16]:
        state, end, about = _CONTAINER_STATES.get(each.number(6), "unknown"), Message(b""), each.message(3)
        if state == "exited" or about.text(1) in _API_CLIENTS:
            with suppress(NoAnswer):  # The kubelet may just have removed it.
                end = system.sockets.call(socket, "ContainerStatus", deadline, encode({1: each.text(1)})).message(1)
        found.append(
            Container(
                uid=uid,
                name=about.text(1),
                attempt=about.number(2),
                state=state,
                created=each.number(7) / 1e9,
                finished=end.number(6) / 1e9,
                exit_code=end.number(7) & 0xFF,
                reason=mask_log_line(f"{end.text(10)} {end.text(11)}".strip(), 1000),
                log_path=end.text(15),
                log=container_log(system.files, end.text(15)) if end.text(15) else [],
            )
        )
    return found

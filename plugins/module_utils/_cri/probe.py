"""Whether a runtime really answers. Started is not ready, and neither is an open socket."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Callable, NamedTuple, Sequence

from .._fs.files import through_run
from .._host.daemons import DAEMONS
from . import grpc, rest
from .sockets import DIRECT, Sockets
from .transport import Deadline, NoAnswer, NoSocket, NotAsked

READY, NO_SOCKET, NO_ANSWER, CRI_DISABLED = "ready", "no_socket", "no_answer", "cri_disabled"
NOT_ASKED = "not_asked"
PROTOCOLS = ("cri", "docker")
DISABLED_DETAIL = "the daemon answers but has no CRI service: its CRI plugin is disabled or rejected its configuration"

_POLL_SECONDS = 0.1
_ATTEMPT_SECONDS = 5.0
_SHORTEST_ATTEMPT_SECONDS = 1.0
_MOST_TELLING_FIRST = (READY, NO_ANSWER, CRI_DISABLED, NO_SOCKET)


class Endpoint(NamedTuple):
    socket: str
    protocol: str = "cri"


@dataclass(frozen=True)
class Answer:
    state: str
    socket: str
    protocol: str
    name: str | None = None
    version: str | None = None
    detail: str = ""

    @property
    def ready(self) -> bool:
        return self.state == READY

    def __str__(self) -> str:
        return f"{self.socket}: {self.detail}"


def socket_path(endpoint: str) -> str:
    return through_run(endpoint[len("unix://") :] if endpoint.startswith("unix://") else endpoint)


def endpoint_for(socket: str) -> Endpoint:
    """dockershim has no socket until the kubelet runs, so Docker is asked in its place."""
    path = socket_path(socket)
    if path.endswith("/dockershim.sock"):
        return Endpoint(DAEMONS["docker"].socket, "docker")
    return Endpoint(path, "docker" if path.endswith("/docker.sock") else "cri")


def ask(socket: str, protocol: str = "cri", timeout: float = _ATTEMPT_SECONDS, sockets: Sockets = DIRECT) -> Answer:
    """One attempt. Connecting starts a daemon that is socket-activated, as Docker and cri-dockerd usually are."""
    path = socket_path(socket)
    try:
        name, version = (_ask_docker if protocol == "docker" else _ask_cri)(sockets, path, Deadline(timeout))
    except grpc.Unimplemented:
        return Answer(CRI_DISABLED, path, protocol, detail=DISABLED_DETAIL)
    except NotAsked as error:
        return Answer(NOT_ASKED, path, protocol, detail=str(error))
    except NoAnswer as error:
        return Answer(NO_SOCKET if isinstance(error, NoSocket) else NO_ANSWER, path, protocol, detail=str(error))
    return Answer(READY, path, protocol, name, version, f"{name} {version} answers")


def wait(socket: str, protocol: str = "cri", timeout: float = 120) -> Answer:
    """The first ready answer, or the last one before the deadline."""
    return wait_for_any([Endpoint(socket, protocol)], timeout)


def wait_for_any(
    endpoints: Sequence[Endpoint], timeout: float, give_up: Callable[[Answer], bool] | None = None
) -> Answer:
    """A disabled CRI is waited for too, since a restart with another configuration may be on its way."""
    deadline = Deadline(timeout)
    while True:
        answers = []
        for endpoint in endpoints:
            # The floor keeps the last attempt from turning a clear answer into a timeout.
            seconds = max(_SHORTEST_ATTEMPT_SECONDS, min(_ATTEMPT_SECONDS, deadline.left / len(endpoints)))
            answers.append(ask(endpoint.socket, endpoint.protocol, seconds))
            if answers[-1].ready:
                break
        best = min(answers, key=lambda answer: _MOST_TELLING_FIRST.index(answer.state))
        if best.ready or not deadline.left or (give_up and give_up(best)):
            return best
        time.sleep(min(_POLL_SECONDS, deadline.left))


def _ask_cri(sockets: Sockets, path: str, deadline: Deadline) -> tuple[str, str]:
    reply = sockets.call(path, "Version", deadline)
    return reply.text(2), reply.text(3)


def _ask_docker(sockets: Sockets, path: str, deadline: Deadline) -> tuple[str, str]:
    sockets.get(path, "/_ping", deadline)
    return "docker", str(rest.dig(sockets.get_json(path, "/version", deadline), "Version") or "")

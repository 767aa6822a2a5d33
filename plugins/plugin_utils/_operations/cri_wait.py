"""cri_wait: the model says which socket, and the node waits for it."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._cri import probe
from ...module_utils._host.daemons import DAEMONS
from .._components.endpoints import kubelet_endpoints
from .._session.session import Session

MAX_TIMEOUT = 86400


def _endpoints(session: Session) -> list[probe.Endpoint]:
    socket, protocol = session.arguments["socket"], session.arguments["protocol"]
    if socket:
        if not probe.socket_path(socket).startswith("/"):
            raise Refusal(f"socket must be an absolute path or a unix:// address, not {socket!r}")
        return [probe.endpoint_for(socket) if protocol == "auto" else probe.Endpoint(socket, protocol)]
    found = [each for each in session.examine(kubelet_endpoints) if protocol in ("auto", each.protocol)]
    return found or [probe.Endpoint(DAEMONS["docker" if protocol == "docker" else "containerd"].socket, protocol)]


def cri_wait(session: Session) -> dict[str, Any]:
    timeout = session.arguments["timeout"]
    if not 0 <= timeout <= MAX_TIMEOUT:
        raise Refusal(f"timeout must be from 0 to {MAX_TIMEOUT} seconds")
    reply = session.call("_cri_wait", endpoints=_endpoints(session), timeout=timeout)
    answer = probe.Answer(**reply["answer"])
    result = {"state": answer.state, "socket": answer.socket, "elapsed": reply["elapsed"]}
    if answer.ready:
        return {**result, "runtime": {"name": answer.name, "version": answer.version}}
    message = f"The runtime is not ready after {timeout:g} s ({answer.state}): {answer}"
    return {**result, "failed": True, "msg": message}

"""The sockets to ask when waiting for the runtime that a kubelet talks to."""

from __future__ import annotations

from contextlib import suppress

from ...module_utils._core.errors import NodereadyError
from ...module_utils._cri.probe import Endpoint, endpoint_for, socket_path
from .base.provisioner import carried_sockets
from .node import Node
from .runtimes import CRI_RUNTIMES


def kubelet_endpoints(node: Node) -> list[Endpoint]:
    """One where the kubelet's settings decide; otherwise those of the installed runtimes, the likeliest first."""
    runtime, named = node.known_runtime, _named(node)
    if runtime and (runtime.embedded or runtime.protocol == "docker" or named.endswith("/dockershim.sock")):
        return [Endpoint(runtime.socket, runtime.protocol)]
    if named:
        return [endpoint_for(named)]
    sockets = [runtime.socket] if runtime else []
    with suppress(NodereadyError):
        sockets += [each.socket for each in (kind(node) for kind in CRI_RUNTIMES) if each.daemons[-1].installed]
    # With nothing installed yet, or not as a unit, any usual socket may come up.
    usual = [*(kind(node).daemons[-1].known.socket for kind in CRI_RUNTIMES), *carried_sockets().values()]
    return [Endpoint(socket) for socket in dict.fromkeys(sockets or usual)]


def _named(node: Node) -> str:
    """Empty also when the kubelet's files are broken, which the audit reports."""
    with suppress(NodereadyError):
        kubelet = node.kubelet
        found = kubelet.endpoint if kubelet.version else kubelet.setting("containerRuntimeEndpoint")
        return socket_path(str(found.value or "").strip()) if found else ""
    return ""

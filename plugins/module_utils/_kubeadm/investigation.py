"""What is asked and read right after a failure, to go with kubeadm's own output."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from .._cri import probe
from .._fs.disk import DiskFiles
from . import endpoints
from .evidence import Evidence, crashed_pods, kubelet_journal
from .membership import from_files
from .proxy import proxy_for
from .request import Request
from .signatures import DISCOVERY, IMAGE_PULL, KUBELET_PHASES

_BUSY_RUNTIME_SECONDS = 5


def investigate(
    seen: Evidence, request: Request, sockets: list[probe.Endpoint], files: DiskFiles, since: int
) -> Evidence:
    phase = seen.progress.phase
    endpoint = request.endpoint if phase == DISCOVERY else None
    if phase in KUBELET_PHASES:  # An init without a controlPlaneEndpoint talks to the node's own address.
        endpoint = request.endpoint or from_files(files).server
    registry = request.registry if phase == IMAGE_PULL else None
    # Discovery does not use the runtime, and who turned the wait off may have one that we cannot ask.
    asks_runtime = phase != DISCOVERY and request.wait_for_runtime
    with ThreadPoolExecutor(3) as pool:
        runtime = pool.submit(_ask_runtime, sockets) if asks_runtime else None
        api = endpoint and pool.submit(endpoints.reach, endpoint, endpoints.API_PORT, endpoints.CLUSTER_INFO)
        images = registry and pool.submit(endpoints.reach, registry, endpoints.REGISTRY_PORT, "/v2/")
        journal = kubelet_journal(files, since) if files.is_live and phase in KUBELET_PHASES else ()
    server = api.result() if api else None
    return replace(
        seen,
        runtime=runtime.result() if runtime else None,
        api=server,
        proxy=proxy_for(server.host, server.port, os.environ) if server else None,
        registry=images.result() if images else None,
        kubelet_journal=journal,
        crashes=crashed_pods(files, since),
    )


def _ask_runtime(sockets: list[probe.Endpoint]) -> probe.Answer:
    return probe.wait_for_any(sockets, _BUSY_RUNTIME_SECONDS, lambda last: last.state != probe.NO_ANSWER)

"""Starting one sandbox and removing it, which shows whether the runtime can start a pod at all.

Field numbers are those of kubernetes/cri-api, pkg/apis/runtime/v1/api.proto.
"""

from __future__ import annotations

import os
import time

from . import grpc, pods
from .probe import Endpoint
from .protobuf import encode
from .transport import Deadline, NoAnswer

NAMESPACE, NAME = "nodeready", "trial"
_POD, _CONTAINER, _NODE = 0, 1, 2  # NamespaceMode
_REMOVAL_SECONDS = 30


def try_sandbox(socket: str, timeout: float, *, driver: str, pod_network: bool = False, handler: str = "") -> None:
    """`driver` is the runtime's cgroup driver. Raises NoAnswer, with the runtime's own words, unmasked.

    With `pod_network` the CNI plugins run too. Those that look a pod up in the cluster will not find this one.
    """
    metadata = {1: NAME, 2: os.urandom(16).hex(), 3: NAMESPACE}
    linux = {
        # Outside kubepods, so that it counts against no pod's share.
        1: "" if driver == "cgroupfs" else "system.slice",
        2: {1: {1: _POD if pod_network else _NODE, 2: _CONTAINER}},  # security_context.namespace_options
    }
    request = encode({1: {1: metadata, 2: NAME if pod_network else "", 8: linux}, 2: handler})
    try:
        grpc.call(socket, "RunPodSandbox", Deadline(timeout), request)
    except NoAnswer:
        _remove_trials(socket, patience=0)
        raise
    problem = _remove_trials(socket, patience=_REMOVAL_SECONDS)
    if problem:
        raise NoAnswer(f"it started a sandbox and did not remove it: {problem}")


def _remove_trials(socket: str, patience: float) -> NoAnswer | None:
    """Also one that a killed run left. The kubelet removes sandboxes that it does not know, and may get in the way."""
    deadline = Deadline(patience)
    while True:
        try:
            for sandbox in pods.sandboxes(Endpoint(socket)):
                if sandbox.name == f"{NAMESPACE}/{NAME}":
                    pods.remove_sandbox(socket, sandbox.id, Deadline(_REMOVAL_SECONDS))
            return None
        except NoAnswer as error:
            if not deadline.left:
                return error
        time.sleep(0.5)

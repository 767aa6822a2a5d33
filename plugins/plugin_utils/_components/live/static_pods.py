"""Whether the pod of each manifest runs, by the runtime's list of containers."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Literal, NamedTuple

from ....module_utils._core.errors import NodereadyError
from ....module_utils._kubeadm.signatures import CONTROL_PLANE_PODS
from ....module_utils._live.evidence import SETTLE_SECONDS
from ....module_utils._live.runtime import Container
from ....module_utils._logs.lines import Line
from ....module_utils._logs.words import last_words, plain
from ..cluster.static_pods import StaticPod
from .observed import STARTING_SECONDS, Observed

CUT_OFF = "runs, but cannot use the API server"
# kubeadm's startup probes allow four minutes; a pod that has no container after two will not get one.
_FIRST_CONTAINER_SECONDS = 120
_RESTART_SECONDS, _LONGEST_BACK_OFF = 20, 320
# With its many watches or its lease, a pod that is cut off logs an error every few seconds.
_LASTING_SECONDS = 20
# A webhook is called with Post, and is not this pod's fault.
_CANNOT_USE_THE_API = re.compile(
    r"(?:Failed to watch|failed to list|retrieving (?:resource|lease) lock)"
    r'.*(?:Get \\?"https://[^"]*": (?:dial tcp|tls:|x509)|(?:: |")Unauthorized)'
)
_LOST_THE_API_SERVER = re.compile(r"leader ?election lost|Leaderelection lost", re.IGNORECASE)


class PodState(NamedTuple):
    pod: StaticPod
    kind: Literal["up", "starting", "failing"]
    detail: str = ""  # completes "The static pod NAME ..."
    words: str | None = None
    log_path: str = ""
    age: float = 0


def pod_states(seen: Observed) -> list[PodState]:
    """In the order in which they need each other."""
    pods = [pod for pod in seen.node.static_pods if not pod.problem]
    pods.sort(key=lambda pod: (*CONTROL_PLANE_PODS, pod.name).index(pod.name))
    states = [_state(seen, pod, pods) for pod in pods] if "containers" in seen.cri else []
    api_age = next((each.age for each in states if each.pod.name == "kube-apiserver"), 0)
    return [_cut_off(seen, each, api_age) or each for each in states]


def _cut_off(seen: Observed, state: PodState, api_age: float) -> PodState | None:
    """A running pod that cannot use the API server, though that has been up for a while and answers us."""
    if state.kind != "up" or seen.api.get("status") != 200:
        return None
    since = seen.now - min(_LASTING_SECONDS, api_age - seen.patience(STARTING_SECONDS))
    for each in seen.cri["containers"]:
        lines = (
            [Line(*line) for line in each["log"]]
            if (each["name"], each["state"]) == (state.pod.name, "running")
            else []
        )
        for line in (line for line in reversed(lines) if line.time > since and _CANNOT_USE_THE_API.search(line.text)):
            return PodState(state.pod, "failing", CUT_OFF, plain(line.text), each["log_path"])
    return None


def api_server_is_starting(seen: Observed) -> bool:
    """Or the load balancer that some nodes run for it, as a static pod in kube-system."""
    with suppress(NodereadyError):
        states = [each for each in pod_states(seen) if each.pod.namespace == "kube-system"]
        needed = [each for each in states if each.pod.name not in CONTROL_PLANE_PODS[2:]]
        is_young = any(each.kind == "starting" or each.age < seen.patience(STARTING_SECONDS) for each in needed)
        return is_young and not any(each.kind == "failing" for each in needed)
    return False


def _is_of(name: str, pod: StaticPod, pods: list[StaticPod]) -> bool:
    """The kubelet adds the node's name to the manifest's."""
    fitting = (each for each in pods if name.startswith(f"{each.namespace}/{each.name}-"))
    best = max(fitting, key=lambda each: len(each.name), default=None)
    return best is not None and (best.namespace, best.name) == (pod.namespace, pod.name)


def _state(seen: Observed, pod: StaticPod, pods: list[StaticPod]) -> PodState:
    sandboxes = [each for each in seen.sandboxes if each.static and _is_of(each.name, pod, pods)]
    uid = max(sandboxes, key=lambda each: (each.ready, each.created)).uid if sandboxes else None
    entry = seen.node.files.stat(pod.path)
    edited = entry.mtime if entry else 0
    by_name: dict[str, list[Container]] = {}
    for each in sorted(seen.cri["containers"], key=lambda each: -each["created"]):
        if each["uid"] == uid and each["created"] > seen.evidence["booted_at"] and each["state"] != "created":
            by_name.setdefault(each["name"], []).append(each)
    states = [_of_container(seen, pod, tries, edited) for tries in by_name.values()]
    if states and (any(each.kind != "up" for each in states) or len(states) >= len(pod.containers)):
        return min(states, key=lambda each: ("failing", "starting", "up").index(each.kind))
    if any(each.age for each in states):  # The init containers of earlier starts are gone.
        return max(states, key=lambda each: each.age)
    failure = next((each for each in seen.pod_failures if _is_of(each.pod, pod, pods) and each.time > edited), None)
    waited = min(seen.now - edited, *(seen.age(daemon) for daemon in seen.node.daemons))
    if failure is None and waited < seen.patience(_FIRST_CONTAINER_SECONDS):
        return PodState(pod, "starting", "has yet to start")
    words = failure.words if failure else seen.said(seen.node.kubelet, re.escape(pod.name))
    return PodState(pod, "failing", "does not start", words)


def _words(container: Container) -> str | None:
    if container["reason"] not in ("", "Error", "Completed", "Unknown"):
        return plain(container["reason"])
    return last_words([Line(*each).text for each in container["log"]])


def _gave_up_waiting(seen: Observed, pod: StaticPod, last: Container) -> bool:
    """The kubelet starts them all at once, and each waits only some seconds for the one that it needs."""
    needed = "etcd" if pod.name == "kube-apiserver" else "kube-apiserver"
    if not pod.is_control_plane or pod.name == "etcd" or last["finished"] - last["created"] <= SETTLE_SECONDS:
        return False
    began = [each["created"] for each in seen.cri["containers"] if each["name"] == needed]
    return bool(began) and last["finished"] < max(began) + seen.patience(STARTING_SECONDS)


def _of_container(seen: Observed, pod: StaticPod, tries: list[Container], edited: float) -> PodState:
    """`tries` has the newest first."""
    age, last = seen.now - tries[0]["created"], next((each for each in tries if each["state"] == "exited"), None)
    runs, is_a_daemon = tries[0]["state"] == "running", pod.is_control_plane and tries[0]["name"] == pod.name
    if last is None or not (last["exit_code"] or is_a_daemon):
        return PodState(pod, "up" if runs or last else "starting", "is in no known state", age=age if runs else 0)
    words, lasted = _words(last), last["finished"] - last["created"]
    detail = f"exited with status {last['exit_code']} after {lasted:.0f} s, at its start number {last['attempt'] + 1}"
    failing = PodState(pod, "failing", detail, words, last["log_path"])
    api_answers = seen.api.get("step") == "done"
    followed_the_api = _LOST_THE_API_SERVER.search(words or "") or _gave_up_waiting(seen, pod, last)
    is_a_loop = lasted < STARTING_SECONDS and not followed_the_api
    if runs and (not is_a_loop or age > 1.5 * lasted + SETTLE_SECONDS or (api_answers and age > SETTLE_SECONDS)):
        return PodState(pod, "up", age=age)
    if runs:
        is_still_down = seen.api and not api_answers and last["attempt"] > 1 and lasted > SETTLE_SECONDS
        # One that refuses its settings is alive for a moment first.
        is_about_to_exit = words and last["exit_code"] and max(lasted, age) <= SETTLE_SECONDS
        restarted = failing._replace(kind="starting", detail=f"{detail}, and has just restarted")
        return failing if is_still_down or is_about_to_exit else restarted
    is_replaced = last["created"] < edited > seen.now - seen.patience(STARTING_SECONDS)
    pause = _LONGEST_BACK_OFF if followed_the_api and api_answers else seen.patience(_RESTART_SECONDS)
    is_due = seen.now - last["finished"] < pause
    return failing._replace(kind="starting") if is_replaced or (is_due and not is_a_loop) else failing

"""The link control_plane: the static pods run and stay up."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin
from ....module_utils._logs.words import plain
from ..._components.cluster.static_pods import StaticPod
from ..._components.live.daemon_state import state_of
from ..._components.live.observed import observed
from ..._components.live.static_pods import CUT_OFF, PodState, pod_states
from ..._components.node import Node
from ..._components.words.mentions import mentions_of_pod
from ..._components.words.origins import Mention, setting_in
from ..links import Link
from .signatures import remedy_for, said

FAILING = Rule(
    "static_pod.failing",
    "error",
    "A static pod keeps exiting, does not start or cannot use its API server. It is a warning outside kube-system.",
    "Correct what its error names. The kubelet starts the pod again when its manifest changes.",
    link="control_plane",
)
REFUSED = Rule(
    "static_pod.refused",
    "error",
    "The running kubelet says that it cannot use a manifest. It is a warning for a file that is not named like one.",
    "Correct the file, or move it out of the folder.",
    link="control_plane",
)
# The kubelet reads the folder every 20 seconds.
_REFUSAL_SECONDS, _REREAD_SECONDS = 45, 25
# It also reads a file at once when it changes, which may be before its editor has written all of it.
_WRITING_SECONDS = 2


def _link(pod: StaticPod) -> str:
    return "control_plane" if pod.is_control_plane else "kubelet"


def _cut_off(state: PodState) -> Finding:
    container = state.pod.containers[0]
    given = container.flags.get("kubeconfig")
    path = (container.on_node(given.value) if given else None) or state.pod.path
    return FAILING.found(
        f"The static pod {state.pod.name} {state.detail}.{said('It', state.words)}",
        Origin(path),
        remedy=f"Correct the server or the credentials in {path}. To restart the pod, move {state.pod.path} out of "
        "its folder for a minute.",
        # Without the request, which differs from line to line.
        quote=(state.words or "").rpartition('": ')[2],
        subject=state.pod.name,
        caused_by=("link:control_plane",),
    )


def _failing(node: Node, state: PodState, others: list[str]) -> Finding:
    pod = state.pod
    origin = setting_in(state.words or "", mentions_of_pod(pod))
    if state.detail == CUT_OFF:
        return _cut_off(state)
    otherwise = f"Read {state.log_path}, and correct {pod.path}." if state.log_path else FAILING.remedy
    also = f" Also failing: {', '.join(others)}." if others else ""
    words = said("It" if state.log_path else "The kubelet", state.words)
    return FAILING.found(
        f"The static pod {pod.name} {state.detail}.{also}{words}",
        origin or Origin(pod.path),
        severity="error" if pod.namespace == "kube-system" else "warning",
        remedy=remedy_for(node, state.words, origin, otherwise),
        quote=state.words,
        link=_link(pod),
        subject=pod.name,
        caused_by=("link:control_plane", "link:runtime", "link:storage", "link:images"),
    )


def control_plane(node: Node) -> Iterator[Finding | Unknown | Link]:
    seen = observed(node)
    if seen is None or not node.static_pods or state_of(node, node.kubelet).kind == "idle":
        return
    if state_of(node, node.kubelet).kind != "up" or "containers" not in seen.cri:
        if any(pod.is_control_plane for pod in node.static_pods):
            yield Link("control_plane", "unknown", "It cannot be shown until the kubelet and the runtime are up.")
        return
    states = pod_states(seen)
    ours = [each for each in states if each.pod.is_control_plane]
    failing = [each for each in ours if each.kind == "failing"]
    # Each of them fails without those before it.
    yield from (_failing(node, each, [other.pod.name for other in failing[1:]]) for each in failing[:1])
    yield from (_failing(node, each, []) for each in states if each.kind == "failing" and each not in ours)
    for each in (each for each in ours if each.kind == "starting" and not failing):
        yield Unknown(
            "static_pod.running", f"{each.pod.name} {each.detail}.{said('It', each.words)}".rstrip("."), "control_plane"
        )
    if ours:
        yield Link(
            "control_plane", "proved", f"Running and not restarting: {', '.join(each.pod.name for each in ours)}."
        )


def refused(node: Node) -> Iterator[Finding | Unknown]:
    seen = observed(node)
    lines = [each for each in seen.errors(node.kubelet, _REFUSAL_SECONDS) if "manifest" in each.text] if seen else []
    for pod in node.static_pods if lines else ():
        entry, naming = node.files.stat(pod.path), re.compile(rf'{re.escape(pod.path)}[:"\\]')
        line = next((each for each in lines if naming.search(each.text)), None)
        if not seen or not entry or not line or line.time <= entry.mtime:
            continue
        if line.time < entry.mtime + _WRITING_SECONDS:
            if seen.now < line.time + _REREAD_SECONDS:
                reason = f"the kubelet refused {pod.path} while it was being written, and has yet to read it again"
                yield Unknown("static_pod.manifest", reason, _link(pod))
        else:
            words = plain(line.text)
            yield REFUSED.found(
                f"The kubelet does not run this manifest.{said('It', words)}",
                setting_in(words, [Mention("", pod.path, Origin(pod.path))]) or Origin(pod.path),
                severity="error" if pod.path.endswith((".yaml", ".yml", ".json", ".manifest")) else "warning",
                quote=words,
                link=_link(pod),
                caused_by=("static_pod.broken_manifest",),
            )


RUNNING_CHECKS = (control_plane, refused)
EVIDENCE = (control_plane,)

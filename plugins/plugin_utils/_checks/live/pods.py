"""The links images and pod_network, and whatever else keeps the node from starting pods."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ....module_utils._core.errors import NodereadyError
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._logs.words import plain
from ..._components.cni.add_ons import add_ons_with_pods
from ..._components.live.daemon_state import state_of
from ..._components.live.observed import STARTING_SECONDS, Observed, PodFailure, observed
from ..._components.node import Node
from ..._components.registries.images import registry_of
from ..._components.registries.sources import hosts_files
from ..._components.words.mentions import mentions_for_pods, mentions_of
from ..._components.words.origins import origin_of, setting_in
from ..links import Link
from .signatures import remedy_for, said, signature_of

SANDBOX_FAILING = Rule(
    "runtime.sandbox_failing",
    "error",
    "The runtime cannot make a pod's sandbox. It is a warning when the fault is that pod's own, or other pods start.",
    "Fix the cause that the quoted error gives. The kubelet tries again by itself.",
)
CONTAINER_FAILING = Rule(
    "runtime.container_failing",
    "error",
    "The runtime cannot create or start a container, for a reason that lies in the node and not in the pod.",
    "Fix the cause that the quoted error gives. The kubelet tries again by itself.",
)
PULL_FAILING = Rule(
    "images.pull_failing",
    "warning",
    "The node cannot get through to a registry. It is only advice while just pods outside kube-system wait for it, "
    "and an error when the registry's hosts.toml is broken.",
    "Check this node's DNS, route and proxy to the registry, and the runtime's mirrors and certificates for it.",
)
NETWORK_NOT_READY = Rule(
    "pod_network.not_ready",
    "error",
    "The runtime has no pod network, although the node has had one, or joined more than ten minutes ago.",
    "Install a network add-on. If there is one, read the log of its pod on this node, then delete that pod.",
)
_ADD_ON_SECONDS = 180
_THE_PODS_OWN = re.compile(r"no runtime for|runtime handler|sysctl|OOM-killed|network-attachment-definition|hostname")
_THE_WAY_TO_THE_REGISTRY = re.compile(r"dial tcp|proxyconnect|x509|tls:|timeout|HTTP response to HTTPS|deadline")


def _add_on_is_starting(seen: Observed) -> bool:
    since = min(seen.seconds_since_join, seen.now - seen.evidence["booted_at"])
    return since < _ADD_ON_SECONDS and bool(add_ons_with_pods(seen.node.files))


def _failed(rule: Rule, seen: Observed, failure: PodFailure, what: str, link: str, severity: str) -> Finding:
    origin = origin_of(failure.words, mentions_for_pods(seen.node))
    return rule.found(
        f"{what} of the pod {failure.pod}.{said('It', failure.words)}",
        origin,
        severity=severity,
        remedy=remedy_for(seen.node, failure.words, origin, rule.remedy),
        link=link,
        quote=failure.words,
        subject=link,
        caused_by=(f"link:{link}", "cgroup.running_mismatch", "dns.missing_resolv_conf"),
    )


def _ignores_its_mirrors(node: Node, words: str) -> bool:
    image = re.search(r'image "([^"]+)"', words)
    folders = {posixpath.basename(posixpath.dirname(file.path)) for file in hosts_files(node) if file.problem}
    return bool(image and folders & {registry_of(image[1]), "_default"})


def _judge(seen: Observed, failure: PodFailure) -> Iterator[Finding | Link]:
    known, made = signature_of(failure.words), [each.created for each in seen.sandboxes if each.ready]
    link = known.link if known and known.link in ("storage", "images", "pod_network") else "runtime"
    if failure.reason == "CreatePodSandboxError":
        if any(created > failure.time for created in made):
            return
        if link == "pod_network" and _add_on_is_starting(seen):
            yield Link(link, "later", "The network add-on is still starting on this node.")
            return
        # A pod on the host's network starts without the pod network, so it shows nothing about that.
        others_start = link in ("runtime", "images") and any(created > failure.first for created in made)
        severity = "warning" if others_start or _THE_PODS_OWN.search(failure.words) else "error"
        yield _failed(SANDBOX_FAILING, seen, failure, "The runtime cannot make the sandbox", link, severity)
    elif link == "storage" and failure.reason != "RunContainerError":
        yield _failed(CONTAINER_FAILING, seen, failure, "The runtime cannot store a container", link, "error")
    elif "ErrImagePull" in failure.reason + failure.words and _THE_WAY_TO_THE_REGISTRY.search(failure.words):
        severity = "warning" if failure.pod.startswith("kube-system/") else "info"
        found = _failed(PULL_FAILING, seen, failure, "The runtime cannot pull an image", "images", severity)
        is_ours = _ignores_its_mirrors(seen.node, failure.words)
        yield replace(found, severity="error", caused_by=("registry.broken_hosts_file",)) if is_ours else found
    elif failure.reason.endswith("ContainerError") and setting_in(failure.words, mentions_of(seen.node.runtime)):
        yield _failed(CONTAINER_FAILING, seen, failure, "The runtime cannot run a container", link, "error")


def pods(node: Node) -> Iterator[Finding | Link]:
    """One finding of each kind, however many pods have the fault."""
    seen = observed(node)
    if seen is None or "sandboxes" not in seen.cri:
        return
    # What the runtime refused before its own last start is history too.
    since = seen.now - seen.age(node.runtime)
    results = [each for failure in seen.pod_failures if failure.time > since for each in _judge(seen, failure)]
    kinds = {(each.id, each.link, each.severity) if isinstance(each, Finding) else each: each for each in results[::-1]}
    yield from kinds.values()


def _blocked(seen: Observed, link: str) -> Iterator[Link]:
    node = seen.node
    if not node.known_runtime:
        return
    if "error" in seen.cri or any(state_of(node, each).kind not in ("idle", "up") for each in node.runtime.daemons):
        yield Link(link, "unknown", f"It cannot be shown while {node.runtime.name} does not answer.")


def _sandbox_image(node: Node) -> Setting | None:
    with suppress(NodereadyError):
        return node.runtime.sandbox_image
    return None


def images(node: Node) -> Iterator[Unknown | Link]:
    seen, image = observed(node), _sandbox_image(node)
    if seen is None:
        return
    if "images" not in seen.cri:
        yield from _blocked(seen, "images")
    elif image and _is_among(str(image.value), seen.cri["images"]):
        yield Link("images", "proved", "The sandbox image is on the node, and no pull of it has failed lately.")
    elif image is None and any(each.ready for each in seen.sandboxes):
        yield Link("images", "proved", "Pods run, so the sandbox image is on the node.")
    elif not node.kubelet.joined or seen.seconds_since_join < STARTING_SECONDS:
        yield Link("images", "later", "The first pod makes the runtime pull the sandbox image.")
    elif image and not any("sandbox image" in each.words for each in seen.pod_failures):
        reason = f"the sandbox image from {image.origin} is not on the node, and no pod has tried to pull it lately"
        yield Unknown("images.sandbox_image", reason)


def _is_among(image: str, names: list[str]) -> bool:
    """The runtime lists an image under its full name, and by its digest without the tag."""
    name, _, digest = image.removeprefix("index.docker.io/").partition("@")
    ending = f"@{digest}" if digest else f"/{name}" if ":" in name.rpartition("/")[2] else f"/{name}:latest"
    return any(f"/{each}".endswith(ending) for each in names)


def pod_network(node: Node) -> Iterator[Finding | Unknown | Link]:
    seen = observed(node)
    if seen is None:
        return
    words = seen.cri.get("conditions", {}).get("NetworkReady")
    if words is None:
        yield from _blocked(seen, "pod_network")
    elif not words:
        if not any(isinstance(each, Link) for each in pods(node)):
            yield Link(
                "pod_network", "proved", "The runtime's network is ready, and no sandbox has failed on it lately."
            )
    elif not node.kubelet.joined or seen.is_joining:
        yield Link("pod_network", "later", "A network add-on has yet to bring the pod network.")
    elif _add_on_is_starting(seen):
        yield Unknown("pod_network.ready", "the node has only just booted, and its network add-on is still starting")
    else:
        words = plain(words)
        origin = origin_of(words, mentions_for_pods(node)) or Origin()
        message = f"{node.runtime.name} has no pod network.{said('It', words)}"
        yield NETWORK_NOT_READY.found(message, origin, quote=words, caused_by=("cni", "reference.missing"))


RUNNING_CHECKS = EVIDENCE = (pods, images, pod_network)

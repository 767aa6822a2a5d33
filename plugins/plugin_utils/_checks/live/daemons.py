"""The links boot, runtime and kubelet: each daemon runs, stays up and answers."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._collect import probes
from ....module_utils._core.findings import Finding, Rule, Unknown
from ..._components.base.daemon import Daemon
from ..._components.live.daemon_state import DaemonState, edited_since, runtime_is_down, state_of
from ..._components.live.observed import STARTING_SECONDS, Observed, observed
from ..._components.node import Node
from ..._components.words.exits import directive_behind
from ..._components.words.mentions import mentions_of
from ..._components.words.origins import origin_of
from ..links import Link
from .signatures import file_for, remedy_for, said, signature_of

NOT_RUNNING = Rule(
    "unit.not_running",
    "error",
    "The kubelet or its runtime has stopped, keeps exiting, hangs or does not serve CRI. The finding quotes its error.",
    "Fix the cause above it, if one is listed. Otherwise correct what the error names, and restart the unit.",
    "restart",
)
RUNTIME_NOT_READY = Rule(
    "runtime.not_ready",
    "error",
    "The runtime answers, but says that it is not ready, or fails the calls that the kubelet makes all the time.",
    "Correct what its answer names, then restart the runtime.",
    "restart",
)
UNHEALTHY = Rule(
    "kubelet.unhealthy",
    "error",
    "The kubelet runs, but its health check fails or does not answer.",
    "Read `journalctl --unit kubelet --boot --lines 50`, then run `systemctl restart kubelet`.",
    "restart",
)
# A kubelet that cannot listen for its health check says so, and tries again every five seconds.
_LISTENS_AGAIN_SECONDS = 15
# Beside the faults of the daemon's own link.
_CAUSES = ("unit", "cgroup", "kubeadm", "boot.not_enabled", "boot.ordering_cycle")


def _link(node: Node, daemon: Daemon) -> str:
    return "kubelet" if daemon is node.kubelet else "runtime"


def _not_running(node: Node, daemon: Daemon, state: DaemonState) -> Finding:
    name, known = daemon.unit.name, signature_of(state.words)
    origin = file_for(node, state.words) or origin_of(state.words or state.exit, mentions_of(daemon))
    origin = directive_behind(daemon, state.exit) or origin
    links = [_link(node, daemon), *([known.link] if known else ())]
    links += ["runtime"] if daemon is node.kubelet and runtime_is_down(node) else []
    restart = f"run `systemctl restart {name}`"
    otherwise = f"Read `journalctl --unit {name} --boot --lines 50`, correct the cause, and {restart}."
    if state.kind == "stopped":
        otherwise = f"Run `systemctl start {name}`."
    elif state.kind == "deaf":
        otherwise = f"Run `systemctl restart {name}`, which makes its socket again."
    elif state.kind == "hangs":
        otherwise = f"Run `systemctl kill --signal CONT {name}`. If it still does not answer, {restart}."
    ending = "" if state.words or not state.exit else f" systemd said: {state.exit}"
    return NOT_RUNNING.found(
        f"{name} {state.detail}.{said('It', state.words)}{ending}",
        origin or daemon.unit.origin,
        remedy=remedy_for(node, state.words, origin, otherwise, restart),
        quote=state.words or state.exit or ("hangs" if state.kind == "hangs" else None),
        link=links[0],
        subject=name,
        caused_by=(*_CAUSES, *(f"link:{link}" for link in links)),
    )


def boot(node: Node) -> Iterator[Finding | Unknown | Link]:
    if node.fact(probes.LIVE) is None:
        return
    states = {daemon: state_of(node, daemon) for daemon in node.daemons}
    for daemon, state in states.items():
        sentence = f"{daemon.unit.name} {state.detail}"
        if state.is_down:
            yield _not_running(node, daemon, state)
            if state.kind in ("stopped", "crashing"):
                exited = f" systemd said: {state.exit}." if state.exit else ""
                yield Link("boot", "failed", f"{sentence}.{exited}", NOT_RUNNING.id)
        elif state.kind == "unsure":
            yield Unknown(f"{daemon.key}.running", sentence, _link(node, daemon))
            yield Link("boot", "unknown", f"{sentence}.")
    if observed(node) and (up := [daemon for daemon, state in states.items() if state.kind == "up"]):
        yield Link("boot", "proved", f"Active and not restarting: {', '.join(each.unit.name for each in up)}.")


def runtime(node: Node) -> Iterator[Finding | Unknown | Link]:
    seen, daemon = observed(node), node.known_runtime
    if seen is None or daemon is None or any(state_of(node, each).kind != "up" for each in daemon.daemons):
        return
    version = (daemon.running.answer or {}).get("version") if daemon.running else None
    words = seen.cri.get("conditions", {}).get("RuntimeReady") or seen.cri.get("error")
    if excuse := seen.excuse(seen.cri.get("error", "")):
        yield Unknown("runtime.conditions", f"{daemon.name} did not give its conditions in time, but {excuse}")
    elif words and seen.age(daemon) > STARTING_SECONDS:
        origin = origin_of(words, mentions_of(daemon))
        yield RUNTIME_NOT_READY.found(f"{daemon.name} is not ready.{said('It', words)}", origin, quote=words)
    elif words or (not seen.cri and daemon.protocol == "cri"):
        yield Unknown("runtime.conditions", words or f"{daemon.name} did not give its conditions in time")
    else:
        yield Link("runtime", "proved", f"{daemon.name} {version} answers{', and is ready' if seen.cri else ''}.")


def kubelet(node: Node) -> Iterator[Finding | Unknown | Link]:
    seen = observed(node)
    if seen is None or not node.kubelet.installed:
        return
    state, healthz = state_of(node, node.kubelet), seen.evidence.get("healthz")
    if state.kind == "up" and node.kubelet.unit.name not in seen.evidence["logs"]:
        yield Unknown("kubelet.log", "the journal did not give the kubelet's lines in time, so failing pods go unseen")
    if state.kind == "idle" and not node.kubelet.joined:
        yield Link("kubelet", "later", "The kubelet starts when the node joins. Its files show no fault.")
    elif state.kind != "up":
        return
    elif reason := seen.evidence.get("healthz_not_asked"):
        yield Unknown("kubelet.healthz", f"the kubelet's health check was not asked: {reason}")
    elif healthz is None or (not healthz["status"] and _listens_elsewhere(seen, healthz["address"])):
        yield Link("kubelet", "proved", "The kubelet stays up. Its health check is turned off, or was not asked.")
    elif healthz["status"] == 200:
        yield Link("kubelet", "proved", f"The kubelet stays up, and answers healthz on {healthz['address']}.")
    elif not node.kubelet.joined and node.kubelet.kubeconfig:
        yield Link("kubelet", "later", "The kubelet runs, and waits for its certificate.")
    else:
        yield _unhealthy(seen, f"{healthz['address']}/healthz gave: {healthz['text']}", bool(healthz["status"]))


def _listens_elsewhere(seen: Observed, asked: str) -> bool:
    """The node takes the address from the unit's command line, and a provisioner keeps its kubelet's flags apart."""
    kubelet = seen.node.kubelet
    if not kubelet.embedded or edited_since(kubelet, seen.now - seen.age(kubelet)):
        return False
    host, _, port = asked.rpartition(":")
    address, number = kubelet.setting("healthzBindAddress"), kubelet.setting("healthzPort")
    is_other_host = address and address.value not in (host, "0.0.0.0", "::")
    return bool(is_other_host or (number and str(number.value) != port))


def _unhealthy(seen: Observed, answer: str, has_answered: bool) -> Finding | Unknown:
    node, age = seen.node, seen.age(seen.node.kubelet)
    words = seen.said(node.kubelet, "healthz server", _LISTENS_AGAIN_SECONDS)
    if not words and age < seen.patience(STARTING_SECONDS):
        return Unknown("kubelet.running", f"the kubelet started {age:.0f} s ago, and {answer}")
    if not words and not has_answered and (excuse := seen.excuse(answer)):
        return Unknown("kubelet.running", f"{answer}, but {excuse}")
    if not words and not has_answered and edited_since(node.kubelet, seen.now - age):
        return Unknown("kubelet.running", f"the kubelet's files have changed since it started, and {answer}")
    words = words or seen.said(node.kubelet, "")
    return UNHEALTHY.found(
        f"The kubelet runs, but {answer}.{said('It last', words)}",
        origin_of(words or "", mentions_of(node.kubelet)),
        quote=words,
        caused_by=("link:runtime", "link:storage", "link:identity"),
    )


RUNNING_CHECKS = EVIDENCE = (boot, runtime, kubelet)

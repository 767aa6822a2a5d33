"""What the cluster holds about this node, and what the kubelet keeps failing to tell it."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterator
from contextlib import suppress

from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.version import parse_version
from ....module_utils._logs.words import plain
from ..._components.live.daemon_state import state_of
from ..._components.live.observed import STARTING_SECONDS, Condition, Observed, observed
from ..._components.live.static_pods import api_server_is_starting
from ..._components.node import Node
from ..._components.words.mentions import mentions_of
from ..._components.words.origins import setting_in
from ..links import LINKS, Link
from .signatures import remedy_for, said

NOT_READY = Rule(
    "cluster.node_not_ready",
    "error",
    "The API server answers, and says that this Node is not Ready.",
    "Fix the cause above it, if one is listed. Otherwise read `journalctl --unit kubelet --boot --lines 50`.",
)
REPORTS_REFUSED = Rule(
    "cluster.reports_refused",
    "error",
    "The API server lets the kubelet read its Node, but keeps refusing its heartbeats. Ready may be out of date.",
    "Fix the cause that the quoted error gives. The fault is in the control plane: etcd, an admission webhook or the "
    "node's rights.",
)
PRESSURE = Rule(
    "cluster.node_pressure",
    "error",
    "The Node has DiskPressure, PIDPressure or NetworkUnavailable, so it takes no new pods. "
    "MemoryPressure is a warning.",
    "Free some of the resource that is running out, or correct `evictionHard`. The kubelet clears the condition five "
    "minutes later.",
)
VERSION_SKEW = Rule(
    "cluster.version_skew",
    "warning",
    "The kubelet is of a later minor release than its API server, or more than three behind it (two before 1.25).",
    "Upgrade the control plane first, and the kubelet one minor release at a time.",
    "drain",
)
FOREIGN_NODE_IP = Rule(
    "cluster.foreign_node_ip",
    "error",
    "`--node-ip` is no address of this node, so the Node gets no current address, and logs and exec cannot reach it.",
    "Give `--node-ip` one of the addresses of `ip -brief address`, or remove it. Then restart the kubelet.",
    "restart",
)
RECURRING = Rule(
    "kubelet.recurring_error",
    "warning",
    "The running kubelet keeps logging an error that names one of its settings.",
    "Correct the setting, then run `systemctl restart kubelet`.",
    "restart",
)
API_ERRORS = r"Failed to (?:update|ensure) lease|Error updating node status|Unable to (?:register|update) node"
# The request never had an answer, or a busy server asked for another try.
_NO_REFUSAL = re.compile(
    r"https://|has been modified|exceeds retry count|timed out|[Tt]imeout|deadline|[Tt]oo many req"
)
_ANY_CAUSE = tuple(f"link:{link}" for link in LINKS)
# With the link that each is about, and its severity.
_BAD_WHEN_TRUE = {
    "DiskPressure": ("storage", "error"),
    "PIDPressure": ("kubelet", "error"),
    "MemoryPressure": ("kubelet", "warning"),
    "NetworkUnavailable": ("pod_network", "error"),
}
_STATUS_SECONDS = 15


def judge_node(seen: Observed) -> Iterator[Finding | Unknown | Link]:
    api, ready = seen.api, seen.condition("Ready") or Condition("Unknown", "it has no status", 0)
    if refusal := _refused_report(seen):
        yield refusal
    elif ready.status == "True":
        yield Link(
            "cluster", "proved", f"The API server at {api['server']} answers, and the Node {api['name']} is Ready."
        )
    else:
        yield _not_ready(seen, ready)
    for kind, (link, severity) in _BAD_WHEN_TRUE.items():
        found = seen.condition(kind)
        if found and found.status == "True" and not (link == "pod_network" and seen.seconds_since_join < 180):
            remedy = (
                "Read the log of the network add-on's pod on this node." if link == "pod_network" else PRESSURE.remedy
            )
            message = f"The Node has {kind}: {found.words}."
            details = {"severity": severity, "link": link, "subject": kind, "quote": found.words, "remedy": remedy}
            yield PRESSURE.found(message, None, caused_by=("storage.full",), **details)
    ours, theirs = seen.node.installed_version("kubelet"), parse_version(api.get("version", ""))
    if ours and theirs and not 0 <= theirs.minor - ours.minor <= (3 if ours >= (1, 25) else 2):
        yield VERSION_SKEW.found(
            f"The kubelet is {ours} and its API server is {theirs}, which Kubernetes does not support."
        )


def _refused_report(seen: Observed) -> Finding | Unknown | None:
    """A cluster that takes no writes cannot mark a Node as NotReady either."""
    lines = (each for each in seen.errors(seen.node.kubelet, _STATUS_SECONDS) if re.search(API_ERRORS, each.text))
    line = min((each for each in lines if not _NO_REFUSAL.search(each.text)), key=lambda each: each.first, default=None)
    if line is None:
        return None
    words = plain(line.text)
    if line.time - line.first < _STATUS_SECONDS:
        return Unknown("cluster.node", f"the kubelet's last report was refused, which may pass: {words}")
    message = f"The API server answers, but keeps refusing the kubelet's reports.{said('The kubelet', words)}"
    remedy = remedy_for(seen.node, words, None, REPORTS_REFUSED.remedy)
    return REPORTS_REFUSED.found(message, remedy=remedy, quote=words, caused_by=("link:identity", "link:control_plane"))


def _not_ready(seen: Observed, ready: Condition) -> Finding | Unknown | Link:
    node, is_about_network = seen.node, "NetworkPluginNotReady" in ready.words
    if seen.is_joining and (is_about_network or seen.seconds_since_join < STARTING_SECONDS):
        return Link("cluster", "later", "The Node has just joined, and becomes Ready once it has a pod network.")
    words = seen.said(node.kubelet, API_ERRORS, _STATUS_SECONDS) if seen.age(node.kubelet) > _STATUS_SECONDS else None
    has_network = seen.cri.get("conditions", {}).get("NetworkReady") == ""
    is_starting = any(0 < seen.age(daemon) < seen.patience(STARTING_SECONDS) for daemon in node.daemons)
    if api_server_is_starting(seen) or (not words and (is_starting or (is_about_network and has_network))):
        return Unknown(
            "cluster.node", f"the Node is not Ready yet, after a start or a repair: {ready.words.rstrip('.')}"
        )
    message = f"The Node {seen.api['name']} is not Ready: {ready.words.rstrip('.')}.{said('The kubelet', words)}"
    return NOT_READY.found(message, quote=ready.words, caused_by=_ANY_CAUSE)


def node_ip(node: Node) -> Iterator[Finding]:
    seen = observed(node)
    if seen is None or not seen.evidence.get("addresses") or node.kubelet.unit.state != "loaded":
        return
    given, own = node.kubelet.flags.setting("node-ip"), set(map(ipaddress.ip_address, seen.evidence["addresses"]))
    for text in str(given.value).split(",") if given and node.kubelet.joined else ():
        with suppress(ValueError):  # The kubelet's own checks tell of a value that is no address.
            address = ipaddress.ip_address(text.strip())
            if given and address not in own and not address.is_unspecified:
                usable = ", ".join(sorted(str(each) for each in own if not each.is_loopback and not each.is_link_local))
                message = f"--node-ip is {address}, and the node's addresses are {usable[:300] or 'none'}."
                message += said("The kubelet", seen.said(node.kubelet, "nodeIP"))
                yield FOREIGN_NODE_IP.found(message, given.origin, subject=str(address))


def recurring(node: Node) -> Iterator[Finding]:
    """A healthy kubelet logs errors too, so only one that lasts and points at a line counts."""
    seen = observed(node)
    if seen is None or any(state_of(node, daemon).kind != "up" for daemon in node.daemons):
        return
    calm = min((seen.age(daemon) for daemon in node.daemons), default=0) - _STATUS_SECONDS
    for line in seen.errors(node.kubelet, calm):
        period = (line.time - line.first) / max(1, line.repeats - 1)
        if line.repeats < 3 or seen.now - line.time > 2 * period + 1 or "pod=" in line.text or "manifest" in line.text:
            continue
        words = plain(line.text)
        if (origin := setting_in(words, mentions_of(node.kubelet))) and origin.line:
            remedy = remedy_for(node, words, origin, RECURRING.remedy, "run `systemctl restart kubelet`")
            message = f"The kubelet keeps logging an error about this line.{said('It', words)}"
            yield RECURRING.found(message, origin, remedy=remedy, quote=words, caused_by=(FOREIGN_NODE_IP.id,))
            return


RUNNING_CHECKS = (node_ip, recurring)

"""A node's readiness: one state for each link, from its verdict and from what the checks could show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ...module_utils._core.errors import NodereadyError
from .._checks.catalog import checks
from .._checks.host.coverage import fails_nothing
from .._checks.links import LINKS, Link, link_of
from .._checks.runner import Verdict
from .._components.node import Node

_PREDICTED = {
    "boot": "No fault was found in the units or their order.",
    "runtime": "No fault was found in the runtime's settings or the programs that they name.",
    "storage": "No fault was found in the daemons' folders.",
    "images": "No fault was found in the registry settings.",
    "pod_network": "No fault was found in the pod network's files.",
    "kubelet": "No fault was found in the kubelet's flags and settings.",
    "identity": "No fault was found in the kubelet's credentials.",
    "cluster": "No fault was found in the kubeconfig, the proxy settings or the host's network.",
    "control_plane": "No fault was found in the static pods or their files.",
}
_AT_THE_JOIN = {
    "pod_network": "The node has not joined. A network add-on usually supplies the pod network afterwards.",
    "identity": "The node has not joined, so it has no certificate yet.",
    "cluster": "The node has not joined a cluster yet.",
}
_STRONGEST_FIRST = ("failed", "unknown", "proved", "later", "predicted")
_API_SERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml"


def readiness(node: Node, verdict: Verdict) -> tuple[Link, ...]:
    """One entry for each link that applies, in order. Leave waived findings out of `verdict`."""
    known = [*_from_verdict(verdict), *_from_checks(node, verdict)]
    chain = []
    for name in LINKS:
        about = [each for each in known if each.link == name] or _without_evidence(node, name)
        strongest = sorted(about, key=lambda each: _STRONGEST_FIRST.index(each.state))[:1]
        chain += [_with_warnings(each, verdict) for each in strongest]
    return tuple(chain)


def describe_readiness(chain: Iterable[Link]) -> list[dict[str, str | None]]:
    return [{**each._asdict(), "finding": each.finding or None} for each in chain]


def _with_warnings(link: Link, verdict: Verdict) -> Link:
    warnings = (each for each in verdict.findings if each.severity == "warning")
    ids = dict.fromkeys(each.id for each in warnings if link_of(each) == link.link)
    return link._replace(evidence=f"{link.evidence} See also {', '.join(ids)}.") if ids else link


def _from_verdict(verdict: Verdict) -> Iterator[Link]:
    for finding in verdict.errors():
        yield Link(link_of(finding), "failed", f"{finding.id}: {finding.message}", finding.id)
    for unknown in (each for each in verdict.unknown if not fails_nothing(each.check)):
        yield Link(link_of(unknown), "unknown", f"{unknown.check} was not checked: {unknown.reason}.")


def _from_checks(node: Node, verdict: Verdict) -> Iterator[Link]:
    errors = {finding.id for finding in verdict.errors()}
    for _, check in checks("EVIDENCE"):
        with suppress(NodereadyError):  # The verdict has the reason, and a link without evidence is not proved.
            for each in (each for each in check(node) if isinstance(each, Link)):
                is_waived = each.state == "failed" and each.finding not in errors
                yield each._replace(state="unknown", finding="") if is_waived else each


def _is_standalone(node: Node) -> bool:
    kubelet = node.kubelet
    runs = kubelet.running and kubelet.running.pid
    return bool(runs and not kubelet.joined and not kubelet.embedded and not kubelet.kubeconfig)


def _without_evidence(node: Node, name: str) -> list[Link]:
    try:
        if name == "control_plane" and not node.files.exists(_API_SERVER):
            return []
        if name in ("identity", "cluster") and _is_standalone(node):
            return []
        if name in _AT_THE_JOIN and not node.kubelet.joined:
            return [Link(name, "later", _AT_THE_JOIN[name])]
    except NodereadyError as error:
        return [Link(name, "unknown", f"It was not checked: {error}.")]
    return [Link(name, "predicted", _PREDICTED[name])]

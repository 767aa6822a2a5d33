"""The verdict on a support bundle. What rests on something that the bundle lacks is unknown, and never a fault."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...module_utils._core.findings import Finding, Unknown
from .._components.base.bundle import FACT, BundleFacts
from .._components.node import Node
from .host.presence import UNREADABLE
from .links import link_of

_ONLY_A_NODE_ANSWERS = {
    "runtime.running": "the runtime's answer",
    "storage.running": "the state of the file systems",
    "images.running": "the runtime's list of images",
    "pod_network.running": "the runtime's network condition",
    "kubelet.running": "the kubelet's health check",
    "cluster.running": "the API server's answer",
    "identity.running": "the API server's verdict on the kubelet's credentials",
}
# Reasons that would send the reader to a node, in place of those above.
_NOT_ASKED = ("run with become", " in time")


def within_bundle(node: Node, results: Iterable[Finding | Unknown]) -> Iterator[Finding | Unknown]:
    """For any other node, the results as they are."""
    bundle: BundleFacts | None = node.facts.get(FACT)
    if bundle is None:
        yield from results
        return
    for each in results:
        if isinstance(each, Finding) and each.id != UNREADABLE.id:
            yield _supported(each, bundle)
        elif isinstance(each, Unknown) and not each.reason.endswith(_NOT_ASKED):
            yield each
    for check, answer in (_ONLY_A_NODE_ANSWERS | bundle["gaps"]).items():
        yield Unknown(check, f"the {bundle['title']} does not give {answer}")


def _supported(finding: Finding, bundle: BundleFacts) -> Finding | Unknown:
    origin = bundle["stand_ins"].get(finding.path or "")
    # A program's own words hold whatever the files are.
    is_shown = finding.quote or origin is None or (origin and finding.severity == "error")
    if not is_shown or finding.id.startswith(tuple(bundle["unjudged"])):
        return Unknown(finding.id, f"the {bundle['title']} holds too little to tell", link_of(finding))
    if origin and finding.line:
        return replace(finding, message=f"{finding.message} The line is that of {origin} in the bundle.", fix=None)
    return finding if origin is None else replace(finding, fix=None)

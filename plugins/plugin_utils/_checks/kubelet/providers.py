"""The configuration of the kubelet's image credential providers."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ..._components.kubelet.providers import provider_faults
from ..._components.node import Node

BAD_PROVIDER = Rule(
    "kubelet.bad_credential_provider",
    "error",
    "The file of `--image-credential-provider-config` does not load, has an `apiVersion` that this kubelet does not "
    "have, or lacks a required key. The kubelet does not start.",
    "Correct the file. Each provider needs `name`, `apiVersion`, `matchImages` and `defaultCacheDuration`.",
    "restart",
)


def providers(node: Node) -> Iterator[Finding]:
    kubelet = node.kubelet
    if kubelet.unit.state != "loaded" or kubelet.service.missing_files:
        return
    try:
        faults = list(provider_faults(kubelet))
    except Unreadable:
        raise
    except FileProblem as problem:
        faults = [(problem.cause, Origin(problem.path, problem.line))]
    for cause, origin in faults:
        message = f"Kubelet {kubelet.version} does not start, because of {origin}: {cause}."
        yield BAD_PROVIDER.found(message, origin, subject=cause)


CHECKS = (providers,)

"""What the controller asks the node to run."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from .._core.version import Version

# The newest configuration API of each kubeadm (kubernetes/kubernetes, cmd/kubeadm/app/apis/kubeadm).
_API_SINCE = (((1, 31), "v1beta4"), ((1, 22), "v1beta3"), ((0,), "v1beta2"))
# Under kubeadm's own API these would be ignored, with only a warning.
_COMPONENT_APIS = {
    "KubeletConfiguration": "kubelet.config.k8s.io/v1beta1",
    "KubeProxyConfiguration": "kubeproxy.config.k8s.io/v1alpha1",
}


@dataclass(frozen=True)
class Request:
    command: str
    timeout: float = 600
    executable: str = "kubeadm"
    wait_for_runtime: bool = True
    reset: bool = False
    args: list[str] = field(default_factory=list, repr=False)
    # At most one of these: the user's own text, or documents into which options were merged.
    config_text: str | None = field(default=None, repr=False)
    documents: list[dict[str, Any]] = field(default_factory=list, repr=False)
    secrets: list[str] = field(default_factory=list, repr=False)
    # What the arguments and the configuration name.
    socket: str | None = None
    endpoint: str | None = None
    registry: str | None = None
    # Without `socket`: each socket that the kubelet may use, with its protocol.
    runtimes: list[tuple[str, str]] = field(default_factory=list)


def render_documents(documents: list[dict[str, Any]], kubeadm: Version) -> str:
    """A document without an apiVersion gets that of its siblings, since kubeadm wants one for all."""
    stated = [each["apiVersion"] for each in documents if str(each.get("apiVersion")).startswith("kubeadm.k8s.io/")]
    api = stated[0] if stated else "kubeadm.k8s.io/" + next(name for since, name in _API_SINCE if kubeadm >= since)
    whole = ({"apiVersion": _COMPONENT_APIS.get(each["kind"], api), **each} for each in documents)
    return "".join(f"---\n{json.dumps(each, ensure_ascii=False)}\n" for each in whole)

"""The dates of the certificates that a node and its control plane use."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ....module_utils._collect.named import OUTLINES
from ....module_utils._collect.paths import Paths
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._fs.summary import PEM
from ....module_utils._host.certificates import Certificate
from ..._components.base.references import certificates_in
from ..._components.cluster.kubeconfig import read_kubeconfig
from ..._components.node import Node
from ..._components.references.every import flag_files

_RENEW = (
    "Check the clock. Then run `kubeadm certs renew all` on each control plane and restart its static pods. "
    "A CA has to be replaced by hand."
)
EXPIRED = Rule(
    "certificate.expired",
    "error",
    "A certificate of the control plane, or the cluster's CA, has expired or is not yet valid. It is a warning for "
    "one that only kubectl uses.",
    _RENEW,
    "restart",
    link="control_plane",
)
EXPIRES_SOON = Rule(
    "certificate.expires_soon",
    "warning",
    "A certificate that nothing renews by itself expires within 30 days, or the kubelet has not renewed its own "
    "certificate in time.",
    _RENEW,
    "restart",
    link="control_plane",
)
KUBELET_EXPIRED = Rule(
    "host.certificate_expired",
    "error",
    "The kubelet's client certificate has expired or is not yet valid, so the API server rejects it. It is a warning "
    "while there is a bootstrap kubeconfig to get a new one with.",
    "Check the clock. If it is right, make a new kubelet.conf with `kubeadm kubeconfig user`, or join the node again.",
    "restart",
    link="identity",
)
_NOTICE = timedelta(days=30)
# cmd/kubeadm/app/constants/constants.go.
_KUBEADM_CERTIFICATES = """
ca apiserver apiserver-kubelet-client apiserver-etcd-client front-proxy-ca front-proxy-client etcd/ca etcd/server
etcd/peer
""".split()
_ADMIN_KUBECONFIGS = ("/etc/kubernetes/admin.conf", "/etc/kubernetes/super-admin.conf")
PREFETCH = Paths(
    named=[
        *((PEM, f"/etc/kubernetes/{folder}/{name}.crt") for folder in ("pki", "ssl") for name in _KUBEADM_CERTIFICATES),
        *((OUTLINES, path) for path in _ADMIN_KUBECONFIGS),
    ]
)


@dataclass(frozen=True)
class _InUse:
    certificate: Certificate
    origin: Origin
    severity: str = "error"
    link: str = "control_plane"


def _now(node: Node) -> datetime:
    return datetime.fromtimestamp(node.now, UTC)


def _deciding(found: list[Certificate] | tuple[Certificate, ...], *, is_authority: bool) -> Certificate:
    """A bundle of CAs lasts as long as its last, and a chain no longer than its first."""
    return max(found, key=lambda each: each.not_after) if is_authority else found[0]


def _in_use(node: Node) -> Iterator[_InUse]:
    files, runs_control_plane = node.files, any(pod.is_control_plane for pod in node.static_pods)
    named = [each for pod in node.static_pods for each in flag_files(pod)]
    paths = {each.name: each.role.endswith(("ca-file", "cafile")) for each in named if each.kind == "certificate"}
    for name in _KUBEADM_CERTIFICATES if node.provisioner.uses_kubeadm else ():
        paths.setdefault(posixpath.join(node.provisioner.pki, f"{name}.crt"), name.endswith("ca"))
    for path, is_authority in paths.items():
        if found := certificates_in(files, path):
            severity = "error" if runs_control_plane or path.endswith("/ca.crt") else "warning"
            link = "control_plane" if runs_control_plane else "cluster"
            yield _InUse(_deciding(found, is_authority=is_authority), Origin(path), severity, link)
    kubeconfigs = dict.fromkeys(_ADMIN_KUBECONFIGS if runs_control_plane else (), "warning")
    kubeconfigs |= {each.name: "error" for each in named if each.role.endswith("kubeconfig")}
    for path, severity in kubeconfigs.items():
        config = read_kubeconfig(files, path)
        if config and config.client and config.client.found:
            yield _InUse(config.client.found[0], config.client.origin, severity)


def _ends_soon(certificate: Certificate, now: datetime) -> bool:
    return certificate.not_after - now < min(_NOTICE, (certificate.not_after - certificate.not_before) / 10)


def _told(certificate: Certificate, now: datetime) -> str:
    state = certificate.problem(now) or f"expires on {certificate.not_after:%Y-%m-%d %H:%M} UTC"
    return f"{state}, and the clock says {now:%Y-%m-%d %H:%M} UTC"


def dates(node: Node) -> Iterator[Finding]:
    now = _now(node)
    for each in _in_use(node) if node.kubelet.joined else ():
        message = f"The certificate in {each.origin.path} {_told(each.certificate, now)}."
        if each.certificate.problem(now):
            yield EXPIRED.found(message, each.origin, severity=each.severity, link=each.link)
        elif each.certificate.not_after - now < _NOTICE:
            yield EXPIRES_SOON.found(message, each.origin, link=each.link)


def identity(node: Node) -> Iterator[Finding]:
    given, now = node.identity.certificate if node.options.purpose == "node" else None, _now(node)
    if given is None:
        return
    certificate, origin = given.found[0], Origin(given.path) if given.path else given.origin
    message = f"The kubelet's client certificate {_told(certificate, now)}."
    if certificate.problem(now):
        yield KUBELET_EXPIRED.found(message, origin, severity="warning" if node.identity.can_bootstrap else "error")
    elif _ends_soon(certificate, now):
        # A kubelet renews it at nine tenths of its life at the latest.
        remedy = "Set `rotateCertificates: true` with `kubelet_config`; if it is set, see `kubectl get csr`."
        yield EXPIRES_SOON.found(message, origin, link="identity", remedy=remedy)


CHECKS = (dates, identity)

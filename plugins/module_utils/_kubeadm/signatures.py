"""What kubeadm and the kubelet print, and what it means.

Python and the guard's `grep -E` both read these patterns, so they keep to POSIX extended syntax.
The texts are those in the kubeadm binaries from 1.18 to 1.34; those with a prefix such as I0102 need --v=1 or more.
"""

from __future__ import annotations

from typing import NamedTuple

from .._core.findings import Rule
from . import rules

RUNTIME, RESET, STARTUP = "runtime", "reset", "startup"
PREFLIGHT, IMAGE_PULL, DISCOVERY, ETCD_JOIN = "preflight", "image-pull", "discovery", "etcd-join"
# Up to here kubeadm has written nothing, so it can be run again.
HARMLESS_PHASES = (RUNTIME, STARTUP, PREFLIGHT, IMAGE_PULL, DISCOVERY)
KUBELET_PHASES = ("kubelet-start", "wait-control-plane", "tls-bootstrap", ETCD_JOIN, "upload-config")

ETCD_MEMBER_ADDITION = r"\[etcd\] (Adding etcd member|Announced new etcd member)"

# The last line that matches any of these gives the phase, and of those that it matches, the first.
PHASE_MARKS = (
    (IMAGE_PULL, r"\[preflight\] Pulling images|\] pulling:? "),
    (
        DISCOVERY,
        r"\[preflight\] Discovering cluster-info|\[discovery\] |couldn.t validate the identity",
    ),
    (PREFLIGHT, r"\[preflight\] Running pre-flight checks"),
    (ETCD_JOIN, ETCD_MEMBER_ADDITION),
    ("download-certs", r"^\[download-certs\]"),
    ("certs", r"^\[certs\]"),
    ("kubeconfig", r"^\[kubeconfig\]"),
    ("control-plane", r"^\[control-plane\]"),
    ("check-etcd", r"^\[check-etcd\]"),
    ("tls-bootstrap", r"Waiting for the kubelet to perform the TLS Bootstrap"),
    ("kubelet-start", r"^\[kubelet-start\]"),
    ("wait-control-plane", r"^\[wait-control-plane\]"),
    ("upload-config", r"^\[upload-config\]"),
    ("upload-certs", r"^\[upload-certs\]"),
    ("mark-control-plane", r"^\[mark-control-plane\]"),
    ("bootstrap-token", r"^\[bootstrap-token\]"),
    ("kubelet-finalize", r"^\[kubelet-finalize\]"),
    # An add-on is announced only once it is installed.
    ("addon", r"^\[addons\]|error execution phase addon/"),
)

# kubeadm puts this on the last error's line when that error has no line end.
PREFLIGHT_ADVICE = r"\[preflight\] If you know what.*"
# Never evidence: checks that were told not to count, the normal state before a network add-on is installed,
# client-go's chatter, a poll that its own deadline cut short, and Go's stack traces.
NOISE = (
    r"\[WARNING |no network config found|cni plugin not initialized|NetworkPluginNotReady|No networks found"
    r"|Feature gate default state|rate limiter Wait|To see the stack trace|^$"
    r"|^[^ ]*\.go:[0-9]+$|^(k8s\.io|github\.com|golang\.org)/[^ ]*$|^(runtime|main)\.[A-Za-z]+$|\.s:[0-9]+$"
)


class Signature(NamedTuple):
    rule: Rule
    pattern: str


_CLOCK = (
    Signature(rules.CERTIFICATE_EXPIRED, r"x509: .*current time [^ ]+ is after"),
    Signature(rules.CLOCK_SKEW, r"x509: certificate has expired or is not yet valid"),
)
_RUNTIME = (
    Signature(rules.CRI_DISABLED, r"unknown service runtime\.v1"),
    Signature(
        rules.RUNTIME_NOT_READY,
        r"\[ERROR (CRI|Service-Docker)\]|container runtime is not running|failed to create new CRI"
        r"|could not connect to the container runtime",
    ),
)
_SILENCE = r"i/o timeout|TLS handshake timeout|[Tt]imeout (exceeded while )?awaiting|deadline exceeded"

# For kubeadm's log, by phase. Where a line matches several, the first counts.
IN_LOG = {
    PREFLIGHT: (
        *_RUNTIME,
        Signature(rules.LEFTOVERS, r"\[ERROR (FileAvailable|DirAvailable)"),
        Signature(rules.PREFLIGHT_FAILED, r"\[ERROR "),
    ),
    IMAGE_PULL: (
        *_RUNTIME,
        Signature(rules.IMAGE_PULL_STALLED, rf"[Ff]ailed to pull image.*({_SILENCE})"),
        Signature(rules.IMAGE_PULL_REFUSED, r"[Ff]ailed to pull image"),
    ),
    DISCOVERY: (
        Signature(rules.TOKEN_INVALID, r"(not find a|not yet contain a|verify) JWS signature|invalid for this cluster"),
        Signature(rules.TOKEN_INVALID, r"kubeadm-config ConfigMap.*Unauthorized"),
        Signature(rules.CA_HASH_MISMATCH, r"none of the public keys"),
        *_CLOCK,
        # Go gives a proxy's refusal to CONNECT as the bare text of its status.
        Signature(
            rules.NO_PROXY_MISSING,
            r"proxyconnect|Get .?https://[^ ]* (Forbidden|Bad Gateway|Service Unavailable|Gateway Time|Proxy Auth)",
        ),
        Signature(rules.ENDPOINT_UNRESOLVABLE, r"dial tcp: lookup "),
        Signature(rules.ENDPOINT_REFUSED, r"connection refused"),
        Signature(rules.ENDPOINT_UNREACHABLE, rf"no route to host|network is unreachable|{_SILENCE}"),
    ),
    ETCD_JOIN: (Signature(rules.ETCD_JOIN_FAILED, r"error execution phase [^ ]*etcd"),),
    "download-certs": (
        Signature(rules.CERTIFICATE_KEY_INVALID, r"error decoding (secret data|certificate key)|certs. was not found"),
    ),
}

# For the kubelet's journal, in KUBELET_PHASES.
IN_KUBELET_JOURNAL = (
    Signature(rules.DRIVER_MISMATCH, r"is different from docker cgroup driver|expected cgroupsPath to be of format"),
    Signature(rules.DRIVER_MISMATCH, r"cgroup-parent for systemd cgroup should be a valid slice"),
    *_CLOCK,
    Signature(rules.IMAGE_PULL_REFUSED, r"failed to get sandbox image|[Ff]ailed to pull image"),
    Signature(
        rules.KUBELET_FAILING,
        r"[Ff]ailed to run [Kk]ubelet|Failed to start ContainerManager|unknown flag|failed to validate kubelet conf",
    ),
)

# A registry's considered answer, which another attempt would only get again.
FINAL_PULL_ANSWER = r"not found|NotFound|manifest unknown|[Uu]nauthorized|[Ff]orbidden|denied|x509|invalid reference"

# etcd comes first because the API server exits without it, and the other two without the API server.
CONTROL_PLANE_PODS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")

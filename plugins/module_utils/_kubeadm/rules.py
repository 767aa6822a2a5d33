"""Why a bootstrap fails, most basic cause first: where several are found, the earliest here explains the others."""

from __future__ import annotations

from .._core.findings import Rule


def _error(name: str, cause: str, remedy: str) -> Rule:
    return Rule(f"kubeadm.{name}", "error", cause, remedy)


CRI_DISABLED = _error(
    "cri_disabled",
    "The runtime answers, but has no CRI service.",
    "Take CRI out of disabled_plugins, or correct the setting that its plugin rejected, and restart the runtime.",
)
RUNTIME_NOT_READY = _error(
    "runtime_not_ready",
    "The container runtime does not answer.",
    "Start the runtime, or read in its journal why it stops. Check that criSocket names its socket.",
)
LEFTOVERS = _error(
    "leftovers",
    "Files of an earlier init or join are in the way.",
    "Run kubeadm reset on the node, or run the bootstrap again with `reset: true`. That deletes /etc/kubernetes/pki "
    "and local etcd data.",
)
IMAGE_PULL_STALLED = _error(
    "image_pull_stalled",
    "An image pull does not finish.",
    "Check the route to the registry and the runtime's own proxy settings, use a mirror, or preload the images.",
)
IMAGE_PULL_REFUSED = _error(
    "image_pull_refused",
    "The registry cannot be reached, or does not hand out an image.",
    "Check imageRepository, kubernetesVersion, and the runtime's registry credentials and proxy settings.",
)
PREFLIGHT_FAILED = _error(
    "preflight_failed", "One of kubeadm's preflight checks fails.", "Correct what the check names, and run again."
)
DRIVER_MISMATCH = _error(
    "driver_mismatch",
    "The kubelet and the runtime use different cgroup drivers.",
    "Give the runtime the cgroupDriver of the cluster's KubeletConfiguration. Then run kubeadm reset, and try again.",
)
CLOCK_SKEW = _error(
    "clock_skew",
    "This node's clock disagrees with the cluster's, so certificates are not valid for it.",
    "Synchronise the clocks of this node and the control plane, and order the bootstrap after time-sync.target.",
)
CERTIFICATE_EXPIRED = _error(
    "certificate_expired",
    "By this node's clock, a certificate of the cluster has expired.",
    "If this node's clock is right, run kubeadm certs check-expiration on a control plane and renew.",
)
KUBELET_FAILING = _error(
    "kubelet_failing",
    "The kubelet exits or never becomes healthy.",
    "Read journalctl -b -u kubelet and run the audit.",
)
CONTROL_PLANE_CRASHING = _error(
    "control_plane_crashing",
    "A control-plane pod keeps exiting.",
    "Correct what its error names, often a value in extraArgs; then run kubeadm reset, and try again.",
)
TOKEN_INVALID = _error(
    "token_invalid",
    "The bootstrap token has expired, or the cluster does not know it.",
    "Make another with kubeadm token create. If a new one fails too, check that kube-controller-manager runs.",
)
CA_HASH_MISMATCH = _error(
    "ca_hash_mismatch",
    "The cluster's CA is not the one that the join pins.",
    "Check that the endpoint is the intended cluster's; take the hash from kubeadm token create --print-join-command.",
)
CERTIFICATE_KEY_INVALID = _error(
    "certificate_key_invalid",
    "The uploaded control-plane certificates have expired, or the key does not open them.",
    "Run kubeadm init phase upload-certs --upload-certs on a control plane, and join with the key that it prints.",
)
ENDPOINT_UNRESOLVABLE = _error(
    "endpoint_unresolvable",
    "The API endpoint's name does not resolve.",
    "Check the name, its DNS record and this node's /etc/resolv.conf.",
)
ENDPOINT_REFUSED = _error(
    "endpoint_refused",
    "The API endpoint refuses connections.",
    "Check the port, that the API server runs, and that the load balancer has a healthy backend.",
)
ENDPOINT_UNREACHABLE = _error(
    "endpoint_unreachable",
    "Nothing comes back from the API endpoint.",
    "Check the address, routes, firewalls and security groups between this node and the endpoint.",
)
NO_PROXY_MISSING = _error(
    "no_proxy_missing",
    "kubeadm sends its API requests to a proxy, because NO_PROXY does not cover the endpoint.",
    "Add the endpoint's host to NO_PROXY for kubeadm and the kubelet.",
)
ETCD_JOIN_FAILED = _error(
    "etcd_join_failed",
    "kubeadm gave up while adding this control plane's etcd member.",
    "Check etcd's health and ports 2379 and 2380. Remove a member that never started before you reset this node.",
)
ETCD_JOIN_OVERDUE = _error(
    "etcd_join_overdue",
    "The deadline passed while a control plane was adding its etcd member, so kubeadm was left running.",
    "Let it finish, then check etcdctl member list. Remove a member that never started before you reset this node.",
)
TIMED_OUT = _error(
    "timed_out", "kubeadm did not finish in time, and the cause is not known.", "Read its log, or allow more time."
)
INTERRUPTED = _error(
    "interrupted", "kubeadm was ended from outside, as by a reboot.", "Read its log; then reset and run again."
)
FAILED = _error("failed", "kubeadm failed, and the cause is not known.", "Read its last lines and its log.")

CAUSES = {rule.id: rule for rule in list(globals().values()) if isinstance(rule, Rule)}
VAGUE = (TIMED_OUT.id, INTERRUPTED.id, FAILED.id)

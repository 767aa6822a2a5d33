"""The flags of `server` and `agent`, which are also the keys of config.yaml.

The source is pkg/cli/cmds in rancher/rke2 from 1.21 to 1.36, which must list every flag of k3s too. `name:N` came in
some patch of 1.N, and `name<N` is gone from 1.N.
"""

from __future__ import annotations

import re
from typing import NamedTuple

OLDEST, NEWEST = (1, 21), (1, 36)
SHORT = {
    "c": "config",
    "d": "data-dir",
    "i": "node-ip",
    "l": "log",
    "o": "write-kubeconfig",
    "s": "server",
    "t": "token",
}

_ALL = """airgap-extra-registry alsologtostderr config container-runtime-endpoint data-dir debug default-runtime:26
disable-default-registry-endpoint:26 image-credential-provider-bin-dir image-credential-provider-config kube-proxy-arg
kubelet-arg lb-server-port log node-external-dns:29 node-external-ip node-internal-dns:29 node-ip node-label node-name
node-taint nonroot-devices:29 private-registry protect-kernel-defaults resolv-conf selinux server snapshotter token
token-file v vmodule"""
_AGENTS = "bind-address:27 enable-pprof:27"
_SERVERS = """advertise-address agent-token agent-token-file bind-address cluster-cidr cluster-dns cluster-domain
cluster-reset cluster-reset-restore-path disable disable-agent disable-apiserver disable-cloud-controller
disable-controller-manager disable-etcd disable-kube-proxy disable-scheduler egress-selector-mode:22
embedded-registry:26 enable-pprof:22 etcd-arg etcd-disable-snapshots etcd-expose-metrics etcd-s3 etcd-s3-access-key
etcd-s3-bucket etcd-s3-bucket-lookup-type:30 etcd-s3-config-secret:27 etcd-s3-endpoint etcd-s3-endpoint-ca
etcd-s3-folder etcd-s3-insecure etcd-s3-proxy:27 etcd-s3-region etcd-s3-retention:31 etcd-s3-secret-key
etcd-s3-session-token:29 etcd-s3-skip-ssl-verify etcd-s3-timeout etcd-snapshot-compress etcd-snapshot-dir
etcd-snapshot-name etcd-snapshot-reconcile-interval:29 etcd-snapshot-retention etcd-snapshot-schedule-cron
helm-controller-arg:34 helm-job-image:24 kube-apiserver-arg kube-controller-manager-arg kube-scheduler-arg
multi-cluster-cidr:26<29 secrets-encryption secrets-encryption-provider:30 service-cidr service-node-port-range
servicelb-namespace:23 supervisor-metrics:27 tls-san tls-san-security:24 write-kubeconfig write-kubeconfig-group:27
write-kubeconfig-mode write-kubeconfig-name:36 system-default-registry"""
_K3S = """cluster-secret<26 disable-selinux<26 docker flannel-cni-conf:22 flannel-conf flannel-iface
image-service-endpoint:25 no-flannel<26 pause-image prefer-bundled-bin:23 rootless vpn-auth-file:25 vpn-auth:25
with-node-id"""
_K3S_SERVER = """advertise-port apiserver-bind-address:29 apiserver-port:29 cluster-init datastore-cafile
datastore-certfile datastore-endpoint datastore-keyfile default-local-storage-path disable-helm-controller
disable-network-policy flannel-backend flannel-external-ip:23 flannel-ipv6-masq:22 https-listen-port kine-tls:27
kube-cloud-controller-arg kube-cloud-controller-manager-arg kube-controller-arg no-deploy<26 supervisor-port:29"""
_PODS = "kube-apiserver kube-scheduler kube-controller-manager kube-proxy etcd cloud-controller-manager".split()
_RKE2 = """audit-policy-file cloud-provider-config cloud-provider-name control-plane-probe-configuration:24
control-plane-resource-limits control-plane-resource-requests kubelet-path node-name-from-cloud-provider-metadata:29
pod-security-admission-config-file:25 profile system-default-registry with-node-id:24 pause-image runtime-image
""" + " ".join(f"{pod}-{what}" for pod in _PODS for what in ("image", "extra-mount", "extra-env"))
_RKE2_SERVER = """cni datastore-cafile:27 datastore-certfile:27 datastore-endpoint:27 datastore-keyfile:27
enable-servicelb:23 ingress-controller:31 kube-cloud-controller-manager-arg:25 prime:33"""

SWITCHES = frozenset(
    """alsologtostderr cluster-init cluster-reset debug disable-agent disable-apiserver disable-apiserver-lb
    disable-cloud-controller disable-controller-manager disable-default-registry-endpoint disable-etcd
    disable-helm-controller disable-kube-proxy disable-network-policy disable-scheduler docker embedded-registry
    enable-pprof enable-servicelb etcd-disable-snapshots etcd-expose-metrics etcd-s3 etcd-s3-insecure
    etcd-s3-skip-ssl-verify etcd-snapshot-compress flannel-external-ip flannel-ipv6-masq nonroot-devices
    prefer-bundled-bin protect-kernel-defaults rootless secrets-encryption selinux supervisor-metrics tls-san-security
    with-node-id""".split()
)


class Releases(NamedTuple):
    since: tuple[int, int]
    gone: tuple[int, int]


def _table(*lists: str) -> dict[str, Releases]:
    rows = re.findall(r"([a-z][\w-]*)(?::(\d+))?(?:<(\d+))?", " ".join(lists))
    return {name: Releases((1, int(since or 0)), (1, int(gone or 9999))) for name, since, gone in rows}


# By program and role.
FLAGS = {
    ("k3s", "agent"): _table(_ALL, _AGENTS, _K3S, "disable-apiserver-lb:25"),
    ("k3s", "server"): _table(_ALL, _SERVERS, _K3S, _K3S_SERVER),
    ("rke2", "agent"): _table(_ALL, _AGENTS, _RKE2),
    ("rke2", "server"): _table(_ALL, _SERVERS, _RKE2, _RKE2_SERVER),
}

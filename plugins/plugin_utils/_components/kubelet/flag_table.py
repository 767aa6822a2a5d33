"""What the table does not tell of the kubelet's flags: the keys that they set, and which can simply be dropped."""

from __future__ import annotations

from ....module_utils._host.daemons import DAEMONS
from ..base.flags import FlagSyntax
from ..tables.table import KUBELET, Life

# Flags that override a key of the configuration file. Most spell it in dashes; the others name it.
_WITH_KEYS = """
    address allowed-unsafe-sysctls anonymous-auth:authentication.anonymous.enabled
    authentication-token-webhook:authentication.webhook.enabled
    authentication-token-webhook-cache-ttl:authentication.webhook.cacheTTL authorization-mode:authorization.mode
    authorization-webhook-cache-authorized-ttl:authorization.webhook.cacheAuthorizedTTL
    authorization-webhook-cache-unauthorized-ttl:authorization.webhook.cacheUnauthorizedTTL cgroup-driver cgroup-root
    cgroups-per-qos:cgroupsPerQOS client-ca-file:authentication.x509.clientCAFile cluster-dns:clusterDNS cluster-domain
    container-log-max-files container-log-max-size container-runtime-endpoint
    contention-profiling:enableContentionProfiling cpu-cfs-quota:cpuCFSQuota cpu-cfs-quota-period:cpuCFSQuotaPeriod
    cpu-manager-policy cpu-manager-policy-options cpu-manager-reconcile-period enable-controller-attach-detach
    enable-debugging-handlers enable-server enforce-node-allocatable event-burst event-qps:eventRecordQPS eviction-hard
    eviction-max-pod-grace-period eviction-minimum-reclaim eviction-pressure-transition-period eviction-soft
    eviction-soft-grace-period fail-cgroupv1:failCgroupV1 fail-swap-on feature-gates file-check-frequency hairpin-mode
    healthz-bind-address healthz-port http-check-frequency image-gc-high-threshold:imageGCHighThresholdPercent
    image-gc-low-threshold:imageGCLowThresholdPercent image-service-endpoint iptables-drop-bit iptables-masquerade-bit
    kernel-memcg-notification kube-api-burst:kubeAPIBurst kube-api-content-type:contentType kube-api-qps:kubeAPIQPS
    kube-reserved kube-reserved-cgroup kubelet-cgroups local-storage-capacity-isolation logging-format:logging.format
    make-iptables-util-chains:makeIPTablesUtilChains manifest-url:staticPodURL max-open-files max-pods
    memory-manager-policy minimum-image-ttl-duration:imageMinimumGCAge node-status-max-images
    node-status-update-frequency oom-score-adj pod-cidr:podCIDR pod-manifest-path:staticPodPath
    pod-max-pids:podPidsLimit pods-per-core port protect-kernel-defaults provider-id:providerID qos-reserved
    read-only-port register-node register-with-taints registry-burst registry-qps:registryPullQPS
    reserved-cpus:reservedSystemCPUs reserved-memory resolv-conf rotate-certificates
    rotate-server-certificates:serverTLSBootstrap runonce:runOnce runtime-request-timeout seccomp-default
    serialize-image-pulls streaming-connection-idle-timeout sync-frequency system-cgroups system-reserved
    system-reserved-cgroup tls-cert-file tls-cipher-suites tls-min-version tls-private-key-file topology-manager-policy
    topology-manager-policy-options topology-manager-scope v:logging.verbosity volume-plugin-dir volume-stats-agg-period
""".split()
# Removed flags that can be dropped with no loss, whatever their value.
_NEEDLESS = """
    add-dir-header allow-privileged alsologtostderr application-metrics-count-limit boot-id-file cni-bin-dir
    cni-cache-dir cni-conf-dir container-hints docker docker-env-metadata-whitelist docker-only docker-root docker-tls
    docker-tls-ca docker-tls-cert docker-tls-key enable-load-reader event-storage-age-limit event-storage-event-limit
    experimental-check-node-capabilities-before-mount global-housekeeping-interval image-pull-progress-deadline
    iptables-drop-bit iptables-masquerade-bit log-backtrace-at log-cadvisor-usage log-file-max-size logtostderr
    master-service-namespace network-plugin-mtu non-masquerade-cidr one-output pod-infra-container-image
    really-crash-for-testing redirect-container-streaming skip-headers skip-log-headers stderrthreshold
""".split()
# Switches that old guides still give, and that went before the table's first release.
_GONE_BEFORE = dict.fromkeys(("allow-privileged", "containerized"), Life((1, 0), (1, 16), "bool"))
# The values with which a removed flag asks for what every later kubelet does anyway.
_NOW_BUILT_IN = {
    *(("container-runtime", "remote"), ("network-plugin", "cni"), ("network-plugin", "")),
    ("containerd", DAEMONS["containerd"].socket),
    ("containerd-namespace", "k8s.io"),
}


def _keys(entry: str) -> tuple[str, ...]:
    flag, _, keys = entry.partition(":")
    first, *rest = flag.split("-")
    return tuple(keys.split(".")) if keys else (first + "".join(map(str.title, rest)),)


FLAG_OF_KEYS = {_keys(entry): entry.partition(":")[0] for entry in _WITH_KEYS}
FLAG_TYPES = KUBELET.ever("flags") | {name: life.first_value for name, life in _GONE_BEFORE.items()}
SYNTAX = FlagSyntax(
    switches=frozenset(name for name, kind in FLAG_TYPES.items() if kind == "bool"),
    short={"v": "v", "h": "help"},
    underscores_as_dashes=True,
)


def life_of(flag: str) -> Life | None:
    return KUBELET.life("flags", flag) or _GONE_BEFORE.get(flag)


def flag_owner(keys: tuple[str, ...]) -> tuple[str, ...] | None:
    """These keys or those of a mapping above them, when a flag sets it."""
    return next((keys[:depth] for depth in (3, 2, 1) if keys[:depth] in FLAG_OF_KEYS), None)


def can_be_dropped(flag: str, value: str | None) -> bool:
    return (flag, value) in _NOW_BUILT_IN or flag in _NEEDLESS

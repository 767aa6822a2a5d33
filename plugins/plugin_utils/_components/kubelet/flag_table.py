"""The kubelet's flags by release, from running kubelet 1.17 to 1.34.

No build of 1.19 or 1.26 to 1.28 was run: boundaries there come from the release notes.
"""

from __future__ import annotations

from ..base.flags import FlagSyntax

CHECKED_THROUGH = (1, 34)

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
_WITHOUT_KEYS = """
    application-metrics-count-limit boot-id-file bootstrap-kubeconfig cert-dir cloud-provider config config-dir
    container-hints containerd containerd-namespace enable-load-reader event-storage-age-limit event-storage-event-limit
    exit-on-lock-contention experimental-allocatable-ignore-eviction experimental-mounter-path
    global-housekeeping-interval help hostname-override housekeeping-interval image-credential-provider-bin-dir
    image-credential-provider-config kubeconfig lock-file log-cadvisor-usage log-flush-frequency
    log-json-info-buffer-size log-json-split-stream log-text-info-buffer-size log-text-split-stream machine-id-file
    manifest-url-header maximum-dead-containers maximum-dead-containers-per-container minimum-container-ttl-duration
    node-ip node-labels root-dir runtime-cgroups storage-driver-buffer-duration storage-driver-db storage-driver-host
    storage-driver-password storage-driver-secure storage-driver-table storage-driver-user version vmodule
""".split()
_SWITCHES = """
    add-dir-header alsologtostderr anonymous-auth authentication-token-webhook cgroups-per-qos contention-profiling
    cpu-cfs-quota docker-only docker-tls enable-cadvisor-json-endpoints enable-controller-attach-detach
    enable-debugging-handlers enable-load-reader enable-server exit-on-lock-contention
    experimental-allocatable-ignore-eviction experimental-check-node-capabilities-before-mount
    experimental-kernel-memcg-notification experimental-logging-sanitization fail-cgroupv1 fail-swap-on help
    keep-terminated-pod-volumes kernel-memcg-notification local-storage-capacity-isolation log-cadvisor-usage
    log-json-split-stream log-text-split-stream logtostderr make-iptables-util-chains one-output protect-kernel-defaults
    really-crash-for-testing redirect-container-streaming register-node register-schedulable rotate-certificates
    rotate-server-certificates runonce seccomp-default serialize-image-pulls skip-headers skip-log-headers
    storage-driver-secure version allow-privileged containerized experimental-dockershim
""".split()

# By the first minor release that refuses them. A * marks a flag that can be dropped with no loss, whatever its value.
_REMOVED = {
    16: "allow-privileged* containerized",
    19: "bootstrap-checkpoint-path experimental-dockershim experimental-dockershim-root-directory",
    21: "enable-cadvisor-json-endpoints",
    22: "chaos-chance redirect-container-streaming*",
    23: "experimental-bootstrap-kubeconfig seccomp-profile-root",
    24: """cni-bin-dir* cni-cache-dir* cni-conf-dir* docker* docker-endpoint docker-env-metadata-whitelist* docker-only*
        docker-root* docker-tls* docker-tls-ca* docker-tls-cert* docker-tls-key* dynamic-config-dir
        experimental-check-node-capabilities-before-mount* experimental-logging-sanitization
        image-pull-progress-deadline* network-plugin network-plugin-mtu* non-masquerade-cidr*
        really-crash-for-testing*""",
    25: "experimental-kernel-memcg-notification",
    26: """add-dir-header* alsologtostderr* log-backtrace-at* log-dir log-file log-file-max-size* logtostderr*
        one-output* skip-headers* skip-log-headers* stderrthreshold*""",
    27: "container-runtime master-service-namespace*",
    30: "azure-container-registry-config",
    31: "iptables-drop-bit* iptables-masquerade-bit* keep-terminated-pod-volumes",
    34: "cloud-config register-schedulable",
    35: "pod-infra-container-image*",
}
_ADDED = {
    19: "containerd-namespace kernel-memcg-notification logging-format",
    20: "experimental-logging-sanitization image-credential-provider-bin-dir image-credential-provider-config"
    " one-output topology-manager-scope",
    21: "memory-manager-policy reserved-memory",
    22: "cpu-manager-policy-options seccomp-default",
    23: "log-json-info-buffer-size log-json-split-stream",
    25: "local-storage-capacity-isolation",
    26: "topology-manager-policy-options",
    28: "config-dir",
    30: "log-text-info-buffer-size log-text-split-stream",
    31: "fail-cgroupv1",
}
# The values with which a removed flag asks for what every later kubelet does anyway.
_NOW_BUILT_IN = {("container-runtime", "remote"), ("network-plugin", "cni"), ("network-plugin", "")}


def _keys(entry: str) -> tuple[str, ...]:
    flag, _, keys = entry.partition(":")
    first, *rest = flag.split("-")
    return tuple(keys.split(".")) if keys else (first + "".join(map(str.title, rest)),)


FLAG_OF_KEYS = {_keys(entry): entry.partition(":")[0] for entry in _WITH_KEYS}
REMOVED_IN = {flag.rstrip("*"): (1, minor) for minor, flags in _REMOVED.items() for flag in flags.split()}
ADDED_IN = {flag: (1, minor) for minor, flags in _ADDED.items() for flag in flags.split()}
KNOWN = frozenset((*FLAG_OF_KEYS.values(), *_WITHOUT_KEYS, *REMOVED_IN))
SYNTAX = FlagSyntax(switches=frozenset(_SWITCHES), short={"v": "v", "h": "help"}, underscores_as_dashes=True)


def flag_owner(keys: tuple[str, ...]) -> tuple[str, ...] | None:
    """These keys or those of a mapping above them, when a flag sets it."""
    return next((keys[:depth] for depth in (3, 2, 1) if keys[:depth] in FLAG_OF_KEYS), None)


def can_be_dropped(flag: str, value: str | None) -> bool:
    return (flag, value) in _NOW_BUILT_IN or any(f"{flag}*" in flags.split() for flags in _REMOVED.values())

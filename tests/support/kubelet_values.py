"""Kubelet configurations on either side of every rule, and the model's verdict on them.

A case is a mapping of dotted keys, and of flags with their dashes, to values.
"""

import json

from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.kubelet.arguments import arguments
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.kubelet.configuration import configuration
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.kubelet.values import values
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.kubelet.keys import HEADER
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.tables.table import KUBELET

from .modules import with_node
from .nodes import CONFIG_YAML, FLAGS_ENV, containerd_node

SOCKET = "unix:///run/containerd/containerd.sock"
BY_TYPE = {
    "bool": (True, False, "true"),
    "string": ("", "x", 1),
    "duration": ("0s", "-1s", "500ms", "4s", "10m", "1d"),
    "duration or nanoseconds": (0, 5000000000, "5s", "-1s"),
    "float64": (0, 0.5, 1.5),
    "quantity": ("0", "64Ki", "lots"),
    **dict.fromkeys(("int32", "int64", "uint32"), (-2, 0, 1, 2, 65536, 2**31)),
    **dict.fromkeys(("list", "map", "struct"), ("x",)),
}
# In place of the values of their type: these name something on the node, or make the kubelet look at the node.
ON_THE_NODE = {
    **dict.fromkeys(("tlsCertFile", "tlsPrivateKeyFile", "authentication.x509.clientCAFile", "cgroupRoot"), ("",)),
    **dict.fromkeys(("kubeletCgroups", "staticPodURL", "contentType", "cgroupDriver", "imageServiceEndpoint"), ("",)),
    **dict.fromkeys(("failSwapOn", "protectKernelDefaults", "failCgroupV1", "kernelMemcgNotification"), (False,)),
    "containerRuntimeEndpoint": (SOCKET,),
    "volumePluginDir": ("/run/volume-plugins",),
    "address": ("127.0.0.1",),
    "healthzBindAddress": ("127.0.0.1",),
    "tracing.endpoint": ("127.0.0.1:1", "http://127.0.0.1:1"),
    "port": (-1, 0, 10251, 65536),
    "readOnlyPort": (-1, 0, 10256, 65536),
    "healthzPort": (-1, 0, 10249, 65536),
    "maxOpenFiles": (-1, 0, 65536),
    "logging.verbosity": (-1, 2, 2**31),
    "podsPerCore": (-1, 0, 10),
    "runOnce": (False,),
}


def each(name, *choices, **beside):
    """In a keyword, __ stands for a dot."""
    return [{name: choice, **{key.replace("__", "."): v for key, v in beside.items()}} for choice in choices]


def gated(gate, *cases):
    return [case | {f"featureGates.{gate}": state} for case in cases for state in (True, False)]


STATIC = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}
PINNED = [{"numaNode": 0, "limits": {"memory": "100Mi"}}]
CPU_OPTIONS = "full-pcpus-only distribute-cpus-across-numa distribute-cpus-across-cores strict-cpu-reservation x"
CHOSEN = [
    *each("evictionHard", *({"memory.available": v} for v in ("500Mi", "5%", "500MB", "0", "-1Mi", "101%", "x%", ""))),
    *each("evictionHard", *({name: "1%"} for name in ("pid.available", "containerfs.available", "disk.available"))),
    *each("evictionSoft", {"memory.available": "1%"}, {"memory.available": "0%"}),
    *each("evictionSoftGracePeriod", *({"memory.available": v} for v in ("1m", "60", "-1m")), {"x": "1m"}),
    *each("evictionSoft", {"memory.available": "1%"}, evictionSoftGracePeriod={"memory.available": "1m"}),
    *each("evictionMinimumReclaim", *({"nodefs.available": v} for v in ("0Mi", "0%", "5%", "-1", "1GB"))),
    *each("kubeReserved", {"cpu": "100m", "pid": "100"}, {"gpu": "1"}, {"cpu": "-1"}, {"cpu": 1}, {"cpu": ""}),
    *each("systemReserved", {"memory": "1GB"}, {"memory": "1e8"}, {"ephemeral-storage": "0.5Gi"}),
    *each("qosReserved", {"memory": "50%"}, {"memory": "150%"}, {"cpu": "50%"}),
    *each("enforceNodeAllocatable", [], ["none"], ["none", "pods"], ["pods", "pods"], ["x"], ["kube-reserved"]),
    *each("enforceNodeAllocatable", ["system-reserved-compressible"], systemReservedCgroup="/system.slice"),
    *each("enforceNodeAllocatable", [], ["none"], ["pods"], cgroupsPerQOS=False),
    *each("reservedSystemCPUs", "0", "0-0", "1-0", "0,", "a"),
    *each("kubeReservedCgroup", "/system.slice", reservedSystemCPUs="0"),
    *each("cpuManagerPolicy", "none", "static", "Static"),
    *each("cpuManagerPolicy", "static", kubeReserved={"cpu": "100m"}),
    *each("cpuManagerPolicyOptions", *({name: "false"} for name in CPU_OPTIONS.split()), **STATIC),
    *each("cpuManagerPolicyOptions", {"prefer-align-cpus-by-uncorecache": "true"}, {"full-pcpus-only": "y"}, **STATIC),
    *each("cpuManagerPolicyOptions", {"full-pcpus-only": "true"}),
    *each("memoryManagerPolicy", "None", "Static", "static"),
    *each("kubeReserved", {}, {"memory": "100Mi"}, memoryManagerPolicy="Static", reservedMemory=PINNED),
    *each("reservedMemory", PINNED * 2, *([{"limits": limits}] for limits in ({"memory": "0"}, {"cpu": "1"}))),
    *each("topologyManagerPolicy", "none", "best-effort", "single-numa-node"),
    *each("topologyManagerScope", "pod", "container"),
    *each(
        "topologyManagerPolicyOptions",
        *({"prefer-closest-numa-nodes": "true"}, {"x": "true"}, *({"max-allowable-numa-nodes": n} for n in "48")),
        topologyManagerPolicy="best-effort",
    ),
    *each("topologyManagerPolicyOptions", {"x": "true"}),
    *each("memorySwap.swapBehavior", "NoSwap", "LimitedSwap", "UnlimitedSwap"),
    *each("authorization.mode", "AlwaysAllow", "Webhook"),
    *each("hairpinMode", "none", "hairpin-veth"),
    *each("configMapAndSecretChangeDetectionStrategy", "Get", "Cache"),
    *each("tlsMinVersion", "VersionTLS12", "VersionTLS13", "TLS1.2"),
    *each("tlsCipherSuites", ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"], ["ECDHE-RSA-AES128-GCM-SHA256"]),
    *each("containerLogMaxSize", "50Mi", "10MB"),
    *each("podLogsDir", "/var/log/pods2", "/var/log/pods/", "/var/../log", "/var/log/p\u00f6ds"),
    *each("allowedUnsafeSysctls", *([name] for name in ("net.*", "kernel.msg*", "vm.swappiness", "kernel.*", "Net.a"))),
    *each(
        "registerWithTaints", *([{"key": "a", "effect": e}] for e in ("NoSchedule", "", "noschedule")), [{"key": "a b"}]
    ),
    *each("imageGCHighThresholdPercent", 80, 100, 101),
    *each("imageGCLowThresholdPercent", 84, 85),
    *each("serializeImagePulls", True, False, maxParallelImagePulls=5),
    *each("shutdownGracePeriodCriticalPods", "10s", "40s", shutdownGracePeriod="30s"),
    *each("shutdownGracePeriod", "0s", "30s", shutdownGracePeriodByPodPriority=[{"shutdownGracePeriodSeconds": 5}]),
    *each("logging.format", "json", "text", logging__vmodule=[{"filePattern": "a", "verbosity": 1}]),
    *each("logging.vmodule", [{"filePattern": "a=b"}]),
    *each("showHiddenMetricsForVersion", "1.33", "1.24"),
    *each("userNamespaces.idsPerPod", 131072),
    *each("makeIPTablesUtilChains", True, False, iptablesDropBit=14),
    *each("staticPodPath", "", "/run/manifests", fileCheckFrequency="-1s"),
    *each("authentication.anonymous.enabled", True, False, authentication__webhook__enabled=False),
    *each("systemCgroups", "/system.slice"),
    *each("enableSystemLogHandler", False, enableSystemLogQuery=True, featureGates__NodeLogQuery=True),
    *gated("NodeLogQuery", {"enableSystemLogQuery": True}),
    *gated("NodeSwap", *each("memorySwap.swapBehavior", "LimitedSwap", "UnlimitedSwap")),
    *gated("CustomCPUCFSQuotaPeriod", *each("cpuCFSQuotaPeriod", "100ms", "500us", "10ms", "2s")),
    *gated("KubeletCrashLoopBackOffMax", *each("crashLoopBackOff.maxContainerRestartPeriod", "30s", "6m")),
    *gated("KubeletEnsureSecretPulledImages", *each("imagePullCredentialsVerificationPolicy", "AlwaysVerify", "x")),
    *gated("KubeletEnsureSecretPulledImages", {"preloadedImagesVerificationAllowlist": ["registry.example/*"]}),
    *gated("ImageMaximumGCAge", {"imageMaximumGCAge": "1h"}),
    *gated("RotateKubeletServerCertificate", {"serverTLSBootstrap": True}),
    *gated("GracefulNodeShutdown", {"shutdownGracePeriod": "30s"}),
    *gated("LoggingAlphaOptions", {"logging.options.json.splitStream": True}),
    *gated("AllBeta", {"serverTLSBootstrap": True}),
    *gated("NoSuchGate", {}),
    *each("--cloud-provider", "", "external", "x"),
    *each("--node-ip", "127.0.0.1", "x", "127.0.0.1,127.0.0.2", "0.0.0.0,::1"),
    *each("--node-labels", "a=b,c=", "a", "a=b/c", "a b=c", "a=" + "b" * 64, "Example.com/a=b"),
    *each("--register-with-taints", "a=b:NoSchedule,c:NoExecute", "a", "a=b", "a=b:Never", "a=b:"),
    *each("--reserved-memory", "0:memory=1Gi", "0:cpu=1", "memory=1Gi"),
    *each("--address", "127.0.0.1", "localhost"),
    *each("--max-pods", "0", "-1", "0x10", "1.5", "4294967296"),
    *each("--port", "0"),
    *each("--hairpin-mode", ""),
    *each("--sync-frequency", "0s", "1m", "60"),
    *each("--eviction-hard", "memory.available<5%", "memory.available=5%", ""),
    *each("--kube-reserved", "cpu=100m", "cpu"),
    *each("--exit-on-lock-contention", "true", "false"),
    *each("--v", "2", "high"),
    *each("syncFrequency", None),
]


def cases(version):
    """Values of its type for every key of this release, then the chosen cases."""
    types = {name: kind for name, kind in KUBELET.at("keys", version).items() if "*" not in name}
    typed = [each(name, *ON_THE_NODE.get(name, BY_TYPE[kind.lstrip("*")])) for name, kind in types.items()]
    # Older kubelets die of this one only after their main loop has begun, where the judge no longer looks.
    late = [{"evictionHard": {"memory.available": "101%"}}] if version < (1, 21) else []
    return [case for group in typed for case in group] + [case for case in CHOSEN if case not in late]


def files_of(case, version):
    """The text of the configuration file, and the flags."""
    config = {**HEADER, "cgroupDriver": "systemd", "failSwapOn": False}
    flags = [f"--container-runtime-endpoint={SOCKET}", *["--container-runtime=remote"] * (version < (1, 24))]
    for name, value in case.items():
        if name.startswith("--"):
            flags.append(f"{name}={value}")
            continue
        *above, last = name.split(".")
        parent = config
        for key in above:
            parent = parent.setdefault(key, {})
        parent[last] = value
    return json.dumps(config), flags


def with_model(root, version, work, layers=()):
    """`work(refusals)`, where `refusals(case)` gives the model's reasons why this kubelet does not start."""

    def on_node(node):
        def refusals(case):
            files, (config, flags) = node.files.copy(), files_of(case, version)
            files.write(CONFIG_YAML, config)
            files.write(FLAGS_ENV, 'KUBELET_KUBEADM_ARGS="' + " ".join(f"'{flag}'" for flag in flags) + '"\n')
            edited = node.on(files)
            results = (result for check in (arguments, configuration, values) for result in check(edited))
            return [result.message for result in results if getattr(result, "severity", "") == "error"]

        return work(refusals)

    return with_node(containerd_node(root, layers=layers, kubelet=".".join(map(str, version))), on_node)

"""Ranges, choices, the gates that settings need, and settings that contradict each other."""

from __future__ import annotations

import ipaddress
import posixpath
import re
from typing import Any

from ...._formats.go_values import CIPHER_SUITES, TLS_VERSIONS, quantity
from .values import Refuses, Rule, Values, between, needs_gate, one_of

_NOT_NEGATIVE = """eventBurst eventRecordQPS kubeAPIBurst kubeAPIQPS maxOpenFiles maxPods podsPerCore registryBurst
    registryPullQPS""".split()
_RANGES = (
    *(between(name, 0) for name in _NOT_NEGATIVE),
    *(between(name, 0, 65535) for name in ("healthzPort", "readOnlyPort")),
    *(between(name, 0, 100) for name in ("imageGCHighThresholdPercent", "imageGCLowThresholdPercent")),
    *(between(name, 0, 31) for name in ("iptablesDropBit", "iptablesMasqueradeBit")),
    *(between(name, 1) for name in ("nodeLeaseDurationSeconds", "maxParallelImagePulls", "containerLogMaxWorkers")),
    between("port", 1, 65535),
    between("logging.verbosity", 0, 2**31 - 1),
    between("oomScoreAdj", -1000, 1000),
    between("nodeStatusMaxImages", -1),
    between("tracing.samplingRatePerMillion", 0, 1000000),
    Refuses("memoryThrottlingFactor", "must be above 0, and at most 1", lambda _, factor: not 0 < factor <= 1),
    Refuses(
        "userNamespaces.idsPerPod",
        "must be a multiple of 65536, and less than 4294967296",
        lambda _, count: count % 65536 or not 0 < count < 2**32,
    ),
    # Docker rotates the logs of dockershim's containers itself.
    Refuses("containerLogMaxFiles", "must be at least 2", lambda v, count: count < 2 and _rotates_logs(v)),
    Refuses(
        "containerLogMaxSize",
        "is not a quantity such as 10Mi",
        lambda v, size: quantity(size) is None and _rotates_logs(v),
    ),
)

_DURATIONS = (
    Refuses("syncFrequency", "must be above 0", lambda _, time: time <= 0),
    Refuses("runtimeRequestTimeout", "must not be negative", lambda _, time: time < 0),
    Refuses("fileCheckFrequency", "must not be negative", lambda v, time: time < 0 and v["staticPodPath"]),
    Refuses("logging.flushFrequency", "must be above 0", lambda _, time: time < 0),
    Refuses(
        "logging.flushFrequency",
        "must be a number of nanoseconds in this release, such as 5000000000",
        lambda v, _: v.is_text_in_a_file("logging.flushFrequency"),
        before=(1, 26),
    ),
    Refuses("imageMinimumGCAge", "must not be negative", lambda _, age: age < 0, since=(1, 35)),
    Refuses(
        "imageMaximumGCAge",
        "must be 0, or longer than imageMinimumGCAge",
        lambda v, age: age < 0 or 0 < age <= v["imageMinimumGCAge"],
    ),
    Refuses("containerLogMonitorInterval", "must be at least 3s", lambda _, time: time < 3),
    Refuses("crashLoopBackOff.maxContainerRestartPeriod", "must be from 1s to 5m", lambda _, t: not 1 <= t < 300.001),
    Refuses(
        "cpuCFSQuotaPeriod",
        "must be from 1us to 1s",
        lambda v, time: not 1e-6 <= time <= 1 and not v.lacks("CustomCPUCFSQuotaPeriod"),
        before=(1, 29),
    ),
    Refuses("cpuCFSQuotaPeriod", "must be from 1ms to 1s", lambda _, time: not 1e-3 <= time <= 1, since=(1, 29)),
    *(
        Refuses(name, "must be 0, or at least 1s", lambda v, time: time < 1 and not v.lacks("GracefulNodeShutdown"))
        for name in ("shutdownGracePeriod", "shutdownGracePeriodCriticalPods")
    ),
)

_VERIFY = "NeverVerify NeverVerifyPreloadedImages NeverVerifyAllowlistedImages AlwaysVerify"
_CHOICES = (
    one_of("authorization.mode", "AlwaysAllow Webhook"),
    one_of("configMapAndSecretChangeDetectionStrategy", "Get Cache Watch"),
    one_of("hairpinMode", "promiscuous-bridge hairpin-veth none"),
    one_of("imagePullCredentialsVerificationPolicy", _VERIFY),
    one_of("logging.format", "text json"),
    one_of("memoryReservationPolicy", "None TieredReservation"),
    one_of("memorySwap.swapBehavior", "LimitedSwap UnlimitedSwap", before=(1, 30)),
    one_of("memorySwap.swapBehavior", "NoSwap LimitedSwap", since=(1, 30)),
    Refuses("tlsMinVersion", f"must be one of {', '.join(TLS_VERSIONS)}", lambda _, v: v and v not in TLS_VERSIONS),
    Refuses(
        "tlsCipherSuites",
        "has a name that is not one of Go's, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
        lambda _, names: not CIPHER_SUITES.issuperset(names),
    ),
)

_GATED = (
    needs_gate("cpuCFSQuotaPeriod", "CustomCPUCFSQuotaPeriod", harmless=0.1, since=(1, 20)),
    needs_gate("crashLoopBackOff.maxContainerRestartPeriod", "KubeletCrashLoopBackOffMax"),
    needs_gate("defaultPodSysctls", "DefaultPodSysctls"),
    needs_gate("enableSystemLogQuery", "NodeLogQuery"),
    needs_gate("imageMaximumGCAge", "ImageMaximumGCAge"),
    needs_gate("imagePullCredentialsVerificationPolicy", "KubeletEnsureSecretPulledImages"),
    needs_gate("preloadedImagesVerificationAllowlist", "KubeletEnsureSecretPulledImages"),
    needs_gate("logging.format", "LoggingBetaOptions", harmless="text"),
    # splitStream has no rule here: the kubelet starts with it in the file, also without the gate.
    *(
        Refuses(
            f"logging.options.{kind}.infoBufferSize",
            "needs the feature gate LoggingAlphaOptions",
            lambda v, size: quantity(str(size)) and v.lacks("LoggingAlphaOptions"),
        )
        for kind in ("text", "json")
    ),
    needs_gate("memoryReservationPolicy", "MemoryQoS", harmless="None"),
    needs_gate("memorySwap.swapBehavior", "NodeSwap"),
    needs_gate("rotateCertificates", "RotateKubeletClientCertificate"),
    needs_gate("seccompDefault", "SeccompDefault"),
    needs_gate("serverTLSBootstrap", "RotateKubeletServerCertificate"),
    *(
        Refuses(
            name,
            "needs the feature gate GracefulNodeShutdown",
            lambda v, time: time > 0 and v.lacks("GracefulNodeShutdown"),
        )
        for name in ("shutdownGracePeriod", "shutdownGracePeriodCriticalPods")
    ),
    needs_gate("shutdownGracePeriodByPodPriority", "GracefulNodeShutdownBasedOnPodPriority"),
    Refuses("tracing", "needs the feature gate KubeletTracing", lambda v, _: v.lacks("KubeletTracing")),
)

_COMBINATIONS = (
    Refuses(
        "imageGCLowThresholdPercent imageGCHighThresholdPercent",
        "must be less than imageGCHighThresholdPercent; their defaults are 80 and 85",
        lambda v, low: low >= v["imageGCHighThresholdPercent"],
    ),
    Refuses(
        "maxParallelImagePulls",
        "can be above 1 only with serializeImagePulls: false",
        lambda v, count: count > 1 and v["serializeImagePulls"],
    ),
    Refuses(
        "shutdownGracePeriodCriticalPods",
        "must not be longer than shutdownGracePeriod",
        lambda v, time: time > (v["shutdownGracePeriod"] or 0),
    ),
    Refuses(
        "shutdownGracePeriodByPodPriority",
        "cannot be set beside shutdownGracePeriod",
        lambda v, steps: steps and v["shutdownGracePeriod"],
    ),
    Refuses(
        "enableSystemLogQuery",
        "needs enableSystemLogHandler: true",
        lambda v, wanted: wanted and not v["enableSystemLogHandler"],
        since=(1, 29),
    ),
    Refuses(
        "preloadedImagesVerificationAllowlist",
        "needs imagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages",
        lambda v, images: images and v["imagePullCredentialsVerificationPolicy"] != "NeverVerifyAllowlistedImages",
    ),
    Refuses("logging.vmodule", "needs the log format text", lambda v, items: items and v["logging.format"] != "text"),
    Refuses(
        "iptablesMasqueradeBit iptablesDropBit",
        "must differ from iptablesDropBit; their defaults are 14 and 15",
        lambda v, bit: bit == v["iptablesDropBit"] and v["makeIPTablesUtilChains"],
        before=(1, 26),
    ),
    Refuses(
        "authentication.webhook.enabled",
        "can be false only with authentication.x509.clientCAFile or anonymous access",
        lambda v, on: not (on or v["authentication.x509.clientCAFile"] or _lets_anyone_in(v)),
        before=(1, 18),
    ),
    Refuses("systemCgroups", "needs cgroupRoot", lambda v, name: name and not v["cgroupRoot"]),
    Refuses(
        "singleProcessOOMKill",
        "cannot be false with cgroup v1",
        lambda v, single: not single and v.kubelet.machine.cgroup_mode.value == "v1",
    ),
    Refuses(
        "memorySwap.swapBehavior",
        "cannot be LimitedSwap with cgroup v1",
        lambda v, how: how == "LimitedSwap" and not v.lacks("NodeSwap") and v.kubelet.machine.cgroup_mode.value == "v1",
        since=(1, 30),
    ),
    Refuses("--exit-on-lock-contention", "needs --lock-file", lambda v, on: on == "true" and not v["--lock-file"]),
)

# component-helpers: node/util/sysctl/namespace.go.
_NAMESPACED = re.compile(r"kernel[./](?:shm|msg|sem$|domainname$)|(?:fs[./]mqueue|net|user)[./]")
_SEGMENT = r"[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?"
_SYSCTL = re.compile(rf"(?:{_SEGMENT}[./])*(?:{_SEGMENT}|(?:[a-z0-9][-_a-z0-9]*)?\*)")
# The first release without each provider that was built in.
_CLOUDS = {"openstack": (1, 26), "aws": (1, 27), "azure": (1, 30), "vsphere": (1, 30), "gce": (1, 31)}

_TEXTS = (
    Refuses("runOnce", "is no longer supported", lambda _, on: on, since=(1, 32)),
    Refuses(
        "podLogsDir",
        "must be a path in ASCII, with no doubled or final slash",
        # The kubelet makes a relative path absolute, and so clean, as it reads the file.
        lambda _, path: not path.isascii() or (path[0] == "/" and path != "/" + posixpath.normpath(path).lstrip("/")),
    ),
    Refuses(
        "showHiddenMetricsForVersion",
        "can only name the minor release before the kubelet's own",
        lambda v, release: release != f"1.{v.version.minor - 1}",
    ),
    *(
        Refuses(
            name,
            "has a name that is not of a pod's own kernel parameters: net.*, kernel.shm*, kernel.msg*, kernel.sem "
            "and fs.mqueue.*",
            lambda _, names: not all(_is_pod_sysctl(str(each)) for each in names),
        )
        for name in ("allowedUnsafeSysctls", "defaultPodSysctls")
    ),
    Refuses(
        "logging.vmodule",
        "has a filePattern that is empty, or holds = or a comma",
        lambda _, items: not all(re.fullmatch("[^=,]+", (each or {}).get("filePattern") or "") for each in items),
    ),
    Refuses(
        "tracing.endpoint",
        "must be HOST:PORT, or begin with dns://, unix:// or unix-abstract://",
        lambda _, url: "//" in url and not url.lower().startswith(("dns:", "unix:", "unix-abstract:")),
    ),
    Refuses(
        "--cloud-provider",
        "must be external or empty: this kubelet has no such provider built in",
        lambda v, name: (
            name not in (None, "", "external") and (v.version >= _CLOUDS.get(name, (0,)) or not _has_clouds(v))
        ),
    ),
    Refuses("--node-ip", "must be one address, or one of each family", lambda _, text: _is_bad_node_ip(text), (1, 20)),
)
RULES: tuple[Rule, ...] = (*_RANGES, *_DURATIONS, *_CHOICES, *_GATED, *_COMBINATIONS, *_TEXTS)


def _rotates_logs(values: Values) -> bool:
    return values.version >= (1, 24) or values["--container-runtime"] == "remote"


def _lets_anyone_in(values: Values) -> bool:
    """The flag's default is true, and the file's false."""
    given = values["authentication.anonymous.enabled"]
    return not values.kubelet.config_files if given is None else bool(given)


def _is_pod_sysctl(name: str) -> bool:
    return len(name) <= 253 and bool(_SYSCTL.fullmatch(name) and _NAMESPACED.match(name))


def _has_clouds(values: Values) -> bool:
    return values.version < (1, 22) or values.lacks("DisableCloudProviders")


def _is_bad_node_ip(text: Any) -> bool:
    """The kubelet skips what is no address, with a line in its log."""
    addresses = []
    for item in (text or "").split(","):
        try:
            addresses.append(ipaddress.ip_address(item.strip()))
        except ValueError:
            continue
    families = {each.version for each in addresses}
    return len(addresses) > 1 and (len(families) < len(addresses) or any(each.is_unspecified for each in addresses))

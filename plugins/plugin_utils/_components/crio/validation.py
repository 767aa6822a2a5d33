"""Values that CRI-O can decode, and then refuses to start with: the Validate functions of pkg/config/config.go."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ....module_utils._core.origin import Origin
from ..._formats.document import dotted
from ..._formats.go_values import CIPHER_SUITES, LOG_LEVELS, TRUE, cpu_set, integer, seconds
from ..base.leaves import tables, value_of
from ..tables.table import CRIO, Release
from .config import DEFAULT_HANDLER, CrioConfig

_ULIMITS = "core cpu data fsize locks memlock msgqueue nice nofile nproc rss rtprio rttime sigpending stack".split()
_CAPABILITIES = """CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID KILL SETGID SETUID SETPCAP LINUX_IMMUTABLE
    NET_BIND_SERVICE NET_BROADCAST NET_ADMIN NET_RAW IPC_LOCK IPC_OWNER SYS_MODULE SYS_RAWIO SYS_CHROOT SYS_PTRACE
    SYS_PACCT SYS_ADMIN SYS_BOOT SYS_NICE SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG MKNOD LEASE AUDIT_WRITE AUDIT_CONTROL
    SETFCAP MAC_OVERRIDE MAC_ADMIN SYSLOG WAKE_ALARM BLOCK_SUSPEND AUDIT_READ PERFMON BPF CHECKPOINT_RESTORE""".split()
_METRICS = "cpu disk diskIO hugetlb memory network oom process spec pressure".split()
_DEVICE = re.compile(r"/dev/[^:]*(?::[rwm]{0,3})?|[^:]+:/dev/[^:]*(?::[rwm]{1,3})?|/dev/[^:]*::[rwm]{1,3}")
# The grammar of distribution/reference.
_IMAGE = re.compile(
    r"(?:[A-Za-z0-9.\[\]:-]+/)?[a-z0-9]+(?:(?:[./]|__?|-+)[a-z0-9]+)*(?::\w[\w.-]{0,127})?(?:@\w+:[0-9a-f]{32,})?"
)
_SKIPS_A_BAD_HANDLER_FROM = (1, 21)


class Refused(NamedTuple):
    subject: str
    cause: str  # completes "SUBJECT ..."
    origin: Origin
    # False for a handler other than the default one, which CRI-O leaves out.
    stops_daemon: bool = True


class _Takes(NamedTuple):
    """A rule for one key, tried in the releases that have the key. It is tried on each item of a list."""

    wanted: str
    test: Callable[[Any], object]
    since: Release = (1, 0)


def _one_of(*choices: str) -> _Takes:
    return _Takes(f"one of {', '.join(filter(None, choices))}", choices.__contains__)


def _is_ulimit(text: str) -> bool:
    match = re.fullmatch(r"(\w+)=(-?\d{1,19})(?::(-?\d{1,19}))?", text)
    if match is None or match[1] not in _ULIMITS:
        return False
    soft, hard = int(match[2]), int(match[3] or match[2])
    return hard == -1 or (soft != -1 and soft <= hard)


def _is_period(value: Any) -> bool:
    length = value if isinstance(value, int) else seconds(str(value))
    return length is not None and length >= 0


def _number(value: Any) -> int:
    return value if isinstance(value, int) else integer(value) or 0


_ABSOLUTE = _Takes("an absolute path", lambda path: path.startswith("/"))
_RULES = {
    "log_dir": _ABSOLUTE,
    "storage_option": _Takes("items such as overlay.mountopt=nodev", lambda text: "=" in text),
    "api.tls_min_version": _one_of("", "VersionTLS12", "VersionTLS13"),
    "checkpoint_restore.container_level_enabled": _one_of("", "none", "checkpoint_only", "checkpoint_restore"),
    "image.image_volumes": _one_of("mkdir", "ignore", "bind"),
    "image.namespaced_auth_dir": _ABSOLUTE,
    "image.pause_image": _Takes("an image's name", lambda name: _IMAGE.fullmatch(name[:1000]), (1, 29)),
    "image.short_name_mode": _one_of("", "enforcing", "disabled"),
    "image.signature_policy_dir": _ABSOLUTE,
    "network.cni_status_grace_period": _Takes("a duration such as 30s", _is_period),
    "runtime.additional_artifact_stores": _ABSOLUTE,
    "runtime.additional_devices": _Takes(
        "devices such as /dev/fuse:/dev/fuse:rwm", lambda d: not d or _DEVICE.fullmatch(d)
    ),
    "runtime.default_capabilities": _Takes(
        "capabilities without CAP_, such as NET_RAW", lambda name: name.upper() in _CAPABILITIES, (1, 18)
    ),
    "runtime.default_sysctls": _Takes(
        "items such as net.ipv4.ping_group_range=0 1, with no space around the =",
        lambda text: not text or ("=" in text and all(side == side.strip() for side in text.split("=", 1))),
        (1, 20),
    ),
    "runtime.default_ulimits": _Takes("limits such as nofile=1024:2048, the lower one first", _is_ulimit),
    "runtime.infra_ctr_cpuset": _Takes("a list of processors such as 0-1,8", lambda text: cpu_set(text) is not None),
    "runtime.log_level": _Takes(f"one of {', '.join(LOG_LEVELS)}", lambda level: level.lower() in LOG_LEVELS),
    "runtime.log_size_max": _Takes("negative, or at least 8192", lambda size: not 0 <= _number(size) < 8192),
    "runtime.min_injected_gomaxprocs": _Takes("at least 0", lambda count: _number(count) >= 0),
    "stats.included_pod_metrics": _Takes(
        f"all, or some of {', '.join(_METRICS)}", [*_METRICS, "all"].__contains__, (1, 35)
    ),
}


def refusals(crio: CrioConfig) -> Iterator[Refused]:
    """To be asked only when every value has its key's type."""
    version = crio.require_version()
    types = CRIO.at("keys", version)
    for name, rule in _RULES.items():
        setting = crio.setting(("crio", *name.split(".")))
        if setting is None or setting.value is None or f"crio.{name}" not in types or version < rule.since:
            continue
        is_text_list = types[f"crio.{name}"] == "list" and isinstance(setting.value, str)
        items = setting.value.split(",") if is_text_list else setting.value
        if not all(map(rule.test, items if isinstance(items, list) else [items])):
            yield Refused(name.rpartition(".")[2], f"must be {rule.wanted}", setting.origin)
    metrics = crio.setting(("crio", "stats", "included_pod_metrics"))
    if (
        metrics
        and version >= (1, 35)
        and isinstance(metrics.value, list)
        and "all" in metrics.value
        and metrics.value[1:]
    ):
        yield Refused("included_pod_metrics", "must have nothing beside all", metrics.origin)
    yield from _streaming(crio)
    yield from _handlers(crio)
    for name, leaves in tables(crio.leaves, "crio", "runtime", "workloads").items() if version >= (1, 21) else ():
        if not value_of(leaves, "activation_annotation"):
            yield Refused(
                dotted(("workloads", name)), "needs an activation_annotation", next(iter(leaves.values())).origin
            )


def _streaming(crio: CrioConfig) -> Iterator[Refused]:
    keys = ("stream_enable_tls", "stream_tls_cert", "stream_tls_key", "tls_cipher_suites", "tls_min_version")
    on, certificate, key, suites, least = (crio.setting(("crio", "api", name)) for name in keys)
    has_pair = certificate and certificate.value and key and key.value
    if on and str(on.value) in TRUE and not has_pair and crio.require_version() >= (1, 32):
        yield Refused("stream_enable_tls", "needs stream_tls_cert and stream_tls_key", on.origin)
    is_read = "crio.api.tls_cipher_suites" in CRIO.at("keys", crio.require_version())
    is_read = is_read and not (least and least.value == "VersionTLS13")
    if suites and is_read and isinstance(suites.value, list) and not CIPHER_SUITES.issuperset(suites.value):
        yield Refused("tls_cipher_suites", "has a name that is not one of Go's", suites.origin)


def _handlers(crio: CrioConfig) -> Iterator[Refused]:
    version, chosen = crio.require_version(), crio.setting(DEFAULT_HANDLER)
    default = chosen.value if chosen and chosen.value else next(iter(crio.handlers))
    known = CRIO.at("keys", version)
    kinds = ("oci", "vm", *["pod"] * (version >= (1, 24)))
    for name, leaves in crio.handlers.items():
        given = {keys[0]: leaf for keys, leaf in leaves.items() if keys and leaf.value}
        kind = value_of(leaves, "runtime_type") or "oci"
        causes = {
            "runtime_type": kind not in kinds and f"must be one of {', '.join(kinds)}",
            "runtime_config_path": kind != "vm" and "needs the runtime_type vm",
            "no_sync_log": kind != "oci" and "needs the runtime_type oci",
            "stream_websockets": kind != "pod" and "needs the runtime_type pod",
            "exec_cpu_affinity": value_of(leaves, "exec_cpu_affinity") != "first" and "must be first, or empty",
        }
        for key, cause in causes.items() if "inherit_default_runtime" not in given else ():
            if cause and key in given and f"crio.runtime.runtimes.*.{key}" in known:
                stops = name == default or version < _SKIPS_A_BAD_HANDLER_FROM
                yield Refused(dotted((name, key)), cause, given[key].origin, stops)

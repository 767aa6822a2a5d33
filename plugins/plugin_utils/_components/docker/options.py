"""dockerd's options, by their names as flags and as keys of daemon.json; from `dockerd --help`, 18.09 to 29."""

from __future__ import annotations

from typing import Any

SWITCHES = frozenset(
    """allow-direct-routing cri-containerd debug experimental help icc init ip-forward ip-forward-no-drop ip-masq
    ip6tables iptables ipv6 live-restore no-new-privileges raw-logs restart rootless selinux-enabled tls tlsverify
    userland-proxy validate version""".split()
)
_VALUED = """
    allow-nondistributable-artifacts api-cors-header bip bip6 bridge bridge-accept-fwmark cgroup-parent
    cluster-advertise cluster-store config-file containerd containerd-namespace containerd-plugins-namespace
    cpu-rt-period cpu-rt-runtime data-root default-cgroupns-mode default-gateway default-gateway-v6 default-ipc-mode
    default-runtime default-shm-size default-stop-timeout dns dns-search exec-root firewall-backend fixed-cidr
    fixed-cidr-v6 graph group http-proxy https-proxy init-path ip log-driver log-format log-level
    max-concurrent-downloads max-concurrent-uploads max-download-attempts metrics-addr mtu
    network-control-plane-mtu network-diagnostic-port no-proxy oom-score-adjust pidfile seccomp-profile
    shutdown-timeout storage-driver swarm-default-advertise-addr swarm-raft-election-tick swarm-raft-heartbeat-tick
    tlscacert tlscert tlskey userland-proxy-path userns-remap
""".split()
# Flags that may be repeated, and the key that takes their list or mapping.
_PLURALS = {
    **{
        flag: flag + "s"
        for flag in """authorization-plugin cdi-spec-dir cluster-store-opt default-address-pool default-network-opt
        default-ulimit dns-opt exec-opt feature host host-gateway-ip label log-opt node-generic-resource nri-opt
        registry-mirror storage-opt""".split()
    },
    "add-runtime": "runtimes",
    "insecure-registry": "insecure-registries",
}
_FLAG_ONLY = frozenset(("help", "restart", "validate", "version"))
_FILE_ONLY = ("builder", "proxies", "deprecated-key-path", "min-api-version", "disable-legacy-registry")
PROXIES = ("http-proxy", "https-proxy", "no-proxy")
PROXIES_FROM = (23,)

FLAGS = frozenset((*SWITCHES, *_VALUED, *_PLURALS))
KEYS = frozenset((*SWITCHES, *_VALUED, *_PLURALS.values(), *_FILE_ONLY, "host-gateway-ip"))


_NUMBERS = """cpu-rt-period cpu-rt-runtime default-stop-timeout max-concurrent-downloads max-concurrent-uploads
    max-download-attempts mtu network-control-plane-mtu network-diagnostic-port oom-score-adjust
    shutdown-timeout""".split()
_LISTS = """allow-nondistributable-artifacts authorization-plugins cdi-spec-dirs dns dns-opts dns-search hosts
    insecure-registries labels node-generic-resources registry-mirrors storage-opts""".split()
_TEXTS = "bip bridge cgroup-parent data-root default-runtime exec-root log-driver log-level storage-driver".split()
# A shape is a type, a list of one shape, or a mapping of shapes in which "*" stands for any name.
_SHAPES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(SWITCHES - _FLAG_ONLY, (bool, "true or false")),
    **dict.fromkeys(_NUMBERS, (int, "a number")),
    **dict.fromkeys(_LISTS, ([str], "a list of text")),
    **dict.fromkeys(_TEXTS, (str, "text")),
    **dict.fromkeys(("log-opts", "proxies"), ({"*": str}, "text for each option, numbers in quotes too")),
    "features": ({"*": bool}, "true or false for each feature"),
    "runtimes": ({"*": {"path": str, "runtimeargs": [str]}}, "a mapping for each runtime, with its path"),
    "default-address-pools": ([{"base": str, "size": int}], "a list of pools, each with a base and a number as size"),
    "default-ulimits": ({"*": {"hard": int, "soft": int}}, "a mapping for each limit, with numbers as Hard and Soft"),
}


def wrong_type(key: str, value: object) -> str | None:
    """What a key of the file takes, when this value is something else."""
    return _SHAPES[key][1] if key in _SHAPES and not _fits(value, _SHAPES[key][0]) else None


def _fits(value: object, shape: Any) -> bool:
    """As Go decodes JSON: null fits anything, names match in any case, and unknown ones are skipped."""
    if value is None or shape is None:
        return True
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            _fits(item, shape.get("*") or shape.get(name.lower())) for name, item in value.items()
        )
    return type(value) is shape


def why_ignored(key: str) -> str | None:
    """dockerd accepts the name of any flag as a key, whether or not it reads it."""
    if key in PROXIES:
        return "it belongs under proxies"
    if key in _FLAG_ONLY or key == "config-file":
        return "it works only as a flag"
    return f"the key is `{key_of_flag(key)}`" if key in FLAGS and key not in KEYS else None


def key_of_flag(flag: str) -> str:
    return _PLURALS.get(flag, flag)

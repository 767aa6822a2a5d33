"""CRI-O's flags and variables, from internal/criocli/criocli.go in github.com/cri-o/cri-o."""

from __future__ import annotations

from ..base.flags import FlagSyntax
from ..tables.table import CRIO

_EVER = CRIO.ever("flags")
SYNTAX = FlagSyntax(
    switches=frozenset(name for name, kind in _EVER.items() if kind == "bool"),
    short={name: kind[1:] for name, kind in _EVER.items() if kind.startswith("=")},
    go_style=True,
)

_FLAGS = {
    "storage_option": "storage-opt",
    "insecure_registries": "insecure-registry",
    "log_to_journald": "log-journald",
    "network_dir": "cni-config-dir",
    "plugin_dirs": "cni-plugin-dir",
}
_VARIABLES = {
    "container_attach_socket_dir": "CONTAINER_ATTACH_SOCKET_DIR",
    "container_exits_dir": "CONTAINER_EXITS_DIR",
    "ctr_stop_timeout": "CONTAINER_STOP_TIMEOUT",
    "stream_enable_tls": "CONTAINER_ENABLE_TLS",
    "stream_tls_ca": "CONTAINER_TLS_CA",
    "stream_tls_cert": "CONTAINER_TLS_CERT",
    "stream_tls_key": "CONTAINER_TLS_KEY",
    "separate_pull_cgroup": "PULL_IN_A_CGROUP",
    "timezone": "CONTAINER_TIME_ZONE",
    **{
        key: key.upper()
        for key in ("stream_idle_timeout", "auto_reload_registries", "enable_pod_events", "disable_hostport_mapping")
    },
}


def flag_of(key: str) -> str:
    return _FLAGS.get(key, key.replace("_", "-"))


def variable_of(key: str) -> str:
    return _VARIABLES.get(key, "CONTAINER_" + flag_of(key).replace("-", "_").upper())

"""The keys that containerd knows, and where each config version keeps the CRI's.

A CRI setting has one name here: `cri`, then its keys in a version 2 file.
The keys are the toml tags in pkg/cri/config (1.x) and internal/cri/config (2.x).
"""

from __future__ import annotations

from typing import Any

from ..base.leaves import Leaf, Name, is_under
from .releases import Release

SHORT = "cri"
GRPC = "io.containerd.grpc.v1.cri"
RUNTIME = "io.containerd.cri.v1.runtime"
IMAGES = "io.containerd.cri.v1.images"
CRI_PLUGINS = (SHORT, GRPC, RUNTIME, IMAGES)

HANDLERS = ("cri", "containerd", "runtimes")
DRIVER_KEY = "SystemdCgroup"

# A table maps each key to a type or a table; "*" stands for names of the user's choosing, and `object` for anything.
Schema = dict[str, Any]


def _keys(kind: type, names: str) -> Schema:
    return dict.fromkeys(names.split(), kind)


_SOCKET = {"address": str, "uid": int, "gid": int}
DAEMON: Schema = {
    **_keys(int, "version oom_score"),
    **_keys(str, "root state temp plugin_dir"),
    **_keys(list, "imports disabled_plugins required_plugins"),
    "grpc": {
        **_SOCKET,
        **_keys(str, "tcp_address tcp_tls_ca tcp_tls_cert tcp_tls_key tcp_tls_common_name"),
        **_keys(int, "max_recv_message_size max_send_message_size"),
    },
    "ttrpc": _SOCKET,
    "debug": {**_SOCKET, "level": str, "format": str, "log_trace_id": bool},
    "metrics": {"address": str, "grpc_histogram": bool},
    "cgroup": {"path": str},
    "timeouts": {"*": str},
    **{table: {"*": object} for table in ("plugins", "proxy_plugins", "stream_processors")},
}

_HANDLER: Schema = {
    **_keys(str, "runtime_type runtime_path runtime_engine runtime_root base_runtime_spec cni_conf_dir snapshotter"),
    **_keys(str, "sandbox_mode sandboxer io_type"),
    **_keys(list, "pod_annotations container_annotations"),
    **_keys(bool, "privileged_without_host_devices privileged_without_host_devices_all_devices_allowed"),
    **_keys(bool, "cgroup_writable disable_pause_image_pull"),
    "cni_max_conf_num": int,
    "options": {"*": object},
}
_AUTH = _keys(str, "username password auth identitytoken")
_TLS = {"insecure_skip_verify": bool, **_keys(str, "ca_file cert_file key_file")}
_STREAMING: Schema = {
    **_keys(bool, "disable_tcp_service enable_tls_streaming"),
    **_keys(str, "stream_server_address stream_server_port stream_idle_timeout"),
    "x509_key_pair_streaming": _keys(str, "tls_cert_file tls_key_file"),
}
_PULLING: Schema = {
    "registry": {
        "config_path": str,
        "mirrors": {"*": {"endpoint": list}},
        "configs": {"*": {"auth": _AUTH, "tls": _TLS}},
        "auths": {"*": _AUTH},
        "headers": {"*": list},
    },
    "image_decryption": {"key_model": str},
    "image_pull_progress_timeout": str,
    "image_pull_with_sync_fs": bool,
    "max_concurrent_downloads": int,
    "stats_collect_period": int,
}
# These exist only in 2.x's images plugin, and no migration carries them there.
_NEW_PULLING: Schema = {
    "pinned_images": {"*": str},
    "runtime_platforms": {"*": _keys(str, "platform snapshotter")},
    "use_local_image_pull": bool,
    "concurrent_layer_fetch_buffer": int,
}
_SNAPSHOTS = {"snapshotter": str, **_keys(bool, "disable_snapshot_annotations discard_unpacked_layers")}

CRI: Schema = {
    **_STREAMING,
    **_PULLING,
    **_NEW_PULLING,
    "containerd": {
        **_SNAPSHOTS,
        **_keys(bool, "no_pivot ignore_blockio_not_enabled_errors ignore_rdt_not_enabled_errors"),
        "default_runtime_name": str,
        "default_runtime": _HANDLER,
        "untrusted_workload_runtime": _HANDLER,
        "runtimes": {"*": _HANDLER},
    },
    "cni": {
        **_keys(str, "bin_dir conf_dir conf_template ip_pref"),
        **_keys(bool, "setup_serially use_internal_loopback"),
        "bin_dirs": list,
        "max_conf_num": int,
    },
    **_keys(str, "sandbox_image unset_seccomp_profile drain_exec_sync_io_timeout stats_retention_period"),
    **_keys(int, "selinux_category_range max_container_log_line_size"),
    **_keys(list, "cdi_spec_dirs ignore_deprecation_warnings"),
    **_keys(bool, "systemd_cgroup enable_selinux disable_cgroup disable_apparmor restrict_oom_score_adj enable_cdi"),
    **_keys(bool, "disable_proc_mount tolerate_missing_hugetlb_controller disable_hugetlb_controller enable_criu"),
    **_keys(bool, "device_ownership_from_security_context ignore_image_defined_volumes netns_mounts_under_state_dir"),
    **_keys(bool, "enable_unprivileged_ports enable_unprivileged_icmp enable_experimental_restore_via_create"),
}

_REMOVED_IN_2 = {
    *("systemd_cgroup", "disable_cgroup", "no_pivot", "tls"),
    *("default_runtime", "untrusted_workload_runtime", "runtime_engine", "runtime_root"),
}
# The removals that RELEASES.md announces for 2.4 and its release notes confirm, each with the value that then holds.
REMOVED_IN_2_4 = {"bin_dir": "/opt/cni/bin", "enable_cdi": True, "enable_experimental_restore_via_create": False}
# The first series that has a key. One that was backported is listed under the older series.
_ADDED = {
    key: series
    for series, keys in (
        ((1, 4), "base_runtime_spec"),
        ((1, 5), "config_path"),
        ((1, 6), "runtime_path cni_conf_dir cni_max_conf_num enable_unprivileged_ports enable_unprivileged_icmp"),
        ((1, 7), "enable_cdi cdi_spec_dirs setup_serially sandbox_mode"),
        ((1, 7), "privileged_without_host_devices_all_devices_allowed"),
        ((2, 0), "pinned_images runtime_platforms sandboxer io_type use_internal_loopback"),
        ((2, 1), "bin_dirs cgroup_writable use_local_image_pull concurrent_layer_fetch_buffer"),
        ((2, 4), "disable_pause_image_pull"),
    )
    for key in keys.split()
}

# serviceMigrate in cmd/containerd/server/config/config.go: where version 4 keeps the daemon's sockets.
_SERVER = "io.containerd.server.v1."
VERSION_4: dict[Name, Name] = {
    **{(table, key): (_SERVER + table, key) for table in ("grpc", "ttrpc", "debug") for key in _SOCKET},
    **{("grpc", key): (_SERVER + "grpc", key) for key in ("max_recv_message_size", "max_send_message_size")},
    **{("grpc", key): (_SERVER + "grpc-tcp", key[4:]) for key in DAEMON["grpc"] if key.startswith("tcp_")},
    ("metrics", "address"): (_SERVER + "metrics", "address"),
    ("metrics", "grpc_histogram"): ("io.containerd.metrics.v1.grpc-prometheus", "grpc_histogram"),
}

# v1MigratePluginName in the same file.
_LONG_NAMES = {
    "cgroups": "monitor.v1",
    "linux": "runtime.v1",
    "scheduler": "gc.v1",
    "bolt": "metadata.v1",
    "task": "runtime.v2",
    "otlp": "tracing.processor.v1",
    **dict.fromkeys(("opt", "restart", "tracing"), "internal.v1"),
    **dict.fromkeys(("aufs", "btrfs", "devmapper", "native", "overlayfs", "zfs"), "snapshotter.v1"),
}


def long_name(plugin: str) -> str:
    if "." in plugin:
        return plugin
    return (
        f"io.containerd.{_LONG_NAMES.get(plugin, 'service.v1' if plugin.endswith('-service') else 'grpc.v1')}.{plugin}"
    )


def has_key(release: Release, key: str) -> bool:
    removed = (release.is_2 and key in _REMOVED_IN_2) or (release.version >= (2, 4) and key in REMOVED_IN_2_4)
    return release.version >= _ADDED.get(key, (0,)) and not removed


def is_carried_over(leaf: Leaf) -> bool:
    """The migration of an older config version turns its bin_dir into bin_dirs."""
    return leaf.keys[-1:] == ("bin_dir",) and leaf.keys[1:2] in ((SHORT,), (GRPC,))


def version_3_keys(keys: Name) -> Name:
    """The plugin and keys that version 3 has for keys of version 2's CRI table."""
    if keys == ("sandbox_image",):
        return IMAGES, "pinned_images", "sandbox"
    if len(keys) == 2 and keys[0] == "containerd" and keys[1] in _SNAPSHOTS:
        return IMAGES, keys[1]
    first = keys[0].lower() if keys else ""
    return GRPC if first in _STREAMING else IMAGES if first in _PULLING or first in _NEW_PULLING else RUNTIME, *keys


def version_2_keys(keys: Name) -> Name:
    """The reverse, for the keys inside any of the CRI's tables."""
    if keys == ("pinned_images", "sandbox"):
        return ("sandbox_image",)
    return ("containerd", *keys) if len(keys) == 1 and keys[0] in _SNAPSHOTS else keys


def is_migrated(keys: Name) -> bool:
    return bool(keys) and keys[0] not in _NEW_PULLING


def setting_name(keys: Name) -> Name:
    """The one name of what a file calls `keys`, whichever config version it was written for."""
    if len(keys) < 2 or not is_under(keys, ("plugins",)):
        return keys
    if keys[1] in CRI_PLUGINS:
        return "cri", *version_2_keys(keys[2:])
    return next((old for old, new in VERSION_4.items() if new == keys[1:]), ("plugins", long_name(keys[1]), *keys[2:]))

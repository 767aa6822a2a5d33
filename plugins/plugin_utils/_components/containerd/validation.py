"""Single values that containerd can decode and then refuses, each with the cause."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._formats.go_values import DURATION
from ..base.leaves import Leaf, tables, under, value_of
from ..base.machine import Machine
from .config import Config
from .merging import cri_names
from .schema import has_key

_DURATIONS = {
    "stream_idle_timeout": (1, 3),
    "image_pull_progress_timeout": (1, 7),
    "drain_exec_sync_io_timeout": (1, 7),
    "stats_retention_period": (2, 3),
}
# What Go's url.Parse refuses, of the names that people give registries.
_NO_URL = re.compile(r"^(?![A-Za-z][A-Za-z0-9+.-]*:)[^/]*:|%(?![0-9A-Fa-f]{2})|^\w+://[^/]* ")


def of_daemon(config: Config) -> Iterator[tuple[Leaf, str]]:
    """CreateTopLevelDirectories and New, in the server package."""
    root, state = (
        None if (name,) in config.loader.flagged else config.leaves.get((name,)) for name in ("root", "state")
    )
    if root and state and root.value and root.value == state.value:
        yield state, "root and state are the same folder"
    required = config.leaves.get(("required_plugins",))
    disabled = set(value_of(config.leaves, "disabled_plugins", default=[]))
    both = disabled.intersection(required.value if required else ()) - {
        *cri_names(config.release, config.merged.version)
    }
    if required and both:
        yield required, f"{min(both)[:100]} is both required and disabled"


def of_cri(config: Config, machine: Machine) -> Iterator[tuple[Leaf, str]]:
    """ValidatePluginConfig in 1.x; ValidateRuntimeConfig and ValidateImageConfig in 2.x. A cause follows the key."""
    release, cri = config.release, under(config.leaves, "cri")
    for key, since in _DURATIONS.items():
        if release.version >= since and value_of(cri, key) and not DURATION.fullmatch(str(cri[(key,)].value)):
            yield cri[(key,)], "is not a duration such as 5m0s"
    for handler in config.handlers.values():
        given = {
            name[0]: leaf for name, leaf in handler.leaves.items() if name and leaf.value and has_key(release, name[0])
        }
        key = "privileged_without_host_devices"
        if f"{key}_all_devices_allowed" in given and key not in given:
            yield given[f"{key}_all_devices_allowed"], f"needs {key} = true"
        if "io_type" in given and given["io_type"].value not in ("fifo", "streaming"):
            yield given["io_type"], "must be fifo or streaming"
        if "cgroup_writable" in given and machine.cgroup_mode.value == "v1":
            yield given["cgroup_writable"], "needs cgroup v2, and the node boots with v1"
    legacy = cri.get(("containerd", "untrusted_workload_runtime", "runtime_type"))
    if legacy and legacy.value and not release.is_2 and "untrusted" in tables(cri, "containerd", "runtimes"):
        yield legacy, "of untrusted_workload_runtime is set beside a handler named untrusted"
    for name, leaves in tables(cri, "registry", "auths").items():
        if _NO_URL.search(name):
            yield next(iter(leaves.values())), "is under a name in auths that is no URL; begin it with https://"

"""The registry settings that a node's runtime reads."""

from __future__ import annotations

import posixpath

from ....module_utils._core.errors import Unreadable
from ..containerd.config import Config
from ..containerd.runtime import Containerd
from ..node import Node
from .hosts_toml import HostsFile, host_folder, read_hosts, registry_folders
from .images import registry_of

MAX_REGISTRIES = 500


def containerd_config(node: Node) -> Config | None:
    """An embedded containerd gets its registry files written again at every start."""
    runtime = node.known_runtime
    applies = isinstance(runtime, Containerd) and runtime.unit.state == "loaded" and not runtime.embedded
    return runtime.config if isinstance(runtime, Containerd) and applies else None


def registries_in(node: Node, folder: str) -> list[str]:
    names = node.files.listdir(folder)
    if len(names) > MAX_REGISTRIES:
        raise Unreadable(folder, f"it has more than {MAX_REGISTRIES} entries")
    return list(filter(node.files.is_dir, (posixpath.join(folder, name) for name in names)))


def hosts_files(node: Node) -> list[HostsFile]:
    config = containerd_config(node)
    if config is None:
        return []
    folders = (each for folder in registry_folders(config) for each in registries_in(node, folder))
    return [read_hosts(node.files, folder, config.release) for folder in folders]


def sandbox_folder(node: Node) -> str | None:
    """The folder that containerd uses to pull the sandbox image."""
    config = containerd_config(node)
    registry = registry_of(str(config.leaves[("cri", "sandbox_image")].value)) if config else None
    return host_folder(node.files, registry_folders(config), registry) if config and registry else None

"""How a runtime calls CNI."""

from __future__ import annotations

from dataclasses import dataclass

CONF_DIR, BIN_DIR = "/etc/cni/net.d", "/opt/cni/bin"


@dataclass(frozen=True)
class CniSettings:
    conf_dir: str
    bin_dirs: tuple[str, ...]
    # The newest version of the CNI specification whose results its library reads.
    newest_spec: tuple[int, ...]
    # ocicni and dockershim pass over a file that does not load or lacks a plugin. containerd stops at it.
    skips_broken: bool
    runs_loopback: bool
    # How many files each pod is attached to; 0 for all.
    count: int = 1
    # The name of the network to use, in place of the first.
    network: str = ""
    # Whether a list also takes plugins from the folder that is named after it.
    reads_plugin_files: bool = False

"""Which CNI file a node's pods get, and which programs that runs."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property

from ....module_utils._collect.named import OUTLINES, PROGRAMS
from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import Unreadable
from ....module_utils._core.origin import Origin
from ..base.cni_settings import BIN_DIR, CONF_DIR, CniSettings
from ..base.machine import Machine
from ..base.references import Reference, follow
from .networks import SPECS, SUFFIXES, Network, Plugin, load_network

MAX_FILES = 256
PREFETCH = Paths(named=((OUTLINES, CONF_DIR), (PROGRAMS, BIN_DIR), (PROGRAMS, "/usr/lib/cni")))
# What containernetworking/plugins holds. An add-on brings the rest.
STANDARD_PLUGINS = frozenset(
    "bandwidth bridge dhcp dummy firewall host-device host-local ipvlan loopback macvlan portmap ptp sbr static tap "
    "tuning vlan vrf".split()
)


class PodNetwork:
    def __init__(self, machine: Machine, settings: CniSettings) -> None:
        self.machine, self.settings = machine, settings

    @cached_property
    def networks(self) -> list[Network]:
        """Every file that the runtime considers, in its order."""
        files, folder = self.machine.files, self.settings.conf_dir
        paths = [posixpath.join(folder, name) for name in files.listdir(folder) if name.endswith(SUFFIXES)]
        if len(paths) > MAX_FILES:
            raise Unreadable(folder, f"it has more than {MAX_FILES} CNI files")
        kept = (path for path in paths if (entry := files.stat(path, follow=False)) and entry.kind != "dir")
        return [load_network(files, path, self.settings) for path in kept]

    @cached_property
    def chosen(self) -> list[Network]:
        """Those that each pod is attached to. Where the runtime passes over all, the one that it tried first."""
        settings = self.settings
        if not settings.skips_broken:
            return self.networks[: settings.count if settings.count > 0 else None]
        meant = [each for each in self.networks if settings.network in ("", each.name)]
        return [each for each in meant if self._is_accepted(each)][:1] or meant[:1]

    @property
    def passed_over(self) -> list[Network]:
        if not self.settings.skips_broken or self.settings.network or not self.chosen:
            return []
        return self.networks[: self.networks.index(self.chosen[0])]

    def _is_accepted(self, network: Network) -> bool:
        """ValidateNetworkList asks each plugin of the list for its versions."""
        called = (self.reference(plugin) for plugin in network.plugins if not plugin.caller)
        loads = not network.problem and network.spec in ("", *SPECS)
        return loads and all(follow(self.machine, each).is_usable for each in called)

    def reference(self, plugin: Plugin) -> Reference:
        role = f"a CNI plugin that {plugin.caller} calls" if plugin.caller else "a CNI plugin"
        return Reference(
            "program",
            plugin.type,
            role,
            plugin.origin,
            "no pod gets a network",
            link="pod_network",
            folders=self.settings.bin_dirs,
            takes_first_file=True,
        )

    @property
    def plugins(self) -> Iterator[Plugin]:
        """Everything that runs for a pod."""
        if self.settings.runs_loopback:
            yield Plugin("loopback", Origin(), "the runtime")
        for network in self.chosen:
            yield from network.plugins

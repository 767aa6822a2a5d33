"""What every resolver stands on: a node's files, units, versions and boot."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, Self, TypeVar, cast

from ....module_utils._collect.live import Live
from ....module_utils._collect.paths import Paths
from ....module_utils._collect.probes import LIVE, VERSIONS, Probe
from ....module_utils._core.errors import NodereadyError, Undecidable, Unreadable
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._core.version import Version, parse_version
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.daemons import DAEMONS
from ....module_utils._host.kernel import CommandLine, next_command_line
from ....module_utils._host.os_release import read_os_release
from ....module_utils._systemd.graph import KERNEL_SWITCHES, BootGraph
from ....module_utils._systemd.launch import locate
from ....module_utils._systemd.service import Service, Variable, resolve_service
from ....module_utils._systemd.units import Units, loses_units_at_reboot
from ..systemd import manager_environment
from .cgroup_mode import cgroup_mode_of, sets_cgroup_mode
from .options import Options
from .provisioner import Part, Provisioner, known_daemons, provisioner_of
from .running import Running, as_loaded
from .unit_cache import UnitCache

T = TypeVar("T")
# files: as written, once systemd has reloaded. restart: with units as systemd has them loaded. reboot: without /run.
View = Literal["files", "restart", "reboot"]
PREFETCH = Paths(read=("/etc/os-release", "/usr/lib/os-release"))


class Machine:
    """Everything is worked out on first use and then kept, so call `on` again after editing `files`."""

    def __init__(self, files: Snapshot, facts: Mapping[str, Any], options: Options, view: View = "files") -> None:
        self.files, self.facts, self.options, self.view = files, facts, options, view
        self._services: dict[str, Service | Unreadable] = {}
        self._cache = UnitCache()

    def on(self, files: Snapshot) -> Self:
        return self._sibling(files, self.view)

    def seen(self, view: View) -> Self:
        return self._sibling(self.files, view)

    def _sibling(self, files: Snapshot, view: View) -> Self:
        other = type(self)(files, self.facts, self.options, view)
        if files.base is self.files.base:
            other._cache = self._cache
        return other

    def fact(self, probe: Probe[T]) -> T:
        """Raises Undecidable when the probe failed."""
        if probe.name in self.facts["failed"]:
            raise Undecidable(self.facts["failed"][probe.name])
        return cast("T", self.facts[probe.name])

    def known_fact(self, probe: Probe[T]) -> T | None:
        return self.facts.get(probe.name)

    @property
    def booted(self) -> bool:
        return bool(self.facts["booted"])

    @property
    def live(self) -> Live | None:
        """None on an unbooted disk, and when systemd did not answer."""
        return self.known_fact(LIVE)

    @property
    def now(self) -> float:
        """By the node's own clock, which stamps its files and judges its certificates. A disk has only ours."""
        return self.live["now"] if self.live else time.time()

    @property
    def runs_pods(self) -> bool:
        """A booted node that we could not look at may run pods."""
        return bool(self.live["runs_pods"]) if self.live else self.booted

    def running(self, unit: str) -> Running | None:
        observed = self.live["services"].get(self.units.canonical(unit)) if self.live else None
        return Running(**observed) if observed else None

    @property
    def run_scope(self) -> str:
        if not self.booted:
            return "none"
        return "generated" if self.view == "reboot" and loses_units_at_reboot(self.files) else "all"

    @cached_property
    def units(self) -> Units:
        return self._cache.units(self.files, self.run_scope)

    def service(self, name: str) -> Service:
        if name not in self._services:
            unit, running = self.units.get(name), self.running(name)
            if self.view == "restart" and running and running.as_loaded:
                unit = as_loaded(unit, running.as_loaded)
            before_254 = (self.version("systemd") or (254,)) < (254,)
            try:
                self._services[name] = resolve_service(
                    unit, self.files, comments_continue=before_254, run=self.booted, inherited=self._inherited
                )
            except Unreadable as problem:  # Kept, since every check asks and a file past a limit is slow to read.
                self._services[name] = problem
        if isinstance(found := self._services[name], Unreadable):
            raise found.with_traceback(None)
        return found

    @cached_property
    def _inherited(self) -> dict[str, Variable]:
        try:
            command_line = self.command_line
        except Unreadable:  # The checks of the boot say so. It need not make every service unknown.
            command_line = None
        from_files = manager_environment.configured(self.files, command_line)
        if self.view == "reboot" or not self.live:
            return from_files
        # Beside the files before any edit, or an edited variable would seem to be set by hand.
        unedited = manager_environment.configured(self.files.base, command_line)
        return from_files | manager_environment.set_by_hand(self.live.get("environment", []), unedited)

    def version(self, name: str) -> Version | None:
        assumed = next(filter(None, map(self.options.versions.get, self._names_of(name))), None)
        return parse_version(assumed) if assumed else self.installed_version(name)

    def installed_version(self, name: str) -> Version | None:
        """Whatever `versions` says."""
        names = self._names_of(name)
        found = (self.known_fact(VERSIONS) or {}).get(names[0])
        return parse_version(found["version"]) if found else self.provisioner.own_version if names[1:] else None

    def _names_of(self, name: str) -> tuple[str, ...]:
        """A provisioner's release is that of the kubelet which it carries, so either name gives both."""
        with suppress(NodereadyError):
            may_carry = name == "kubelet" or (name in known_daemons() and name not in DAEMONS)
            carried = self.provisioner.kubelet_class if may_carry else None
            if carried and name in (carried.key, "kubelet"):
                return carried.key, "kubelet"
        return (name,)

    def later(self, part: Part) -> str | None:
        """Who will supply this part at the first boot. Only a Node can tell."""
        return None

    @cached_property
    def provisioner(self) -> Provisioner:
        return provisioner_of(self)

    def has_program(self, name: str) -> bool:
        return locate(self.files, name) is not None

    @cached_property
    def os_release(self) -> dict[str, str]:
        return read_os_release(self.files)

    @cached_property
    def command_line(self) -> CommandLine | None:
        """The kernel's, at the next boot."""
        if self.live and self.view != "reboot":
            return CommandLine(tuple(self.live["command_line"]), Origin("/proc/cmdline"))
        return next_command_line(self.files)

    @cached_property
    def boot(self) -> BootGraph:
        return self.boot_with()

    def boot_with(self, *also: str) -> BootGraph:
        words = self.command_line.words if self.command_line else ()
        return self._cache.graph(self.units, tuple(word for word in words if word.startswith(KERNEL_SWITCHES)), also)

    @cached_property
    def cgroup_mode(self) -> Setting:
        """ "v1" (hybrid included) or "v2". Raises Undecidable."""
        if self.live and "systemd" not in self.options.versions:
            now = CommandLine(tuple(self.live["command_line"]), Origin())
            if not self.command_line or sets_cgroup_mode(self.command_line) == sets_cgroup_mode(now):
                return Setting(self.live["cgroup_mode"], Origin(note="the running kernel"))
        return cgroup_mode_of(self.command_line, self.version("systemd"), self.os_release)

"""A program that systemd runs: its unit, version and command line."""

from __future__ import annotations

from functools import cached_property
from typing import ClassVar, Self

from ....module_utils._core.errors import NotYet, Undecidable
from ....module_utils._core.version import Version
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.daemons import Known
from ....module_utils._systemd.launch import Launch, find_launch
from ....module_utils._systemd.service import Service
from ....module_utils._systemd.units import Unit
from .dry_run import DryRun
from .flags import Flags, FlagSyntax, parse_flags
from .machine import Machine
from .provisioner import known_daemons
from .running import Running


class Daemon:
    """A property raises FileProblem when a file is broken, and Unreadable or Undecidable when it cannot be known."""

    key: ClassVar[str]  # in known_daemons() and in the `versions` option
    name: ClassVar[str]  # in results and messages
    # A provisioner carries it, with what it runs: it has no program or command line of its own.
    embedded: ClassVar[bool] = False
    syntax: ClassVar[FlagSyntax] = FlagSyntax()
    # The oldest and newest releases whose behaviour the model was written against.
    known_releases: ClassVar[tuple[tuple[int, ...], tuple[int, ...]]] = ((0,), (9999,))
    dry_run: ClassVar[DryRun | None] = None
    # For one that serves the CRI: its first release with v1, without v1alpha2, and with the call RuntimeConfig.
    cri_v1_from: ClassVar[tuple[int, ...]] = (0,)
    only_cri_v1_from: ClassVar[tuple[int, ...]] = (9999,)
    reports_driver_from: ClassVar[tuple[int, ...]] = (0,)

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.files = machine.files

    def on(self, files: Snapshot) -> Self:
        """The same daemon, resolved afresh from other or edited files."""
        return type(self)(self.machine.on(files))

    @property
    def known(self) -> Known:
        return known_daemons()[self.key]

    @cached_property
    def unit(self) -> Unit:
        units = [self.machine.units.get(name) for name in self.known.units]
        present = [unit for unit in units if unit.state != "not-found"] or units[:1]
        enabled = (unit for unit in present if len(present) > 1 and self.machine.boot.starts(unit.name))
        return next(enabled, present[0])

    @property
    def installed(self) -> bool:
        return self.unit.state != "not-found"

    @property
    def enabled(self) -> bool:
        """Whether the boot starts it, or the socket that starts it."""
        return any(map(self.machine.boot.starts, (self.unit.name, self.unit.name.replace(".service", ".socket"))))

    @property
    def service(self) -> Service:
        return self.machine.service(self.unit.name)

    @property
    def running(self) -> Running | None:
        return self.machine.running(self.unit.name)

    @property
    def version(self) -> Version | None:
        return self.machine.version(self.key)

    @property
    def comes_later(self) -> bool:
        """Whether the first boot may bring its program."""
        return not self.embedded and bool(self.machine.later("programs"))

    @property
    def is_newer_than_known(self) -> bool:
        newest = self.known_releases[1]
        return self.version is not None and self.version[: len(newest)] > newest

    @property
    def missing_version(self) -> str:
        key = "kubelet" if self.name == "kubelet" else self.key  # One that a provisioner carries has that one's key.
        return f"the version of {self.name} is not known; give it with `versions: {{{key}: VERSION}}`"

    def require_version(self) -> Version:
        if self.version is None and self.comes_later:
            raise NotYet(f"{self.machine.provisioner.title} installs {self.name} at first boot")
        if self.version is None:
            raise Undecidable(self.missing_version)
        return self.version

    @cached_property
    def launch(self) -> Launch:
        if self.unit.state != "loaded":
            raise Undecidable(f"{self.unit.name} is {'masked' if self.installed else 'not installed'}")
        if self.service.extra_command:
            raise Undecidable(f"systemd refuses {self.unit.name}: see {self.service.extra_command.directive.origin}")
        return find_launch(self.service, *self.known.programs)

    @cached_property
    def flags(self) -> Flags:
        return parse_flags(self.launch.arguments, self.syntax)

    @property
    def sources(self) -> list[str]:
        """The configuration files that the program itself reads, in order; not its unit's."""
        return []

    @property
    def inputs(self) -> list[str]:
        """The files whose change needs a restart of its unit, beside the unit's own."""
        return self.sources

    @property
    def is_configured(self) -> bool:
        """False while a first boot has yet to add to its configuration."""
        return True

    @property
    def start_files(self) -> dict[str, bytes]:
        """What a dry run must find."""
        return {path: data for path in self.sources if (data := self.files.read_bytes(path)) is not None}

    @property
    def start_folders(self) -> list[str]:
        return []

"""From a node to its baseline."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Unknown
from ...module_utils._core.origin import Origin, Setting
from ...module_utils._fs.files import is_under_run
from ...module_utils._systemd.service import Service
from ...module_utils._systemd.unit_file import parse_boolean
from .._boot.edits import KUBEADM_UNIT
from .._boot.gate import GATE_UNIT
from .._components.base.daemon import Daemon
from .._components.base.runtime import DRIVERS, Runtime
from .._components.host.cloud_init import FINAL_STAGE
from .._components.kubelet.model import Kubelet
from .._components.node import Node
from .._components.runtimes import CRI_RUNTIMES
from .._secrets.unit_files import CARRIES_FLAGS
from .model import DEFAULT, Baseline, BootUnit, Program, Value
from .sections import SECTIONS
from .values import is_per_machine, storable_name, storable_value

T = TypeVar("T")

_BOOT_UNITS = ("cloud-config.service", FINAL_STAGE, KUBEADM_UNIT, GATE_UNIT, "network-online.target")
_UNIT_KEYS = "Type Restart KillMode Delegate Slice OOMScoreAdjust LimitNOFILE LimitNPROC LimitMEMLOCK TasksMax".split()
# How many numbers name a release. The rest change with every security update and decide nothing.
_SYSTEM_VERSIONS = {"systemd": 1, "cloud_init": 2}


def capture(node: Node) -> Baseline:
    """As the next boot will find the node, so that a disk and the machine booted from it give the same."""
    return _Capture(node.seen("reboot")).baseline()


class _Capture:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.unknown: list[Unknown] = []

    def baseline(self) -> Baseline:
        node = self.node
        runtimes = [*(kind(node) for kind in CRI_RUNTIMES), *filter(None, [node.known_runtime])]
        every = [*(daemon for runtime in runtimes for daemon in runtime.daemons), node.kubelet]
        daemons = {daemon.name: daemon for daemon in every if daemon.installed}
        versions = {name: self._version(daemon) for name, daemon in daemons.items()}
        for name, numbers in _SYSTEM_VERSIONS.items():
            if version := node.version(name):
                versions[name.replace("_", "-")] = ".".join(map(str, version[:numbers]))
        return Baseline(
            versions,
            node.known_runtime.name if node.known_runtime else None,
            self._known("cgroup_mode", lambda: _value(node.cgroup_mode)),
            {name: self._program(daemon) for name, daemon in daemons.items()},
            self._known("boot", lambda: _boot(node, [daemon.unit.name for daemon in daemons.values()])),
            {name: self._section(name) for name in SECTIONS},
            unknown=tuple(self.unknown),
        )

    def _known(self, what: str, value: Callable[[], T]) -> T | None:
        try:
            return value()
        except NodereadyError as error:
            self.unknown.append(Unknown(f"drift.{what}", str(error)))
            return None

    def _section(self, name: str) -> dict[str, Value] | None:
        return self._known(name, lambda: {key: _value(setting) for key, setting in SECTIONS[name](self.node)})

    def _version(self, daemon: Daemon) -> str | None:
        return self._known(f"{daemon.name}.version", lambda: str(daemon.require_version()))

    def _program(self, daemon: Daemon) -> Program:
        if daemon.unit.state == "masked":
            return Program([], {}, None)
        return Program(
            self._known(f"{daemon.name}.reads", lambda: _reads(daemon)),
            self._known(f"{daemon.name}.settings", lambda: _settings(daemon)),
            self._known(f"{daemon.name}.cgroup_driver", lambda: _driver(self.node, daemon)),
        )


def _value(setting: Setting) -> Value:
    """An origin with a note and no line names the file that could have set the value and does not."""
    origin = setting.origin
    stated = origin.path and (origin.line or not origin.note)
    return Value(setting.value, origin.path if origin.path and stated else DEFAULT, origin.line)


def _driver(node: Node, daemon: Daemon) -> Value | None:
    runtime = node.known_runtime
    if isinstance(daemon, Kubelet):
        setting = node.kubelet_driver
    elif isinstance(daemon, Runtime) and (runtime is None or runtime.name == daemon.name):
        setting = daemon.cgroup_driver
    else:
        return None
    return _value(setting if setting.value in DRIVERS else Setting("invalid", setting.origin))


def _expanded(service: Service) -> set[str]:
    return {name for command in service.commands for name in re.findall(r"\$\{?(\w+)", command.directive.value)}


def _reads(daemon: Daemon) -> list[str]:
    """Without an environment file whose flags the command line never expands."""
    service, expanded = daemon.service, _expanded(daemon.service)
    assigned = [*service.variables.items(), *service.overridden]
    found = {path for path in daemon.sources if daemon.files.exists(path)}
    for path in (path for source in service.environment_files for path in daemon.files.glob(source.path)):
        names = {name for name, variable in assigned if variable.origin.path == path}
        if names & expanded or not any(map(CARRIES_FLAGS.fullmatch, names)):
            found.add(path)
    return sorted(path for path in found if not is_under_run(path))


def _settings(daemon: Daemon) -> dict[str, Value]:
    own = daemon.settings if isinstance(daemon, Runtime | Kubelet) else {}
    return {
        storable_name(name): _value(Setting(storable_value(daemon.key, name, setting.value), setting.origin))
        for name, setting in (*own.items(), *_unit_settings(daemon))
        if not is_per_machine(name)
    }


def _unit_settings(daemon: Daemon) -> Iterator[tuple[str, Setting]]:
    yield "unit.Program", Setting(daemon.launch.program, Origin(daemon.service.commands[0].directive.origin.path))
    for key in _UNIT_KEYS:
        directive = daemon.unit.last("Service", key)
        if directive and directive.value:
            switch = parse_boolean(directive.value) if key == "Delegate" else None
            yield f"unit.{key}", Setting(directive.value if switch is None else switch, directive.origin)
    expanded = _expanded(daemon.service)
    for name, variable in daemon.service.variables.items():
        is_own = variable is not daemon.service.inherited.get(name)
        if is_own and variable.value.text and name not in expanded and not CARRIES_FLAGS.fullmatch(name):
            yield f"environment.{name}", Setting(variable.value.text, variable.origin)


def _boot(node: Node, daemons: list[str]) -> dict[str, BootUnit]:
    """The order is the one that holds when all of them start: kubeadm or the user data may start the others."""
    names = sorted(
        {name for name in (*daemons, node.cloud_init.network_stage, *_BOOT_UNITS) if node.units.exists(name)}
    )
    whole = node.boot_with(*names)
    return {
        name: BootUnit(node.boot.starts(name), [other for other in names if other != name and whole.chain(name, other)])
        for name in names
    }

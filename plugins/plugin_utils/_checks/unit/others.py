"""The other units of the boot: one that systemd cannot load is reported, whoever owns it."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._core.errors import FileProblem
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._systemd.dependencies import named_units, started_by
from ....module_utils._systemd.service import load_service
from ....module_utils._systemd.units import Unit
from ..._components.node import Node

CANNOT_LOAD = Rule(
    "unit.cannot_load",
    "warning",
    "systemd cannot load a unit that the boot starts, or that one of its timers, sockets or paths starts. It is an "
    "error when the kubelet or its runtime requires that unit.",
    "Correct the line, then run `systemctl daemon-reload`. `systemd-analyze verify` with the unit's name says more.",
)
_TIMES = (
    "OnActiveSec OnBootSec OnStartupSec OnUnitActiveSec OnUnitInactiveSec OnCalendar OnClockChange OnTimezoneChange"
)


def _problem(unit: Unit) -> FileProblem | None:
    """service_verify and timer_verify in systemd's src/core."""
    path = unit.path or unit.name
    if fatal := next((file.fatal for file in unit.files if file.path == unit.path), None):
        return fatal
    if unit.kind == "timer" and not any(unit.value("Timer", key) for key in _TIMES.split()):
        return FileProblem(path, "it has no OnCalendar= or other time")
    if unit.kind != "service":
        return None
    service = load_service(unit)
    if service.faults:
        return service.faults[0]
    if extra := service.extra_command:
        return FileProblem(extra.directive.path, "only Type=oneshot may have a second ExecStart=", extra.directive.line)
    if not service.commands and not (unit.value("Service", "ExecStop") or unit.value("Unit", "SuccessAction")):
        return FileProblem(path, "it has no ExecStart=")
    restart = unit.last("Service", "Restart")
    if restart and restart.value in ("always", "on-success") and unit.value("Service", "Type") == "oneshot":
        return FileProblem(restart.path, f"Type=oneshot may not have Restart={restart.value}", restart.line)
    return None


def loading(node: Node) -> Iterator[Finding]:
    daemons = [daemon.unit for daemon in node.daemons]
    hard = (name for unit in daemons for key in ("Requires", "BindsTo") for name, _ in named_units(unit, "Unit", key))
    required = set(map(node.units.canonical, hard))
    started = (other for name in node.boot.edges for other in (name, *started_by(node.units.get(name))))
    for unit in {each.name: each for each in map(node.units.get, started)}.values():
        is_ours = unit.name in (daemon.name for daemon in daemons)
        if unit.state == "loaded" and not is_ours and (problem := _problem(unit)):
            message = f"systemd cannot load {unit.name}: {problem.cause}."
            severity = "error" if unit.name in required else "warning"
            yield CANNOT_LOAD.found(message, Origin(problem.path, problem.line), subject=unit.name, severity=severity)


CHECKS = (loading,)

"""One drop-in, written from structured settings or removed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._systemd.names import is_unit_name
from .._components.node import Node
from .._components.systemd.dropin import (
    dropin_path,
    overriding_files,
    remove_dropin,
    require_no_new_cycle,
    write_dropin,
)
from .._plan.plan import Plan, known


def _process_settings(node: Node, unit: str) -> list[tuple[str, str, str]]:
    directives = (each for file in node.units.get(unit).files for each in file.directives)
    return [each[:3] for each in directives if each.section not in ("Unit", "Install")]


def _restarts(before: Node, after: Node, unit: str) -> tuple[str, ...]:
    """A drop-in for a template, a prefix or a whole type of unit can reach a daemon too."""
    named = [before.units.canonical(unit)] if is_unit_name(unit) and "@." not in unit else []
    units = dict.fromkeys([*named, *(each.unit.name for each in known(lambda: before.daemons) or ())])
    changed = [each for each in units if _process_settings(before, each) != _process_settings(after, each)]
    # Restarting a socket stops its service.
    served = (
        after.units.get(each).value("Socket", "Service", each.removesuffix("socket") + "service")
        for each in changed
        if each.endswith(".socket")
    )
    return (*changed, *(each for each in served if after.units.exists(each)))


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    unit, name, files = arguments["unit"], arguments["name"], node.files.copy()
    path, overruled = dropin_path(unit, name), []
    if arguments["state"] == "absent":
        remove_dropin(files, unit, name)
    elif not arguments["settings"]:
        raise Refusal("settings: give at least one directive, or use state: absent")
    else:
        version = node.version("systemd")
        write_dropin(
            files,
            unit,
            name,
            arguments["settings"],
            run=node.run_scope,
            specifiers=arguments["specifiers"],
            release=version.major if version else None,
        )
        overruled = overriding_files(files, unit, path, node.run_scope)
    after = node.on(files)
    if files.differences() != node.files.differences():
        # The unit counts as part of the boot even when it is not enabled yet.
        require_no_new_cycle(node.boot_with(unit), after.boot_with(unit))
    return Plan(
        node, after, extra_restarts=_restarts(node, after, unit), overruled=tuple(overruled), returns={"path": path}
    )

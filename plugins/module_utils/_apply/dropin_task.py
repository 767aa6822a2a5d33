"""The whole of systemd_dropin, which needs nothing from the controller."""

from __future__ import annotations

import re
from contextlib import nullcontext
from typing import Any

from .._collect.live import runs_pods
from .._core.errors import Refusal
from .._fs.diff import diff_of
from .._fs.disk import DiskFiles
from .._fs.files import Files
from .._fs.snapshot import Snapshot
from .._host.daemons import DAEMONS
from .._host.kernel import next_command_line
from .._systemd import manager
from .._systemd.dropin import dropin_path, overriding_files, remove_dropin, require_no_new_cycle, write_dropin
from .._systemd.graph import BootGraph
from .._systemd.service import resolve_service
from .._systemd.units import Units
from .transaction import Transactions
from .writer import reload_for

_DRIVER_ARGUMENT = re.compile(r"cgroup[-_]?(?:driver|manager)[= ]+(\w+)", re.IGNORECASE)


def _drivers_given(files: Files, run: str, unit: str) -> list[str]:
    """By a daemon's flags or environment. Its configuration files can only be read on the controller."""
    units = Units(files, run)
    if not any(units.canonical(unit) in known.units for known in DAEMONS.values()):
        return []
    service = resolve_service(units.get(unit), files)
    flagged = _DRIVER_ARGUMENT.findall(" ".join(word.text for word in service.argv))
    return [*flagged, *filter(None, [service.variable("CONTAINER_CGROUP_MANAGER")])]


def _changes_driver(files: Snapshot, unit: str, run: str) -> bool:
    return bool(files.changes()) and _drivers_given(files.base, run, unit) != _drivers_given(files, run, unit)


def _has_pods(disk: DiskFiles) -> bool:
    return manager.is_running(disk) and runs_pods()


def _plan(disk: DiskFiles, options: dict[str, Any]) -> tuple[Snapshot, list[str], bool]:
    """The edits, notes for the user, and whether a cgroup driver changes."""
    unit, name = options["unit"], options["name"]
    files, run = Snapshot(disk), "all" if manager.is_running(disk) else "none"
    notes = []
    if options["state"] == "absent":
        remove_dropin(files, unit, name)
    elif not options["settings"]:
        raise Refusal("settings: give at least one directive, or use state: absent")
    else:
        write_dropin(files, unit, name, options["settings"], run=run, specifiers=options["specifiers"])
        notes = overriding_files(files, unit, dropin_path(unit, name), run)
    if files.changes():
        line = next_command_line(disk)
        # The unit counts as part of the boot even when it is not enabled yet.
        before, after = (BootGraph(Units(each, run), line.words if line else (), (unit,)) for each in (disk, files))
        require_no_new_cycle(before, after)
    changes_driver = _changes_driver(files, unit, run)
    if changes_driver and options.get("allow_disruption") not in ("drain", "reboot") and _has_pods(disk):
        raise Refusal(
            f"this changes which cgroup driver {unit} is given, and the node runs pods; "
            "drain it, then set allow_disruption: drain"
        )
    return files, notes, changes_driver


def _process_settings(units: Units, name: str) -> list[tuple[str, str, str]]:
    return [d[:3] for file in units.get(name).files for d in file.directives if d.section not in ("Unit", "Install")]


def manage_dropin(options: dict[str, Any], *, check_mode: bool, diff_mode: bool) -> dict[str, Any]:
    transactions, unit = Transactions(options["root"]), options["unit"]
    # A run that has nothing to write takes no lock, and so leaves no trace.
    writes = not check_mode and (transactions.is_interrupted() or bool(_plan(transactions.disk, options)[0].changes()))
    with transactions.locked() if writes else nullcontext():
        recovered = transactions.recover() if writes else []
        files, notes, changes_driver = _plan(DiskFiles(options["root"]), options)
        changes = files.changes()
        restarts = [unit] if _process_settings(Units(files.base), unit) != _process_settings(Units(files), unit) else []
        diff = diff_of(files) if diff_mode else []
        disruption = "drain" if changes_driver else "restart" if restarts else "none"
        record: dict[str, Any] = {"module": "systemd_dropin", "restarts": restarts, "disruption": disruption}
        backup = transactions.apply(changes, changes_driver=changes_driver, **record) if writes and changes else None
    paths = [*recovered, *(change.path for change in changes)]
    return {
        "changed": bool(paths),
        "path": dropin_path(unit, options["name"]),
        "files": paths,
        "restart_required": restarts,
        "disruption": disruption,
        "notes": notes,
        "backup": backup,
        "reloaded": writes and options["daemon_reload"] and reload_for(transactions.disk, paths),
        **({"diff": diff} if diff else {}),
    }

"""The runs that the hosts have: listing them, and making sure of the one to undo."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import NodereadyError
from .._input.spelling import did_you_mean, shown
from .._report.command import Invocation
from . import job
from .job import Host
from .words import listed


def runs_of(hosts: Mapping[str, Host]) -> list[dict[str, Any]]:
    """Newest first, each with its `run`, `time`, `files`, and the `hosts` where it stands or is `undone_on`."""
    found: dict[str, dict[str, Any]] = {}
    for name, run in ((name, run) for name, host in hosts.items() for run in host.runs):
        blank = {"run": run["label"], "time": run["time"], "hosts": [], "undone_on": [], "files": []}
        entry = found.setdefault(run["label"], blank)
        entry["time"] = min(filter(None, (entry["time"], run["time"])), default="")
        entry["undone_on" if run["undone"] else "hosts"].append(name)
        entry["files"] = sorted({*entry["files"], *run["files"]})
    return sorted(found.values(), key=lambda entry: (entry["time"] or "~", entry["run"]), reverse=True)


def listing(hosts: Mapping[str, Host], invocation: Invocation) -> list[str]:
    runs, lines = runs_of(hosts), []
    for run in runs:
        lines += [f"{run['run']}, {run['time'].replace('T', ' ').replace('Z', ' UTC') or 'unfinished'}"]
        parts = {"on": run["hosts"], "undone on": run["undone_on"], "changed": run["files"]}
        lines += [f"  {label} {listed(names)}" for label, names in parts.items() if names]
    newest = next((run["run"] for run in runs if run["hosts"]), None)
    if newest is None:
        return [*lines, "The hosts that answered have no run to undo."]
    return [*lines, f"To see what undoing the newest would do: {invocation.undo_command(newest, 'drain')} --check"]


def require_known(run: str, hosts: Mapping[str, Host], invocation: Invocation) -> None:
    """A host that could not be asked may have the run, and fails by itself."""
    labels = [each["run"] for each in runs_of(hosts)]
    if run not in labels and not any(host.status in job.BAD and not host.runs for host in hosts.values()):
        raise NodereadyError(
            f"No host in this play has the run {shown(run)}{did_you_mean(run, labels)} Nothing was changed. "
            f"Next: list the runs with {invocation.command_for('rollback', invocation.limit)}"
        )

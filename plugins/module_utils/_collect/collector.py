"""One request from the controller to one reply."""

from __future__ import annotations

import os
from typing import Any, Sequence

from .._core.errors import NodereadyError, Unreadable
from .._fs.disk import DiskFiles
from .._fs.source import Source
from .._host.daemons import DAEMONS, Known
from .._systemd import manager
from .._systemd.units import Units
from .paths import Paths
from .prefetch import fetch, prefetch
from .probes import PROBES, Context, Probe
from .recorder import Recorder


def collect(request: dict[str, Any]) -> dict[str, Any]:
    disk = DiskFiles(os.path.expanduser(request["root"]))
    if disk.is_live or not request.get("as_booted"):
        return collect_from(disk, request, can_write=True)
    from .._fs.layouts import as_booted  # A running node has no use for it.

    with as_booted(disk) as files:
        return collect_from(files, request, can_write=True)


def collect_from(
    source: Source, request: dict[str, Any], probes: Sequence[Probe[Any]] = PROBES, *, can_write: bool = False
) -> dict[str, Any]:
    """`paths` and `daemons` are the usual ones. `fetch` lists further (operation, path) pairs, which a reply lacked.

    `can_write` says that our modules run where the files are, so that a repair can follow.
    """
    files, booted = Recorder(source), manager.is_running(source)
    facts: dict[str, Any] = {"booted": booted, "can_write": can_write, "programs": {}, "failed": {}}
    for operation, path in request.get("fetch", ()):
        fetch(files, operation, path)
    try:
        units = Units(files, "all" if booted else "none")
    except Unreadable as problem:
        failed = {probe.name: str(problem) for probe in probes}
        return {"files": files.to_wire(), "facts": {**facts, "failed": failed}}
    daemons = {name: Known(*fields) for name, fields in request.get("daemons", DAEMONS).items()}
    programs = facts["programs"] = prefetch(files, units, daemons, Paths(*request.get("paths", ())))
    asked_for = [path for operation, path in request.get("fetch", ()) if operation == "read"]
    context = Context(files, source, units, booted, daemons, programs, request.get("options", {}), asked_for)
    for probe in probes:
        try:
            facts[probe.name] = probe.observe(context)
        except NodereadyError as error:
            facts["failed"][probe.name] = str(error)
    return {"files": files.to_wire(), "facts": facts}

"""One request from the controller to one reply."""

from __future__ import annotations

import os
from typing import Any, Callable, NamedTuple

from .._core.errors import NodereadyError, Undecidable, Unreadable
from .._fs.disk import DiskFiles
from .._fs.files import Files
from .._kubeadm.last_run import last_run
from .._systemd import manager
from .._systemd.units import Units
from .dns import ask_nameservers, observe_dns
from .host import built_in_modules, client_certificate, observe_kernel
from .prefetch import fetch, prefetch
from .prefetch_host import prefetch_host
from .recorder import Recorder
from .versions import find_versions


class Context(NamedTuple):
    """What a probe works with."""

    files: Files  # whatever is read here goes to the controller
    disk: DiskFiles  # whatever is read here stays on the node
    units: Units
    booted: bool  # the root is /, and systemd runs it
    programs: dict[str, str]
    options: dict[str, Any]
    asked_for: list[str]  # the files that the controller wanted beside the usual ones


def _live(context: Context) -> Any:
    if context.disk.is_live and not context.booted:
        raise Undecidable("systemd is not running here")
    if not context.booted:
        return None
    from .live import observe  # With the CRI client, which a disk has no use for.

    return observe(context.units)


def _interrupted(context: Context) -> list[str]:
    names = context.disk.listdir("/var/lib/nodeready/backups")
    return [name for name in names if name.endswith((".writing.json", ".undoing.json"))]


# Each result becomes a fact of that name; a NodereadyError becomes the reason why it is unknown.
PROBES: dict[str, Callable[[Context], Any]] = {
    "versions": lambda context: find_versions(context.disk, context.programs),
    "live": _live,
    "interrupted": _interrupted,
    "dns": lambda context: observe_dns(context.files, context.disk, context.booted),
    "lookups": lambda context: ask_nameservers(context.disk, context.asked_for, context.options),
    "kernel": lambda context: observe_kernel(context.disk) if context.booted else None,
    "built_in_modules": lambda context: built_in_modules(context.disk),
    "client_certificate": lambda context: client_certificate(context.disk),
    "bootstrap": lambda context: last_run(context.disk, context.booted),
}


def collect(request: dict[str, Any]) -> dict[str, Any]:
    """`fetch` lists further (operation, path) pairs, which an earlier reply lacked."""
    root = os.path.expanduser(request["root"])
    files = Recorder(root)
    booted = manager.is_running(files)
    for operation, path in request.get("fetch", ()):
        fetch(files, operation, path)
    try:
        units = Units(files, "all" if booted else "none")
    except Unreadable as problem:
        failed = dict.fromkeys(PROBES, str(problem))
        return {"files": files.to_wire(), "facts": {"booted": booted, "programs": {}, "failed": failed}}
    programs = prefetch(files, units)
    options = request.get("options", {})
    prefetch_host(files, units, options.get("purpose"))
    asked_for = [path for operation, path in request.get("fetch", ()) if operation == "read"]
    context = Context(files, DiskFiles(root), units, booted, programs, options, asked_for)
    facts: dict[str, Any] = {"booted": booted, "programs": programs, "failed": {}}
    for name, probe in PROBES.items():
        try:
            facts[name] = probe(context)
        except NodereadyError as error:
            facts["failed"][name] = str(error)
    return {"files": files.to_wire(), "facts": facts}

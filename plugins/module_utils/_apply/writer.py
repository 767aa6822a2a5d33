"""Carrying out a plan on the node."""

from __future__ import annotations

import os
from typing import Any, Iterable

from .._fs.change import Change
from .._fs.disk import DiskFiles
from .._systemd import manager
from .transaction import Transactions


def write(request: dict[str, Any]) -> dict[str, Any]:
    """Always recovers from an interrupted run first; without `changes` it does only that."""
    transactions = Transactions(os.path.expanduser(request["root"]))
    changes = [Change.from_wire(wire) for wire in request.get("changes", ())]
    with transactions.locked():
        recovered = transactions.recover()
        backup = transactions.apply(changes, **request["record"]) if changes else None
    paths = [*recovered, *(change.path for change in changes)]
    reloaded = request.get("daemon_reload", True) and reload_for(transactions.disk, paths)
    return {"backup": backup, "recovered": recovered, "reloaded": reloaded}


def reload_for(disk: DiskFiles, paths: Iterable[str]) -> bool:
    needed = any(map(manager.is_unit_path, paths)) and manager.is_running(disk)
    if needed:
        manager.reload()
    return needed

"""Carrying out a plan on the node."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any, Iterable, Mapping

from .._core.errors import NodereadyError
from .._fs.change import Change
from .._fs.disk import DiskFiles
from .._host.gpus import runs_nvidia_containers
from .._systemd import manager
from .retention import empty_kept, hand_over, prune
from .transaction import Transactions

_GPUS_IN_USE = (
    "systemd was not reloaded, because that can cut the running containers off from their NVIDIA GPUs. "
    "Drain the node and run `systemctl daemon-reload` before you restart anything."
)


def write(request: dict[str, Any]) -> dict[str, Any]:
    """Recovers from an interrupted run before it writes. `changes` may be left out; `kept` ends a hand-over."""
    transactions = Transactions(os.path.expanduser(request["root"]))
    if "kept" in request:
        with transactions.locked():
            empty_kept(transactions.backups, request["kept"])
        return {}
    changes = [Change.from_wire(wire) for wire in request.get("changes", ())]
    with transactions.locked():
        recovered = transactions.recover()
        backup = transactions.apply(changes, **request["record"]) if changes else None
        if changes:
            with suppress(OSError):
                prune(transactions.backups, request["keep"], but_for=("remediate",))  # A rollout prunes its own.
        sealed = hand_over(transactions.backups) if request.get("hand_over") else {}
    paths = [*recovered, *(change.path for change in changes)]
    reply: dict[str, Any] = {"backup": backup, "recovered": recovered, "sealed": sealed}
    try:
        return {**reply, **reload_for(transactions.disk, paths, request)}
    except NodereadyError as error:  # The sealed copies must reach the controller all the same.
        return {**reply, "error": str(error), "error_type": type(error).__name__}


def reload_for(disk: DiskFiles, paths: Iterable[str], request: Mapping[str, Any]) -> dict[str, Any]:
    """Gives `reloaded`, and `notes` for the user."""
    if not (request.get("daemon_reload", True) and any(map(manager.is_unit_path, paths)) and manager.is_running(disk)):
        return {"reloaded": False, "notes": []}
    if request.get("allow_disruption") not in ("drain", "reboot") and runs_nvidia_containers():
        return {"reloaded": False, "notes": [_GPUS_IN_USE]}
    manager.reload()
    return {"reloaded": True, "notes": []}

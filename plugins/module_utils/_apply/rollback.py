"""Choosing backups to undo, and undoing them."""

from __future__ import annotations

import os
from contextlib import nullcontext
from typing import Any

from .._collect.live import runs_pods
from .._core.errors import NodereadyError, Refusal
from .._core.findings import DISRUPTIONS
from .._fs.difference import differences_of
from .._fs.files import to_text
from .._fs.snapshot import Snapshot
from .._systemd import manager
from .backups import APPLIED, UNDOING, WRITING, Backup, Backups
from .transaction import Transactions
from .writer import reload_for


def _choose(backups: Backups, backup: str | None, run: str | None) -> list[Backup]:
    """Newest first. Without a name only the very last change counts, so that a second run does nothing."""
    listing = [] if "" in (backup, run) else backups.listing()
    if backup and not any(identifier.lstrip("0") == backup.lstrip("0") for identifier, _ in listing):
        raise Refusal(f"there is no backup {backup} on this node")
    if backup:
        listing = [each for each in listing if each[0].lstrip("0") == backup.lstrip("0")]
    elif not run:
        listing = listing[:1]
    loaded = [backups.load(identifier) for identifier, state in listing if state == APPLIED]
    return [backups.whole(each) for each in loaded if not run or each.run == run]


def _preview(transactions: Transactions, chosen: list[Backup]) -> Snapshot:
    files = Snapshot(transactions.disk)
    for saved in (saved for backup in chosen for saved in backup.paths):
        files.remove(saved.path)
        if saved.content is not None and saved.content.link is not None:
            files.symlink(saved.path, saved.content.link)
        elif saved.content is not None:
            files.write(saved.path, to_text(saved.content.data))
            if saved.metadata:
                files.set_permissions(saved.path, saved.metadata.mode, saved.metadata.uid)
    return files


def roll_back(options: dict[str, Any]) -> dict[str, Any]:
    """`backup` and `run` are None when they were not given. An empty one names no change."""
    try:
        return _roll_back(Transactions(os.path.expanduser(options["root"]), options.get("sealed")), options)
    except OSError as error:  # Check mode reads without the lock, which would explain it.
        raise NodereadyError(f"{error.filename}: {error.strerror}") from None


def _roll_back(transactions: Transactions, options: dict[str, Any]) -> dict[str, Any]:
    check_mode = options["check_mode"]
    names_nothing = "" in (options["backup"], options["run"])
    with nullcontext() if check_mode or not transactions.has_state() else transactions.locked():
        interrupted = [transactions.backups.load(each) for each in transactions.backups.ids(WRITING, UNDOING)]
        interrupted = [] if names_nothing else interrupted
        # An interrupted change is the last one, so undoing it is all that was asked.
        named = options["backup"] is not None or options["run"] is not None
        chosen = _choose(transactions.backups, options["backup"], options["run"]) if named or not interrupted else []
        disruption = max((each.disruption for each in chosen), key=DISRUPTIONS.index, default="none")
        drained = options["allow_disruption"] in ("drain", "reboot")
        if (
            any(each.changes_driver for each in chosen)
            and not drained
            and manager.is_running(transactions.disk)
            and runs_pods()
        ):
            raise Refusal(
                "this would change the cgroup driver while pods run; drain the node, then set `allow_disruption: drain`"
            )
        differences = differences_of(_preview(transactions, interrupted + chosen)) if options["diff_mode"] else []
        if check_mode and not interrupted:
            transactions.require_undoable(chosen)
        elif not check_mode and (interrupted or chosen):
            transactions.recover()
            transactions.undo(chosen)
    undone = interrupted + chosen
    paths = sorted({saved.path for backup in undone for saved in backup.paths})
    restarts = {unit for backup in undone for unit in backup.restarts}
    order = [unit for backup in undone for unit in backup.restarts]
    return {
        "changed": bool(undone),
        "backups": [backup.id for backup in undone],
        "files": paths,
        "restart_required": sorted(restarts, key=lambda unit: (unit == "kubelet.service", order.index(unit))),
        "disruption": disruption,
        **reload_for(transactions.disk, [] if check_mode else paths, options),
        "differences": differences,
    }

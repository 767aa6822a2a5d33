"""What a node's backups tell a rollout: which changes there were, and what undoing a run would write."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, TypedDict

from .._apply.backups import APPLIED, UNDONE, Backups
from .._apply.held import HeldElsewhere
from .._apply.transaction import Transactions
from .._core.errors import NodereadyError
from .._fs.change import Change
from .._fs.masked import mask_content


class PastChange(TypedDict):
    """A backup, without any file's text."""

    id: str
    applied: bool  # and not undone
    run: str
    module: str
    time: str
    saved_at: float  # finer than `time`, to compare with the start of a process
    paths: list[str]
    restarts: list[str]
    disruption: str
    changes_driver: bool


class Undoing(TypedDict):
    changes: list[dict[str, Any]]  # each a Change
    problem: str


def past_changes(store: Backups) -> list[PastChange]:
    """Newest first. A damaged backup matters only to a rollback."""
    found: list[PastChange] = []
    for identifier in store.ids(APPLIED, UNDONE):
        with suppress(NodereadyError):
            backup = store.load(identifier)
            found.append(
                PastChange(
                    id=identifier,
                    applied=backup.state == APPLIED,
                    run=backup.run,
                    module=backup.module,
                    time=backup.time,
                    saved_at=store.saved_at(backup),
                    paths=[saved.path for saved in backup.paths],
                    restarts=list(backup.restarts),
                    disruption=backup.disruption,
                    changes_driver=backup.changes_driver,
                )
            )
    return found


def undoing(transactions: Transactions, run: str) -> Undoing:
    store = transactions.backups
    try:
        chosen = [store.whole(backup) for backup in map(store.load, store.ids(APPLIED)) if backup.run == run]
        transactions.require_undoable(chosen)
    except HeldElsewhere:
        raise
    except NodereadyError as error:
        return Undoing(changes=[], problem=str(error))
    oldest = {saved.path: saved for backup in chosen for saved in backup.paths}
    changes = (
        Change(path, "", mask_content(path, saved.content), saved.metadata.mode if saved.metadata else 0o644)
        for path, saved in oldest.items()
    )
    return Undoing(changes=[change.to_wire() for change in changes], problem="")

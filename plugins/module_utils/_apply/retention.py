"""Which backups stay on a disk, and whether their old contents stay with them."""

from __future__ import annotations

from contextlib import suppress
from typing import Container

from .._core.errors import NodereadyError
from .backups import APPLIED, UNDONE, Backup, Backups


def _settled(store: Backups) -> list[Backup]:
    """Newest first. What we cannot read is not ours to change."""
    found = []
    for identifier in store.ids(APPLIED, UNDONE):
        with suppress(NodereadyError, OSError):
            found.append(store.load(identifier))
    return found


def prune(store: Backups, keep: int, but_for: Container[str] = ()) -> list[str]:
    """Keeps the newest `keep`, and every other backup of their runs: half a run could not be undone.

    The backups of the modules in `but_for` are neither counted nor deleted.
    """
    settled = [backup for backup in _settled(store) if backup.module not in but_for]
    kept = {backup.run for backup in settled[:keep]} - {""}
    old = [backup for backup in settled[keep:] if backup.run not in kept]
    for backup in old:
        store.delete(backup)
    return [backup.id for backup in old]


def hand_over(store: Backups) -> dict[str, str]:
    """Sealed copies of the old contents by name, for the controller to keep. It then calls `empty_kept`."""
    copies: dict[str, str] = {}
    for backup in _settled(store):
        if not backup.emptied and any(saved.content and saved.content.data for saved in backup.paths):
            with suppress(OSError):  # The change is made by now. The audit of an image reports what stays.
                if backup.state == APPLIED:
                    copies.update(store.seal(backup))
                else:
                    store.empty(backup)
    return copies


def empty_kept(store: Backups, kept: Container[str]) -> None:
    """`kept` names the sealed copies that the controller has stored."""
    for backup in _settled(store):
        if backup.ticket and backup.ticket.name in kept:
            with suppress(OSError):
                store.empty(backup)

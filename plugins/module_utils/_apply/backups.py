"""The backups under /var/lib/nodeready: one root-only file for each transaction, which is also its journal."""

from __future__ import annotations

import base64
import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, Mapping

from .._core.errors import FileProblem, Refusal
from .._fs.change import Content
from .._fs.disk import DiskFiles
from .atomic import Metadata, put, sync_folder
from .held import HeldElsewhere, SealedCopies, Ticket

STATE_FOLDER = "/var/lib/nodeready"
BACKUP_FOLDER = STATE_FOLDER + "/backups"
# Version 2 adds backups without their old contents, which an earlier release must refuse. Others stay on 1.
FORMAT_VERSION = 2
# The state is in the file's name, so that changing it needs no disk space.
WRITING, APPLIED, UNDOING, UNDONE = "writing", "applied", "undoing", "undone"


@dataclass(frozen=True)
class Saved:
    """One path as it was before, and the fingerprint of what we put there."""

    path: str
    content: Content | None
    metadata: Metadata | None
    written: str


@dataclass(frozen=True)
class Backup:
    id: str
    state: str
    module: str
    run: str
    time: str
    paths: tuple[Saved, ...]
    new_folders: tuple[str, ...]
    # What the change needed, and so what undoing it needs.
    restarts: tuple[str, ...] = ()
    disruption: str = "none"
    changes_driver: bool = False
    # Set once the old contents have been sealed; see held.py.
    ticket: Ticket | None = None
    # `paths` then has only their names.
    emptied: bool = False


def _encode(saved: Saved) -> dict[str, Any]:
    record: dict[str, Any] = {"path": saved.path, "written": saved.written}
    if saved.content is not None and saved.metadata is not None:
        data = base64.b64encode(saved.content.data).decode()
        record["before"] = {"data": data, "link": saved.content.link, **saved.metadata._asdict()}
    return record


def _decode(record: dict[str, Any]) -> Saved:
    before = record.get("before")
    if before is None:
        return Saved(record["path"], None, None, record["written"])
    attributes = tuple((name, value) for name, value in before["attributes"])
    metadata = Metadata(before["mode"], before["uid"], before["gid"], attributes)
    return Saved(record["path"], Content(base64.b64decode(before["data"]), before["link"]), metadata, record["written"])


class Backups:
    def __init__(self, disk: DiskFiles, sealed: Mapping[str, str] | None = None) -> None:
        self._copies = SealedCopies(disk, sealed or {})
        self.folder = disk.host_path(disk.resolve(BACKUP_FOLDER))

    def _path(self, identifier: str, state: str) -> str:
        return os.path.join(self.folder, f"{identifier}.{state}.json")

    def listing(self) -> list[tuple[str, str]]:
        """(id, state), the newest first."""
        names = [name.split(".") for name in (os.listdir(self.folder) if os.path.isdir(self.folder) else [])]
        found = [
            (parts[0], parts[1]) for parts in names if len(parts) == 3 and parts[0].isdigit() and parts[2] == "json"
        ]
        return sorted(found, key=lambda each: int(each[0]), reverse=True)

    def ids(self, *states: str) -> list[str]:
        return [identifier for identifier, state in self.listing() if state in states]

    def next_id(self) -> str:
        """A counter, not a time: a node's clock may be wrong."""
        return f"{max((int(identifier) for identifier, _ in self.listing()), default=0) + 1:06d}"

    def load(self, identifier: str) -> Backup:
        state = dict(self.listing())[identifier]
        shown = f"{BACKUP_FOLDER}/{identifier}.{state}.json"
        try:
            with open(self._path(identifier, state), "rb") as stream:
                stored = json.load(stream)
            if stored["format_version"] not in range(1, FORMAT_VERSION + 1):
                raise FileProblem(shown, f"it has format version {stored['format_version']}; upgrade nodeready.k8s")
            return Backup(
                identifier,
                state,
                module=stored["module"],
                run=stored["run"],
                time=stored["time"],
                paths=tuple(map(_decode, stored["paths"])),
                new_folders=tuple(stored["new_folders"]),
                restarts=tuple(stored["restarts"]),
                disruption=stored["disruption"],
                changes_driver=stored["changes_driver"],
                ticket=Ticket(*stored["ticket"]) if stored.get("ticket") else None,
                emptied=stored.get("emptied", False),
            )
        except (ValueError, KeyError, TypeError):
            raise FileProblem(shown, "the backup is damaged") from None

    def saved_at(self, backup: Backup) -> float:
        return os.stat(self._path(backup.id, backup.state)).st_mtime

    def save(self, backup: Backup) -> None:
        stored = {**asdict(replace(backup, paths=())), "paths": [_encode(saved) for saved in backup.paths]}
        del stored["id"], stored["state"]
        is_held = backup.ticket or backup.emptied
        if not is_held:
            del stored["ticket"], stored["emptied"]
        text = json.dumps({"format_version": FORMAT_VERSION if is_held else 1, **stored}, indent=1)
        put(self._path(backup.id, backup.state), Content(text.encode()), Metadata(0o600))

    def mark(self, backup: Backup, state: str) -> Backup:
        os.rename(self._path(backup.id, backup.state), self._path(backup.id, state))
        with suppress(OSError):  # If a crash loses the rename, the next run recovers from the earlier state.
            sync_folder(self.folder)
        return replace(backup, state=state)

    def mark_undone(self, backup: Backup) -> None:
        undone = self.mark(backup, UNDONE)
        if undone.ticket:
            self.empty(undone)

    def delete(self, backup: Backup) -> None:
        os.unlink(self._path(backup.id, backup.state))
        if backup.ticket:
            self._copies.discard(backup.ticket.name)

    def seal(self, backup: Backup) -> dict[str, str]:
        """Gives a sealed copy by its name. The old contents stay on the disk until that copy is safe."""
        ticket = Ticket.new()
        sealed = ticket.seal(json.dumps([_encode(saved) for saved in backup.paths]))
        self._copies.keep(ticket.name, sealed)
        self.save(replace(backup, ticket=ticket))
        if backup.ticket:
            self._copies.discard(backup.ticket.name)
        return {ticket.name: sealed}

    def empty(self, backup: Backup) -> None:
        """Leaves only the paths' names on the disk, and the ticket of a backup that can still be undone."""
        ticket = backup.ticket if backup.state == APPLIED else None
        # A fingerprint goes too, since a short password can be guessed from it.
        names = tuple(Saved(saved.path, None, None, "") for saved in backup.paths)
        self.save(replace(backup, paths=names, ticket=ticket, emptied=True))
        if backup.ticket and not ticket:
            self._copies.discard(backup.ticket.name)

    def whole(self, backup: Backup) -> Backup:
        """With its old contents. Raises HeldElsewhere when its sealed copy is not at hand."""
        if not (backup.emptied and backup.ticket):
            return backup
        name = backup.ticket.name
        sealed = self._copies.get(name)
        if sealed is None:
            raise HeldElsewhere(
                f"backup {backup.id} was kept off this disk, which may become an image, and this controller does not "
                f"have it; copy the file {name} from ~/.ansible/nodeready/backups of the controller that made it"
            )
        try:
            return replace(backup, paths=tuple(map(_decode, json.loads(backup.ticket.open(sealed)))), emptied=False)
        except ValueError:
            raise Refusal(f"the copy {name} of backup {backup.id} is damaged; nothing was undone") from None


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())

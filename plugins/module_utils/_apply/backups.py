"""The backups under /var/lib/nodeready: one root-only file for each transaction, which is also its journal."""

from __future__ import annotations

import base64
import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from .._core.errors import FileProblem
from .._fs.change import Content
from .._fs.disk import DiskFiles
from .atomic import Metadata, put, sync_folder

STATE_FOLDER = "/var/lib/nodeready"
BACKUP_FOLDER = STATE_FOLDER + "/backups"
FORMAT_VERSION = 1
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
    def __init__(self, disk: DiskFiles) -> None:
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
            if stored["format_version"] != FORMAT_VERSION:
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
            )
        except (ValueError, KeyError, TypeError):
            raise FileProblem(shown, "the backup is damaged") from None

    def saved_at(self, backup: Backup) -> float:
        return os.stat(self._path(backup.id, backup.state)).st_mtime

    def save(self, backup: Backup) -> None:
        stored = {**asdict(replace(backup, paths=())), "paths": [_encode(saved) for saved in backup.paths]}
        del stored["id"], stored["state"]
        text = json.dumps({"format_version": FORMAT_VERSION, **stored}, indent=1)
        put(self._path(backup.id, backup.state), Content(text.encode()), Metadata(0o600))

    def mark(self, backup: Backup, state: str) -> Backup:
        os.rename(self._path(backup.id, backup.state), self._path(backup.id, state))
        with suppress(OSError):  # If a crash loses the rename, the next run recovers from the earlier state.
            sync_folder(self.folder)
        return replace(backup, state=state)

    def delete(self, identifier: str, state: str) -> None:
        os.unlink(self._path(identifier, state))


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())

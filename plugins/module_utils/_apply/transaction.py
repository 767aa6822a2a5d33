"""Writing a plan all or nothing, and undoing one."""

from __future__ import annotations

import fcntl
import os
import posixpath
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Callable, Iterable, Iterator, Mapping, Sequence

from .._core.errors import NodereadyError, Refusal
from .._fs.change import Change, Content, fingerprint
from .._fs.disk import DiskFiles
from .._fs.masked import mask_content, unmask
from . import atomic
from .backups import APPLIED, STATE_FOLDER, UNDOING, WRITING, Backup, Backups, Saved, now

LOCK_WAIT_SECONDS = 60
# What lckpwdf(3) locks, and so passwd, useradd and systemd-sysusers.
ACCOUNT_LOCK = "/etc/.pwd.lock"
_ACCOUNT_FILES = ("passwd", "group", "shadow", "gshadow")


class Stale(Refusal):
    """A file is no longer as it was when the plan was made."""


class Transactions:
    """The writes to one root. Every method but `locked` expects the lock to be held."""

    def __init__(self, root: str, sealed: Mapping[str, str] | None = None) -> None:
        """`sealed` has the copies of backups that the controller sent; see held.py."""
        self.disk = DiskFiles(root)
        self.backups = Backups(self.disk, sealed)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Also turns the system's errors into messages."""
        try:
            state = self.disk.host_path(self.disk.resolve(STATE_FOLDER))
            for folder in (state, self.backups.folder):
                os.makedirs(folder, mode=0o700, exist_ok=True)
            descriptor = os.open(os.path.join(state, "lock"), os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            try:
                _acquire(fcntl.flock, descriptor, f"{STATE_FOLDER}/lock")
                yield
            finally:
                os.close(descriptor)
        except OSError as error:
            raise NodereadyError(self._explain(error)) from None

    @contextmanager
    def _accounts_locked(self, paths: Iterable[str]) -> Iterator[None]:
        if not any(posixpath.basename(path) in _ACCOUNT_FILES for path in paths):
            yield
            return
        path = self.disk.host_path(self.disk.resolve(ACCOUNT_LOCK))
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
        try:
            _acquire(fcntl.lockf, descriptor, ACCOUNT_LOCK)
            yield
        finally:
            os.close(descriptor)

    def has_state(self) -> bool:
        return self.disk.exists(STATE_FOLDER)

    def _explain(self, error: OSError) -> str:
        path = str(error.filename2 or error.filename or STATE_FOLDER).replace(self.disk.root.rstrip("/") + "/", "/", 1)
        hint = "; run with become" if isinstance(error, PermissionError) and os.geteuid() else ""
        return f"{path}: {error.strerror}{hint}"

    def _host_path(self, real: str) -> str:
        if DiskFiles(self.disk.root).resolve(real, follow=False) != real:
            raise Stale(f"{real} now lies behind a link; nothing was written")
        return self.disk.host_path(real)

    def _content(self, real: str) -> Content | None:
        return atomic.read_path(self._host_path(real))[0]

    def _fingerprint(self, real: str) -> str:
        return fingerprint(self._content(real))

    def apply(
        self,
        changes: Sequence[Change],
        *,
        module: str,
        run: str = "",
        inputs: Mapping[str, str] | None = None,
        restarts: Sequence[str] = (),
        disruption: str = "none",
        changes_driver: bool = False,
    ) -> str:
        """Gives the backup's id. `inputs` are the fingerprints of other files that the plan rests on."""
        with self._accounts_locked(change.path for change in changes):
            for path, expected in {**(inputs or {}), **{change.path: change.expected for change in changes}}.items():
                if fingerprint(mask_content(path, self._content(path))) != expected:
                    raise Stale(f"{path} changed after it was read; nothing was written")
            changes = [replace(c, content=unmask(c.path, c.content, self._content(c.path))) for c in changes]
            saved = tuple(
                Saved(c.path, *atomic.read_path(self._host_path(c.path)), fingerprint(c.content)) for c in changes
            )
            folders = self._missing_folders(changes)
            backup = Backup(
                self.backups.next_id(),
                WRITING,
                module,
                run,
                now(),
                saved,
                folders,
                tuple(restarts),
                disruption,
                changes_driver,
            )
            self.backups.save(backup)
            try:
                self._write(changes, backup)
                return self.backups.mark(backup, APPLIED).id
            except OSError as error:
                self._restore(backup)
                self.backups.delete(backup)
                raise NodereadyError(f"{self._explain(error)}; nothing was changed") from None

    def _missing_folders(self, changes: Sequence[Change]) -> tuple[str, ...]:
        missing = set()
        for change in changes:
            folder = posixpath.dirname(change.path)
            while not os.path.isdir(self.disk.host_path(folder)):
                missing.add(folder)
                folder = posixpath.dirname(folder)
        return tuple(sorted(missing))

    def _write(self, changes: Sequence[Change], backup: Backup) -> None:
        for folder in backup.new_folders:
            os.mkdir(self.disk.host_path(folder))
            os.chmod(self.disk.host_path(folder), 0o755)
        for change, saved in zip(changes, backup.paths):
            if change.content is not None:
                was_file = saved.content is not None and saved.content.link is None
                metadata = (saved.metadata if was_file else None) or atomic.Metadata(change.mode)
                if change.permissions:
                    metadata = metadata._replace(**change.permissions._asdict())
                with _naming(self.disk.host_path(change.path)):
                    atomic.stage(self.disk.host_path(change.path), change.content, metadata)
        for change in changes:
            atomic.commit(self.disk.host_path(change.path), change.content)

    def _restore(self, backup: Backup) -> None:
        """Puts back each path that holds what we wrote; one that someone else has changed since is theirs."""
        for saved in backup.paths:
            with suppress(OSError):
                atomic.discard_staged(self._host_path(saved.path))
        for saved in reversed(backup.paths):
            path = self._host_path(saved.path)
            if self._fingerprint(saved.path) == saved.written:
                os.makedirs(os.path.dirname(path), mode=0o755, exist_ok=True)
                with _naming(path):
                    atomic.put(path, saved.content, saved.metadata or atomic.Metadata(0o644))
        for folder in reversed(backup.new_folders):
            with suppress(OSError):  # It holds someone else's files by now.
                os.rmdir(self._host_path(folder))

    def recover(self) -> list[str]:
        """Undoes a write that was interrupted and finishes an interrupted rollback. Gives the paths concerned."""
        paths: list[str] = []
        for backup in map(self.backups.load, self.backups.ids(WRITING, UNDOING)):
            with self._accounts_locked(saved.path for saved in backup.paths):
                self._restore(backup)
            if backup.state == WRITING:
                self.backups.delete(backup)
            else:
                self.backups.mark_undone(backup)
            paths += [saved.path for saved in backup.paths]
        return paths

    def require_undoable(self, backups: Sequence[Backup]) -> None:
        """`backups` come newest first. This only reads, so check mode may call it without the lock."""
        states: dict[str, str] = {}
        for backup in map(self.backups.whole, backups):
            for saved in backup.paths:
                current = states.get(saved.path) or self._fingerprint(saved.path)
                states[saved.path] = fingerprint(saved.content)
                if current not in (saved.written, states[saved.path]):
                    raise Refusal(f"{saved.path} has changed since backup {backup.id} was made; nothing was undone")

    def undo(self, backups: Sequence[Backup]) -> None:
        with self._accounts_locked(saved.path for backup in backups for saved in backup.paths):
            self.require_undoable(backups)
            for backup in backups:
                whole = self.backups.whole(backup)
                if backup.ticket:  # The run that finishes an interrupted rollback may not have the sealed copy.
                    self.backups.save(whole)
                undoing = self.backups.mark(whole, UNDOING)
                self._restore(undoing)
                self.backups.mark_undone(undoing)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    """An error about a staged file, or about no file, should name the one the user knows."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def _acquire(lock: Callable[[int, int], object], descriptor: int, path: str) -> None:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            lock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise Refusal(f"another run has held {path} for {LOCK_WAIT_SECONDS} s") from None
            time.sleep(0.05)
        else:
            return

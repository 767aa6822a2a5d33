"""Which rollout is at work on a node, so that a second one does not take the first for dead."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from .._apply.atomic import Metadata, put
from .._apply.backups import STATE_FOLDER
from .._apply.transaction import Transactions
from .._core.errors import FileProblem, Refusal
from .._fs.change import Content

HOLD_PATH = STATE_FOLDER + "/rollout.hold"


@dataclass(frozen=True)
class Holder:
    """One ansible-playbook process."""

    controller: str  # its machine's name
    boot: str  # a digest of what its process id is unique within
    pid: int

    def __str__(self) -> str:
        return f"another rollout is at work on it (process {self.pid} on {self.controller})"


@dataclass(frozen=True)
class Hold:
    holder: Holder
    until: float  # by the node's clock; after that the holder counts as gone

    @property
    def seconds_left(self) -> float:
        return max(0, self.until - time.time())


class HoldFile:
    def __init__(self, root: str) -> None:
        self._transactions = Transactions(os.path.expanduser(root))
        disk = self._transactions.disk
        self._path = disk.host_path(disk.resolve(HOLD_PATH))

    def load(self) -> Hold | None:
        """It is written whole, so one that cannot be read was left by no living run."""
        with suppress(OSError, ValueError, KeyError, TypeError), open(self._path, "rb") as stream:
            stored = json.load(stream)
            return Hold(Holder(**stored["holder"]), float(stored["until"]))
        return None

    def _save(self, hold: Hold) -> None:
        put(self._path, Content(json.dumps(asdict(hold)).encode()), Metadata(0o600))

    def take(self, holder: Holder, seconds: float, replacing: Holder | None) -> None:
        """`replacing` is a holder that the controller knows to be gone."""
        with self._transactions.locked():
            old = self.load()
            if old and old.seconds_left and old.holder not in (holder, replacing):
                raise Refusal(str(old.holder))
            try:
                self._save(Hold(holder, time.time() + seconds))
            except OSError as error:
                raise FileProblem(HOLD_PATH, error.strerror or "it cannot be written") from None

    def renew(self, holder: Holder, seconds: float) -> None:
        with self._transactions.locked():
            old = self.load()
            if old is None or old.holder != holder:
                raise Refusal("another rollout has taken it over")
            with suppress(OSError):  # A full disk must not stand in the way back.
                self._save(replace(old, until=time.time() + seconds))

    def release(self, holder: Holder) -> None:
        with self._transactions.locked(), suppress(OSError):
            if (old := self.load()) and old.holder == holder:
                os.unlink(self._path)

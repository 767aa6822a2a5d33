"""Old contents that must not stay on a disk which may become an image.

They go to the controller, sealed with a random key that stays in the backup's file on the disk. So the image has no
old contents, and the controller has nothing that it can read, such as a password hash. A running machine also keeps
the sealed copy in /run, so that another controller can undo a change until the next boot.
"""

from __future__ import annotations

import base64
import hashlib
import os
import zlib
from contextlib import suppress
from typing import Mapping, NamedTuple

from .._core.errors import Refusal
from .._fs.change import Content
from .._fs.disk import DiskFiles
from .atomic import Metadata, put

RUN_FOLDER = "/run/nodeready/backups"
# The ending sets ours apart from the user's own files, since the controller deletes old ones.
NAME = r"[0-9a-f]{32}\.sealed"


class HeldElsewhere(Refusal):
    """The controller asks again with the sealed copy that the message names, if it has that."""


class Ticket(NamedTuple):
    name: str
    key: str  # in hex; it seals one text only

    @classmethod
    def new(cls) -> Ticket:
        return cls(f"{os.urandom(16).hex()}.sealed", os.urandom(32).hex())

    def _crossed(self, data: bytes) -> bytes:
        """With a stream that only the key gives. The standard library has no cipher."""
        stream = hashlib.shake_256(bytes.fromhex(self.key)).digest(len(data))
        return (int.from_bytes(data, "big") ^ int.from_bytes(stream, "big")).to_bytes(len(data), "big")

    def seal(self, text: str) -> str:
        return base64.b64encode(self._crossed(zlib.compress(text.encode()))).decode()

    def open(self, sealed: str) -> str:
        """Raises ValueError for a copy that is damaged, which zlib's checksum tells."""
        try:
            return zlib.decompress(self._crossed(base64.b64decode(sealed))).decode()
        except zlib.error:
            raise ValueError(self.name) from None


class SealedCopies:
    """Those that the controller sent, and those in this machine's /run."""

    def __init__(self, disk: DiskFiles, sent: Mapping[str, str]) -> None:
        self._sent = sent
        # In a chroot or a container build, /run may be a folder of the image.
        self._folder = RUN_FOLDER if disk.is_live and os.path.ismount("/run") else None

    def get(self, name: str) -> str | None:
        if name in self._sent or self._folder is None:
            return self._sent.get(name)
        with suppress(OSError), open(os.path.join(self._folder, name), encoding="ascii") as stream:
            return stream.read()
        return None

    def keep(self, name: str, sealed: str) -> None:
        if self._folder:
            with suppress(OSError):  # The controller's copy is enough.
                os.makedirs(os.path.dirname(self._folder), mode=0o700, exist_ok=True)
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                put(os.path.join(self._folder, name), Content(sealed.encode()), Metadata(0o600))

    def discard(self, name: str) -> None:
        if self._folder:
            with suppress(OSError):
                os.unlink(os.path.join(self._folder, name))

"""Writing a config to a file that only its owner can read."""

from __future__ import annotations

import os
import stat
import tempfile
from contextlib import suppress

from .._core.errors import FileProblem
from .resources import read_file

MODE = 0o600


def current(path: str) -> tuple[bytes | None, int | None]:
    """The contents and mode at `path`, or None twice."""
    if not os.path.exists(path):
        return None, None
    return read_file(path), stat.S_IMODE(os.stat(path).st_mode)


def write_private(path: str, data: bytes) -> None:
    """Atomic, and at no moment readable by others. A link, the owner and the SELinux label survive."""
    real = os.path.realpath(path)
    temporary = None
    try:
        descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(real), prefix=".nodeready-")
        with os.fdopen(descriptor, "wb") as stream:
            os.fchmod(descriptor, MODE)
            if os.path.exists(real):
                _keep_owner_and_label(real, descriptor)
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        os.replace(temporary, real)
    except OSError as error:
        if temporary:
            os.unlink(temporary)
        raise FileProblem(path, f"it cannot be written: {(error.strerror or '').lower()}") from None


def _keep_owner_and_label(path: str, descriptor: int) -> None:
    old = os.stat(path)
    # Only root may give a file away.
    with suppress(PermissionError):
        os.fchown(descriptor, old.st_uid, old.st_gid)
    # Most hosts have no label, and macOS has no such call.
    with suppress(OSError, AttributeError):
        os.setxattr(descriptor, "security.selinux", os.getxattr(path, "security.selinux"))

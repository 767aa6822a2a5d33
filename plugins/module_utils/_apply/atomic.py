"""Replacing one path in a single step that survives a crash, keeping its owner, mode and labels."""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from typing import NamedTuple

from .._core.errors import FileProblem
from .._fs.change import Content


class Metadata(NamedTuple):
    mode: int
    uid: int = -1
    gid: int = -1
    # Extended attributes, which hold the SELinux label and access lists; values in hex.
    attributes: tuple[tuple[str, str], ...] = ()


def read_path(path: str) -> tuple[Content | None, Metadata | None]:
    """`path` is a path on the host with no link among its parents."""
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None, None
    if os.path.islink(path):
        return Content(link=os.readlink(path)), Metadata(0o777, found.st_uid, found.st_gid)
    if not os.path.isfile(path):
        raise OSError(errno.EINVAL, "it is not a regular file", path)
    with open(path, "rb") as stream:
        content = Content(stream.read())
    attributes: tuple[tuple[str, str], ...] = ()
    with suppress(OSError, AttributeError):
        # Integrity attributes describe the old bytes.
        names = [name for name in os.listxattr(path) if name not in ("security.ima", "security.evm")]
        attributes = tuple((name, os.getxattr(path, name).hex()) for name in names)
    return content, Metadata(found.st_mode & 0o7777, found.st_uid, found.st_gid, attributes)


def staging_path(path: str) -> str:
    """A rename needs the same file system. The name matches no program's pattern for drop-ins."""
    folder, name = os.path.split(path)
    if folder.endswith("/crio.conf.d"):  # CRI-O loads every file there, whatever its name.
        folder = os.path.dirname(folder)
    return os.path.join(folder, f".{name[:200]}.nodeready~")


def discard_staged(path: str) -> None:
    if os.path.lexists(staging_path(path)):
        os.unlink(staging_path(path))


def stage(path: str, content: Content, metadata: Metadata) -> None:
    """Everything that needs disk space happens here, so that `commit` is only a rename."""
    staged = staging_path(path)
    discard_staged(path)
    if content.link is not None:
        os.symlink(content.link, staged)
        return
    with os.fdopen(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
        stream.write(content.data)
        stream.flush()
        fresh = os.fstat(stream.fileno())
        if metadata.uid >= 0 and (metadata.uid, metadata.gid) != (fresh.st_uid, fresh.st_gid):
            os.fchown(stream.fileno(), metadata.uid, metadata.gid)
        for name, value in metadata.attributes:
            os.setxattr(stream.fileno(), name, bytes.fromhex(value))
        os.fchmod(stream.fileno(), metadata.mode)
        os.fsync(stream.fileno())


def commit(path: str, content: Content | None) -> None:
    if content is not None:
        os.replace(staging_path(path), path)
    elif os.path.lexists(path):
        os.unlink(path)
    sync_folder(os.path.dirname(path))


def put(path: str, content: Content | None, metadata: Metadata) -> None:
    try:
        if content is not None:
            stage(path, content, metadata)
        commit(path, content)
    finally:
        discard_staged(path)


def save(path: str, data: bytes, mode: int | None = None) -> None:
    """Writes a file of the user's, such as a report, whole or not at all. It needs no lock and no backup.

    A link, the owner and the labels survive, and so does the mode unless one is given.
    """
    real = os.path.realpath(path)
    own = os.path.join(os.path.dirname(real), os.urandom(8).hex())  # Several builds may write one file at once.
    try:
        os.makedirs(os.path.dirname(real), exist_ok=True)
        old = read_path(real)[1] or Metadata(0o666 & ~_umask())
        wanted = old if mode is None else old._replace(mode=mode)
        try:
            stage(own, Content(data), wanted)
        except PermissionError:  # Only root may give a file away.
            stage(own, Content(data), Metadata(wanted.mode))
        os.replace(staging_path(own), real)
    except OSError as error:
        with suppress(OSError):
            discard_staged(own)
        raise FileProblem(path, f"it cannot be written: {error.strerror}") from None


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def sync_folder(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

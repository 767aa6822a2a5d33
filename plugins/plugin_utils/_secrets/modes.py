"""No edit makes a secret readable by more users."""

from __future__ import annotations

import posixpath
import stat
from collections.abc import Iterator

from ...module_utils._fs.change import Content
from ...module_utils._fs.files import to_text
from ...module_utils._fs.snapshot import Snapshot
from .files import hidden_in_file
from .messages import SHORTEST
from .values import Why

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def _text(content: Content | None) -> str:
    return to_text(content.data) if content else ""


def _readers(files: Snapshot, real: str) -> tuple[bool, int | None]:
    """Whether everyone could read the file before the edits, and if not, the group that could."""
    entry = files.base.entry(real)
    if entry is None:
        return True, None
    folder = real
    while folder != "/":
        folder = posixpath.dirname(folder)
        above = files.base.entry(folder)
        # A mount point's mode says nothing of the system on it.
        if above and folder != "/" and not above.mode & stat.S_IXOTH:
            return False, None
    return bool(entry.mode & stat.S_IROTH), entry.gid if entry.mode & stat.S_IRGRP else None


def _gained(files: Snapshot, real: str, text: str) -> Iterator[tuple[str, Why]]:
    """What may be secret in the new text, and was not in this file before."""
    old = _text(files.original(real))
    had = {old[each.start : each.end] for each in hidden_in_file(real, old)}
    return ((text[start:end], why) for start, end, why in hidden_in_file(real, text) if text[start:end] not in had)


def _reason(files: Snapshot, real: str, text: str) -> str | None:
    entry, gained = files.entry(real), list(_gained(files, real, text))
    if entry is None or not gained or not entry.mode & _OTHERS:
        return None
    if entry.mode & stat.S_IROTH and any(why is Why.SECRET for _, why in gained):
        return "it now holds a secret"
    for source in files.files_read():
        is_public, group = _readers(files, source)
        if is_public or source == real or (not entry.mode & stat.S_IROTH and group == entry.gid):
            continue
        private = _text(files.original(source))
        held = {private[each.start : each.end] for each in hidden_in_file(source, private)}
        if any(part in held or (len(part) >= 2 * SHORTEST and part in private) for part, _ in gained):
            return f"it now holds text from {source}, which not everyone may read"
    return None


def protect_secrets(files: Snapshot) -> list[str]:
    """Closes each edited file that gains a secret to all but its owner. Gives a note for each."""
    notes = []
    for change in files.changes():
        if change.content and (reason := _reason(files, change.path, _text(change.content))):
            files.take_away(change.path, _OTHERS)
            notes.append(f"Only its owner can read {change.path}, because {reason}.")
    return notes

"""The controller's copy of a builder's base image, for a second attempt after a reboot has emptied /run."""

from __future__ import annotations

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from ...module_utils._apply.atomic import save
from ...module_utils._core.errors import NodereadyError
from .._checks.host.identity import HOST_KEYS, MACHINE_IDS
from .._components.node import Node
from .held_backups import writable_folder

KEPT_SECONDS = 86400
_SUFFIX = ".base-image"


def place_for(node: Node) -> Path | None:
    """Clones of one template may share a machine id, so the times of its file and of the host keys count too."""
    with suppress(NodereadyError):
        machine_id = (node.files.read_text(MACHINE_IDS[0]) or "").strip()
        if node.booted and machine_id:
            entries = map(node.files.stat, (MACHINE_IDS[0], *node.files.glob(HOST_KEYS)))
            marks = repr((machine_id, [entry.mtime for entry in entries if entry]))
            return writable_folder() / f"{hashlib.sha256(marks.encode()).hexdigest()[:32]}{_SUFFIX}"
    return None


def _is_fresh(place: Path) -> bool:
    return time.time() - place.stat().st_mtime < KEPT_SECONDS


def recall(place: Path | None) -> str | None:
    with suppress(OSError):
        if place and _is_fresh(place):
            return place.read_text(encoding="ascii", errors="replace")
    return None


def remember(place: Path, captured: str) -> None:
    """Without this copy a build still works, so a folder that is full does not stop it."""
    with suppress(OSError, NodereadyError):
        for old in [each for each in place.parent.glob(f"*{_SUFFIX}") if not _is_fresh(each)]:
            old.unlink()
        if not place.exists():
            save(str(place), captured.encode(), 0o600)

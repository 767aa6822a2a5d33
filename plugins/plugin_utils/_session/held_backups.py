"""The controller's folder of sealed backups, for machines that may become images."""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...module_utils._apply.atomic import save
from ...module_utils._apply.held import NAME, HeldElsewhere
from ...module_utils._core.errors import FileProblem, NodereadyError
from .._components.node import Node
from .._plan.plan import known

VARIABLE = "NODEREADY_BACKUP_DIR"
KEPT_DAYS = 30
KEPT_BACKUPS = 10


def may_become_an_image(node: Node, module: str) -> bool:
    """A module cannot know that it runs in a build, but no image is made of a node that has joined or runs pods."""
    for_an_image = module == "node_prepare" or node.options.purpose == "image"
    return not node.runs_pods and (for_an_image or not known(lambda: node.kubelet.joined))


def backup_choices(node: Node, module: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    place, keep = arguments.get("backup_on") or "auto", arguments.get("keep_backups")
    return {
        "hand_over": may_become_an_image(node, module) if place == "auto" else place == "controller",
        "keep": KEPT_BACKUPS if keep is None else max(1, keep),
    }


def _folders() -> list[Path]:
    if os.environ.get(VARIABLE):
        return [Path(os.environ[VARIABLE]).expanduser()]
    home = os.path.expanduser(os.environ.get("ANSIBLE_HOME") or "~/.ansible")
    # An account may have no home. A copy tells nothing without its node, so a shared folder will do.
    return [Path(home, "nodeready/backups"), Path(tempfile.gettempdir(), f"nodeready-backups-{os.getuid()}")]


def writable_folder() -> Path:
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK | os.X_OK) and (os.environ.get(VARIABLE) or _is_ours(folder)):
                return folder
    raise NodereadyError(
        f"the backup cannot be kept in {_folders()[0]} on the controller, so nothing was changed; "
        f"set {VARIABLE} in Ansible's environment to a folder that you can write"
    )


def _is_ours(folder: Path) -> bool:
    return folder.lstat().st_uid == os.geteuid()


def _keep(folder: Path, copies: Mapping[str, str]) -> None:
    """Also deletes the copies of builds that are long over."""
    try:
        for name, sealed in copies.items():
            if re.fullmatch(NAME, name):  # The node chose it.
                save(str(folder / name), sealed.encode(), 0o600)
    except FileProblem as problem:
        raise NodereadyError(
            f"the change was made, but its backup could not be kept in {folder} on the controller ({problem.cause}), "
            f"so it is still on the machine's disk; set {VARIABLE} to a folder with room, and run the task again"
        ) from None
    oldest = time.time() - KEPT_DAYS * 86400
    for entry in os.scandir(folder):
        with suppress(OSError):
            if re.fullmatch(NAME, entry.name) and entry.stat().st_mtime < oldest:
                os.unlink(entry)


def _named_in(message: str) -> dict[str, str]:
    """The copies that a node's error asks for, as far as they are here."""
    found = {}
    for name in re.findall(NAME, message):
        for folder in _folders():
            with suppress(OSError):
                found[name] = (folder / name).read_text(encoding="ascii", errors="replace")
    return found


def exchange(
    send: Callable[[str, dict[str, Any]], dict[str, Any]], module: str, request: dict[str, Any]
) -> dict[str, Any]:
    """The node's reply. It is asked again with each copy that it misses, and the copies that it hands over are kept."""
    folder = writable_folder() if request.get("hand_over") else None
    sealed: dict[str, str] = {}
    while True:
        reply = send(module, request | ({"sealed": sealed} if sealed else {}))
        if folder and reply.get("sealed"):
            _keep(folder, reply["sealed"])
            # Only now may the node let go: had its first reply been lost, its own copy would be the only one.
            emptied = send("_apply", {"root": request["root"], "kept": list(reply["sealed"])})
            reply = emptied | reply
        asked = _named_in(reply["error"]) if reply.get("error_type") == HeldElsewhere.__name__ else {}
        if asked.keys() <= sealed.keys():
            return reply
        sealed |= asked

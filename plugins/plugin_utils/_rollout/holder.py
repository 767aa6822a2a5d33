"""This ansible-playbook process as the holder of a node, and whether another holder still lives."""

from __future__ import annotations

import hashlib
import math
import multiprocessing
import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._switch.hold import Holder

WAIT = "Let that run end, then run the same command again."


class Busy(Refusal):
    def __init__(self, holder: Holder, advice: str) -> None:
        super().__init__(str(holder))
        self.advice = advice


def this_run() -> Holder:
    name, where = socket.gethostname(), ""
    # A process id means something only within one boot and one container. macOS has neither file.
    with suppress(OSError):
        where = Path("/proc/sys/kernel/random/boot_id").read_text() + os.readlink("/proc/self/ns/pid")
    # Each task runs in a child of the playbook's process.
    playbook = multiprocessing.parent_process() or multiprocessing.current_process()
    return Holder(name, hashlib.sha256(f"{name} {where}".encode()).hexdigest()[:16], playbook.pid or 0)


def hold_seconds(arguments: Mapping[str, Any]) -> int:
    """Longer than a living run stays away from a node, which is for a drain or for the watch of its health."""
    return int(arguments["drain_timeout"] + arguments["health_period"] + 3 * arguments["health_timeout"] + 60)


def holder_to_replace(hold: Mapping[str, Any] | None, *, take_over: bool) -> dict[str, Any] | None:
    """The holder that is gone, if the node has one. Raises Busy for one that may be alive."""
    if not (hold and hold["seconds_left"]):
        return None
    theirs, ours = Holder(**hold["holder"]), this_run()
    if theirs.boot == ours.boot and theirs != ours and _is_alive(theirs.pid):
        raise Busy(theirs, WAIT)
    if theirs.boot != ours.boot and not take_over:
        minutes = math.ceil(hold["seconds_left"] / 60)
        raise Busy(theirs, f"{WAIT} If it is dead, wait {minutes} min, or add -e nodeready_take_over=true")
    return dict(hold["holder"])


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True

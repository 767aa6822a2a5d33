"""One start of a program in the sandbox, until it has accepted its configuration or has ended."""

from __future__ import annotations

import base64
import os
import re
import select
import signal
import time
from typing import Any, TypedDict

from .._secrets.log_line import mask_log_line
from . import sandbox

DEADLINE = 20
_MOST_BYTES = 1024 * 1024
_MOST_LINES = 5


class Request(TypedDict):
    argv: list[str]
    environment: dict[str, str]
    folder: str
    files: dict[str, str]  # in base64
    folders: list[str]
    accepted: str  # a pattern for what the program logs once it has validated its configuration
    complaint: str  # a pattern whose groups hold what it objects to


class Attempt(TypedDict):
    obstacle: str  # why there is no answer
    passed: bool
    complaints: list[str]  # masked


def serve(request: dict[str, Any]) -> dict[str, Any]:
    """Nothing under another root is ever executed."""
    if request["root"] != "/" or os.geteuid():
        nothing = Attempt(obstacle="it takes root, on the node's own /", passed=False, complaints=[])
        return {"attempts": [nothing] * len(request["attempts"])}
    return {"attempts": [attempt(each) for each in request["attempts"]]}


def attempt(request: Request) -> Attempt:
    files = {path: base64.b64decode(data) for path, data in request["files"].items()}
    command = sandbox.Command(request["argv"], request["environment"], request["folder"], files, request["folders"])
    reading, writing = os.pipe()
    keeper = sandbox.start(command, writing)
    os.close(writing)
    ended = False
    try:
        log, ended = _listen(reading, request["accepted"])
    finally:
        os.close(reading)
        if not ended:
            os.kill(keeper, signal.SIGKILL)
        status = os.waitpid(keeper, 0)[1]
    # What it says after that is about the sandbox.
    before, *after = re.split(request["accepted"], log, maxsplit=1)
    said = ["".join(match.groups("")) for match in re.finditer(request["complaint"], before, re.MULTILINE)]
    complaints = [mask_log_line(" ".join(text.split())) for text in said[-_MOST_LINES:]]
    obstacle = ""
    if not after and not ended:
        obstacle = f"it gave no answer in {DEADLINE} s"
    elif not after and os.WEXITSTATUS(status) == sandbox.CANNOT_ENTER:
        obstacle = "it could not be started in a sandbox: " + mask_log_line(log.strip().rpartition("\n")[2])
    return Attempt(obstacle=obstacle, passed=bool(after) or (ended and status == 0), complaints=complaints)


def _listen(pipe: int, accepted: str) -> tuple[str, bool]:
    """What the program wrote, and whether it has ended."""
    data, deadline = b"", time.monotonic() + DEADLINE
    while len(data) < _MOST_BYTES and not re.search(accepted.encode(), data):
        if not select.select([pipe], [], [], max(0, deadline - time.monotonic()))[0]:
            break
        chunk = os.read(pipe, 65536)
        if not chunk:
            return data.decode(errors="replace"), True
        data += chunk
    return data.decode(errors="replace"), False

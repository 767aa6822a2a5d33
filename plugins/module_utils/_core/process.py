"""Running a short command on a live node, under a deadline."""

from __future__ import annotations

import os
import signal
import subprocess
from contextlib import suppress
from typing import Callable, Mapping, NamedTuple

from .errors import Undecidable

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin"


class Output(NamedTuple):
    status: int
    stdout: str
    stderr: str


Run = Callable[..., Output]


def run(*argv: str, timeout: float = 10, env: Mapping[str, str] | None = None) -> Output:
    """Raises Undecidable when the program is missing or still running at the deadline."""
    try:
        process = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=env or {"PATH": _PATH, "LC_ALL": "C.UTF-8", "SYSTEMD_PAGER": "", "TZ": "UTC"},
            start_new_session=True,
        )
    except OSError as error:
        raise Undecidable(f"{argv[0]} cannot be run: {error.strerror}") from None
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate(timeout=1)
        raise Undecidable(f"{argv[0]} did not finish in {timeout:g} s") from None
    return Output(process.returncode, stdout.decode("utf-8", "replace"), stderr.decode("utf-8", "replace"))

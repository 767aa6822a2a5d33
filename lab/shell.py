"""Commands and waits on the lab's host. Each has a deadline."""

import os
import resource
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Result = subprocess.CompletedProcess[str]

COLLECTION = Path(__file__).resolve().parent.parent
PODMAN = ("podman", "--cgroup-manager", "cgroupfs", "--events-backend", "file", "--runtime", "runc")
_OPEN_FILES = min(resource.getrlimit(resource.RLIMIT_NOFILE)[1], 1048576)
# For every container: Podman's default limits can be above the host's own.
ULIMITS = ("--ulimit", f"nofile={_OPEN_FILES}:{_OPEN_FILES}", "--ulimit", "nproc=30000:30000")


class LabError(Exception):
    """The lab could not do what was asked."""


def patient(seconds: float) -> float:
    """Every deadline of the lab, as many times longer as NODEREADY_LAB_PATIENCE says."""
    factor = os.environ.get("NODEREADY_LAB_PATIENCE") or "1"
    if not factor.isdecimal() or not int(factor):
        raise LabError(f"NODEREADY_LAB_PATIENCE must be a whole number from 1, not {factor!r}")
    return seconds * int(factor)


def run(
    *argv: str | Path,
    stdin: str = "",
    check: bool = True,
    timeout: float = 300,
    env: Mapping[str, str] | None = None,
) -> Result:
    words, timeout = [str(word) for word in argv], patient(timeout)
    try:
        result = subprocess.run(
            words, input=stdin, capture_output=True, encoding="utf-8", errors="replace", timeout=timeout, env=env
        )
    except FileNotFoundError:
        raise LabError(f"{words[0]} is not installed") from None
    except subprocess.TimeoutExpired:
        raise LabError(f"no end after {timeout:.0f} s: {shlex.join(words)}") from None
    if check and result.returncode:
        raise LabError(f"exit status {result.returncode}: {shlex.join(words)}\n{result.stdout}{result.stderr}")
    return result


def podman(*argv: str | Path, check: bool = True) -> str:
    return run(*PODMAN, *argv, check=check).stdout.strip()


def is_alive(pid: str) -> bool:
    try:
        # A zombie has no command line.
        return bool(Path("/proc", pid, "cmdline").read_bytes())
    except OSError:
        return False


def wait_until(condition: Callable[[], T], what: str, *, timeout: float = 180) -> T:
    """Poll until the condition gives something true, and return that."""
    timeout = patient(timeout)
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise LabError(f"waited {timeout:.0f} s for {what}")
        time.sleep(0.5)
    return value

"""Run Molecule scenarios side by side, each with a log of its own, and always remove their nodes."""

import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from lab.host import has_cgroup_v1
from lab.session import Lab
from lab.shell import LabError, patient
from tests.support.ansible import CHECKOUT

SCENARIOS = CHECKOUT / "molecule"
LOGS = CHECKOUT / "build" / "lab"
BASE_CONFIG = CHECKOUT / ".config" / "molecule" / "config.yml"
DEADLINE = 1800


def choose(names: Sequence[str], *, full: bool) -> list[str]:
    """The named scenarios, or all of them. One with a file called SLOW is left to the full run."""
    found = sorted(path.parent.name for path in SCENARIOS.glob("*/molecule.yml"))
    if unknown := [name for name in names if name not in found]:
        raise LabError(f"no scenario {', '.join(unknown)}; there are {', '.join(found)}")
    chosen = list(names) or [name for name in found if full or not (SCENARIOS / name / "SLOW").exists()]
    impossible = [name for name in chosen if (SCENARIOS / name / "CGROUP_V1").exists() and not has_cgroup_v1()]
    if impossible and names:
        raise LabError(f"{', '.join(impossible)} can run only on a host with cgroup v1")
    for name in impossible:
        print(f"lab: {name} NOT RUN: it needs a host with cgroup v1", flush=True)
    return [name for name in chosen if name not in impossible]


def run_all(names: Sequence[str], *, jobs: int, keep: bool) -> bool:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    with ThreadPoolExecutor(jobs) as pool:
        passed = list(pool.map(lambda name: _run_one(name, stop, keep=keep), names))
    if failed := [name for name, good in zip(names, passed, strict=True) if not good]:
        print(f"lab: FAILED: {', '.join(failed)}; the logs are in {LOGS}")
    return not failed


def _run_one(name: str, stop: threading.Event, *, keep: bool) -> bool:
    if stop.is_set():
        return False
    started, log, state = time.monotonic(), LOGS / f"{name}.log", LOGS / name
    shutil.rmtree(state, ignore_errors=True)
    state.mkdir(parents=True)
    print(f"lab: {name} started", flush=True)
    command = ["molecule", "--base-config", str(BASE_CONFIG), "test", "--scenario-name", name]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--destroy", "never" if keep else "always"],
            cwd=CHECKOUT,
            env={**os.environ, "MOLECULE_EPHEMERAL_DIRECTORY": str(state), "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while process.poll() is None and time.monotonic() < started + patient(DEADLINE) and not stop.wait(0.5):
            pass
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        status = process.wait()
        if not keep:
            Lab(name).destroy()
    if status and not stop.is_set():
        print(f"{'=' * 30} {log}\n{log.read_text(errors='replace')}", flush=True)
    verdict = "passed" if status == 0 else "was stopped" if status < 0 else "FAILED"
    print(f"lab: {name} {verdict} after {time.monotonic() - started:.0f} s", flush=True)
    return status == 0

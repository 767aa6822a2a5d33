"""Whether a restarted node is well, by what can be seen on the node itself."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Mapping

from .._core.errors import NodereadyError
from .._cri.transport import Deadline
from .services import Services

POLL_SECONDS = 1.0
# A kubelet that rejects its configuration is "active" for a moment first.
STEADY_POLLS = 4
SANDBOX_ATTEMPTS = 3


class Unhealthy(NodereadyError):
    pass


@dataclass(frozen=True)
class Baseline:
    """The node when health came. Both values only move on, so a restart between two looks is not missed."""

    processes: dict[str, int]
    attempts: dict[str, int]  # by pod uid: the highest sandbox attempt that is no restart
    time: float  # monotonic


class _Trial:
    """A sandbox on the node's network, and then one with a network of its own, each started and removed."""

    def __init__(self, services: Services) -> None:
        cycle = services.cycle
        self._services, self._failures = services, 0
        self._to_prove = [False, True][: 1 + cycle.trial_network] if cycle.trial_socket else []

    def complaint(self) -> str | None:
        """The network may wait for an add-on's pod. Nothing that comes later will help the first sandbox."""
        while self._to_prove:
            pod_network = self._to_prove[0]
            try:
                self._services.try_sandbox(pod_network=pod_network)
            except NodereadyError as error:
                self._failures += not pod_network
                if self._failures >= SANDBOX_ATTEMPTS:
                    raise Unhealthy(str(error)) from None
                time.sleep(2 * POLL_SECONDS)
                return str(error)
            del self._to_prove[0]
        return None


def pods_to_keep(services: Services) -> dict[str, int]:
    """The attempt of each running sandbox, by pod uid, before a restart that is meant to leave pods alone.

    A node that is down owes none: a daemon that comes back may have to replace them.
    """
    cycle = services.cycle
    if cycle.remove_pods or not cycle.watch or not all(services.processes().values()) or not services.runtime_answers():
        return {}
    try:
        return {sandbox.uid: sandbox.attempt for sandbox in services.sandboxes() if sandbox.ready}
    except NodereadyError:  # The restart may be the cure.
        return {}


def wait_for_health(services: Services, pods: Mapping[str, str], kept: Mapping[str, int]) -> Baseline:
    """`pods` are those that should run again, and `kept` is from `pods_to_keep`. Raises Unhealthy at the deadline."""
    deadline, steady, previous, trial = Deadline(services.timeout), 0, None, _Trial(services)
    while True:
        processes = services.processes()
        # The trial comes before the pods, since it tells why they do not return.
        complaint = _complaint(services, processes, {}) or trial.complaint() or _complaint(services, processes, pods)
        steady = 0 if complaint else steady + 1 if processes == previous else 1
        if steady >= STEADY_POLLS:
            break
        changed = [unit for unit in processes if previous and processes[unit] != previous[unit]]
        if not deadline.left and (complaint or changed):
            unit = next((unit for unit, pid in processes.items() if not pid), None) or next(iter(changed), None)
            reason = complaint or f"{unit} keeps restarting"
            raise Unhealthy(f"after {services.timeout:g} s, {reason}{services.last_words(unit) if unit else ''}")
        previous = processes
        time.sleep(POLL_SECONDS)
    drivers = services.drivers()
    if len(set(drivers.values())) > 1:
        raise Unhealthy(" and ".join(f"{unit} runs with {driver}" for unit, driver in drivers.items()))
    attempts: dict[str, int] = {}
    for sandbox in services.sandboxes():
        # One that was dead already is due to be started once more.
        attempts[sandbox.uid] = max(attempts.get(sandbox.uid, 0), sandbox.attempt + (not sandbox.ready))
    return Baseline(processes, {**attempts, **kept}, time.monotonic())


def _complaint(services: Services, processes: Mapping[str, int], pods: Mapping[str, str]) -> str | None:
    for unit, pid in processes.items():
        if not pid:
            return f"{unit} is not running"
    try:
        ready = {sandbox.uid for sandbox in services.sandboxes() if sandbox.ready}
    except NodereadyError as error:
        return str(error)
    missing = [name for uid, name in pods.items() if uid not in ready and services.kubelet_has_pod(uid)]
    return f"the pod {missing[0]} is not running again" if missing else None


def watch(services: Services, baseline: Baseline, pods: Mapping[str, str], period: float) -> None:
    """Until `period` seconds after the baseline, and at least once. Raises Unhealthy."""
    deadline = Deadline(min(period, baseline.time + period - time.monotonic()))
    while True:
        processes = services.processes()
        for unit, pid in processes.items():
            if pid != baseline.processes.get(unit):
                raise Unhealthy(f"{unit} did not stay up{services.last_words(unit)}")
        for sandbox in services.sandboxes():
            if sandbox.attempt > baseline.attempts.get(sandbox.uid, 0):
                raise Unhealthy(f"the sandbox of the pod {sandbox.name} was restarted")
        complaint = _complaint(services, processes, pods)
        if complaint:
            raise Unhealthy(complaint)
        if not deadline.left:
            return
        time.sleep(min(POLL_SECONDS, deadline.left))

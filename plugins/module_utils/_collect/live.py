"""What runs now: processes, the daemons' own answers and the cgroup tree. Only for a booted node."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Mapping, TypedDict

from .._core.errors import Undecidable
from .._cri.running import describe
from .._host.daemons import Known
from .._live.service import ANSWER_SECONDS, LOGGED_DRIVER, Service
from .._live.system import System
from .._systemd import manager
from .._systemd.units import Units

if TYPE_CHECKING:
    from .._live.evidence import Evidence

_AS_LOADED = ("ExecStart", "Environment", "EnvironmentFiles")
PROPERTIES = ("ActiveState", "SubState", "MainPID", "NeedDaemonReload", "Result", "NRestarts", "Job", *_AS_LOADED)


class Live(TypedDict):
    services: dict[str, Service]
    runs_pods: bool
    cgroup_mode: str
    command_line: list[str]
    environment: list[str]  # the lines of `systemctl show-environment`
    now: float
    evidence: Evidence | None  # only when the request asks for it


def observe(
    units: Units, daemons: Mapping[str, Known], options: Mapping[str, Any] | None = None, system: System | None = None
) -> Live:
    """Raises Undecidable when systemd does not answer."""
    system = system or System()
    owners = {
        units.canonical(unit): name for name, known in daemons.items() for unit in known.units if units.exists(unit)
    }
    services, gathering = _services(system, owners), None
    if options and options.get("evidence"):
        from .._live.evidence import Gathering, wait_for_young

        services = _services(system, owners) if system.files.is_here and wait_for_young(system, services) else services
        gathering = Gathering(system, _started(system, 1) or 0, bool(options.get("ask_api_server")))
        for unit, name in owners.items():
            if name == "kubelet" or daemons[name].kubeconfigs:
                gathering.of_kubelet(unit, services[unit], daemons[name])
    for unit, service in services.items():
        known, socket = daemons[owners[unit]], ""
        if service["pid"] and owners[unit] == "kubelet":
            service["answer"] = {"cgroup_driver": _kubelet_driver(system, service)}
        # Only a running daemon is asked, since connecting would start one that is socket-activated.
        elif service["pid"] and known.socket:
            socket = _socket_of(system, service["pid"], known.socket)
            service["answer"] = describe(known.answers_as or owners[unit], socket, ANSWER_SECONDS, system.sockets)
        if gathering and known.socket:
            gathering.of_runtime(unit, service, known, socket)
    answered = any((service["answer"] or {}).get("pods") for service in services.values())
    return {
        "services": services,
        "runs_pods": answered or runs_pods(system),
        "cgroup_mode": "v2" if system.files.exists("/sys/fs/cgroup/cgroup.controllers") else "v1",
        "command_line": system.read("/proc/cmdline").split(),
        "environment": system.files.run("systemctl", "show-environment").stdout.splitlines(),
        "evidence": gathering.finish() if gathering else None,
        "now": system.now(),
    }


def _services(system: System, units: Mapping[str, str]) -> dict[str, Service]:
    shown = manager.show(units, *PROPERTIES, run=system.files.run)
    return {unit: _service(system, properties) for unit, properties in zip(units, shown)}


def _started(system: System, pid: int) -> float | None:
    """None when there is no such process."""
    fields = system.read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return system.time_of(int(fields[19])) if fields else None


def _service(system: System, properties: dict[str, str]) -> Service:
    pid = int(properties.get("MainPID") or 0)
    started = _started(system, pid)
    stale = properties.get("NeedDaemonReload") == "yes"
    return {
        "state": properties.get("ActiveState", ""),
        "detail": properties.get("SubState", ""),
        "result": properties.get("Result", ""),
        "restarts": int(properties.get("NRestarts") or 0),
        "queued": properties.get("Job", "") not in ("", "0"),
        "pid": pid if started else 0,
        # Where /proc hides the processes of other users, it hides the first one too.
        "has_exited": bool(pid and not started and _started(system, 1)),
        "started": started or system.now(),
        "argv": system.read(f"/proc/{pid}/cmdline").split("\0")[:-1] if started else [],
        "as_loaded": {name: properties.get(name, "") for name in _AS_LOADED} if stale else None,
        "answer": None,
    }


def _socket_of(system: System, pid: int, usual: str) -> str:
    """The usual socket when something listens there, else one that this process listens on."""
    rows = [line.split() for line in system.read("/proc/net/unix").split("\n")]
    listening = {f"socket:[{row[6]}]": row[7] for row in rows if len(row) == 8 and row[3] == "00010000"}
    if {usual, "/var" + usual} & set(listening.values()):
        return usual
    for path in (listening.get(each, "") for each in system.descriptors(pid)):
        if path.startswith("/") and not re.search("ttrpc|debug|metrics|nri|libnetwork", path):
            return path
    return usual


def _kubelet_driver(system: System, service: Service) -> str | None:
    """Each driver names the pods' cgroup differently. After a change both exist, and the log decides."""
    trees = {"systemd": "kubepods.slice", "cgroupfs": "kubepods"}
    roots = ("/sys/fs/cgroup", "/sys/fs/cgroup/memory")
    present = [driver for driver, name in trees.items() if any(system.files.is_dir(f"{root}/{name}") for root in roots)]
    if len(present) == 1 and system.now() - service["started"] > 60:
        return present[0]
    started = int(service["started"])
    with suppress(Undecidable):
        window = (f"--since=@{started - 2}", f"--until=@{started + 120}")
        which = (*window, f"_PID={service['pid']}")
        log = system.files.run("journalctl", "--quiet", "--output=cat", *which, timeout=5).stdout
        logged = re.search(LOGGED_DRIVER, log)
        return logged.group(1) if logged else None
    return None


def runs_pods(system: System | None = None) -> bool:
    """By the processes themselves, since pods outlive a runtime that has stopped or hangs."""
    system = system or System()
    return bool(system.pod_cgroups() - set(system.read("/proc/1/cgroup").split("\n")))

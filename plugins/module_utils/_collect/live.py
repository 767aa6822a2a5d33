"""What runs now: processes, the daemons' own answers and the cgroup tree. Only for a booted node."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Mapping, TypedDict

from .._core.errors import Undecidable
from .._core.process import run
from .._cri.running import describe
from .._host.daemons import Known
from .._host.proc import read_proc
from .._live.service import Service
from .._systemd import manager
from .._systemd.units import Units

if TYPE_CHECKING:
    from .._live.evidence import Evidence

ANSWER_SECONDS = 3
_PROPERTIES = ("ActiveState", "SubState", "MainPID", "NeedDaemonReload", "Result", "NRestarts", "Job")
_AS_LOADED = ("ExecStart", "Environment", "EnvironmentFiles")


class Live(TypedDict):
    services: dict[str, Service]
    runs_pods: bool
    cgroup_mode: str
    command_line: list[str]
    now: float
    evidence: Evidence | None  # only when the request asks for it


def observe(units: Units, daemons: Mapping[str, Known], options: Mapping[str, Any] | None = None) -> Live:
    """Raises Undecidable when systemd does not answer."""
    owners = {
        units.canonical(unit): name for name, known in daemons.items() for unit in known.units if units.exists(unit)
    }
    services, gathering = _services(owners), None
    if options and options.get("evidence"):
        from .._live.evidence import Gathering, wait_for_young

        services = _services(owners) if wait_for_young(services) else services
        gathering = Gathering(_started(1) or 0, bool(options.get("ask_api_server")))
        for unit, name in owners.items():
            if name == "kubelet" or daemons[name].kubeconfigs:
                gathering.of_kubelet(unit, services[unit], daemons[name])
    for unit, service in services.items():
        known, socket = daemons[owners[unit]], ""
        if service["pid"] and owners[unit] == "kubelet":
            service["answer"] = {"cgroup_driver": _kubelet_driver(service)}
        # Only a running daemon is asked, since connecting would start one that is socket-activated.
        elif service["pid"] and known.socket:
            socket = _socket_of(service["pid"], known.socket)
            service["answer"] = describe(known.answers_as or owners[unit], socket, ANSWER_SECONDS)
        if gathering and known.socket:
            gathering.of_runtime(unit, service, known, socket)
    answered = any((service["answer"] or {}).get("pods") for service in services.values())
    return {
        "services": services,
        "runs_pods": answered or runs_pods(),
        "cgroup_mode": "v2" if os.path.exists("/sys/fs/cgroup/cgroup.controllers") else "v1",
        "command_line": read_proc("/proc/cmdline").split(),
        "evidence": gathering.finish() if gathering else None,
        "now": time.time(),
    }


def _services(units: Mapping[str, str]) -> dict[str, Service]:
    return dict(zip(units, map(_service, manager.show(units, *_PROPERTIES, *_AS_LOADED))))


def _started(pid: int) -> float | None:
    """None when there is no such process."""
    fields = read_proc(f"/proc/{pid}/stat").rpartition(")")[2].split()
    if not fields:
        return None
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + int(fields[19]) / os.sysconf("SC_CLK_TCK")


def _service(properties: dict[str, str]) -> Service:
    pid = int(properties.get("MainPID") or 0)
    started = _started(pid)
    stale = properties.get("NeedDaemonReload") == "yes"
    return {
        "state": properties.get("ActiveState", ""),
        "detail": properties.get("SubState", ""),
        "result": properties.get("Result", ""),
        "restarts": int(properties.get("NRestarts") or 0),
        "queued": properties.get("Job", "") not in ("", "0"),
        "pid": pid if started else 0,
        "started": started or time.time(),
        "argv": read_proc(f"/proc/{pid}/cmdline").split("\0")[:-1] if started else [],
        "as_loaded": {name: properties.get(name, "") for name in _AS_LOADED} if stale else None,
        "answer": None,
    }


def _socket_of(pid: int, usual: str) -> str:
    """The usual socket when something listens there, else one that this process listens on."""
    rows = [line.split() for line in read_proc("/proc/net/unix").split("\n")]
    listening = {f"socket:[{row[6]}]": row[7] for row in rows if len(row) == 8 and row[3] == "00010000"}
    if {usual, "/var" + usual} & set(listening.values()):
        return usual
    with suppress(OSError):
        for descriptor in os.listdir(f"/proc/{pid}/fd")[:64]:
            with suppress(OSError):
                path = listening.get(os.readlink(f"/proc/{pid}/fd/{descriptor}"), "")
                if path.startswith("/") and not re.search("ttrpc|debug|metrics|nri|libnetwork", path):
                    return path
    return usual


def _kubelet_driver(service: Service) -> str | None:
    """Each driver names the pods' cgroup differently. After a change both exist, and the log decides."""
    trees = {"systemd": "kubepods.slice", "cgroupfs": "kubepods"}
    roots = ("/sys/fs/cgroup", "/sys/fs/cgroup/memory")
    present = [driver for driver, name in trees.items() if any(os.path.isdir(f"{root}/{name}") for root in roots)]
    if len(present) == 1 and time.time() - service["started"] > 60:
        return present[0]
    started = int(service["started"])
    with suppress(Undecidable):
        window = (f"--since=@{started - 2}", f"--until=@{started + 120}")
        log = run("journalctl", "--quiet", "--output=cat", *window, f"_PID={service['pid']}", timeout=5).stdout
        logged = re.search(r"""[Nn]ode ?Config.*?CgroupDriver\\?"?:\\?"?(systemd|cgroupfs)""", log)
        return logged.group(1) if logged else None
    return None


def runs_pods() -> bool:
    """By the processes themselves, since pods outlive a runtime that has stopped or hangs."""
    own = set(read_proc("/proc/1/cgroup").split("\n"))
    return any(
        "kubepods" in line and line not in own
        for pid in os.listdir("/proc")
        if pid.isdigit()
        for line in read_proc(f"/proc/{pid}/cgroup").split("\n")
    )

"""Gathering a running node's evidence. Whatever waits on another program runs side by side, under one deadline."""

from __future__ import annotations

import posixpath
import socket
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Callable, Mapping, TypedDict

from .._core.errors import NodereadyError
from .._cri.transport import Deadline, NotAsked
from .._host.daemons import KUBELET_ROOT, Known
from .._host.kubelet_settings import flags_of, guess_setting
from .._logs.lines import Line, bounded, read_entries
from .._secrets.log_line import mask_log_line
from . import host, runtime
from .service import ANSWER_SECONDS, Service
from .system import System

if TYPE_CHECKING:
    from .api_server import ApiAnswer, Request

# A daemon that refuses its settings is alive for a moment first.
SETTLE_SECONDS = 5
_USUAL_ENTRIES, _ENTRIES_AFTER_A_CRASH = 400, 4000
DOCKERSHIM = "/var/run/dockershim.sock"


class Healthz(TypedDict):
    address: str
    status: int  # 0 without an answer
    text: str


class Evidence(TypedDict, total=False):
    """A part that is absent was not asked for, or did not come in time."""

    booted_at: float
    load: float  # the last minute's load average, for each processor
    host_name: str
    addresses: list[str]
    mounts: list[host.Mount]
    logs: dict[str, list[Line]]  # by unit
    stopped: list[str]  # the units whose process a signal or a debugger has stopped
    pods: list[str]  # the uid of each pod that the kubelet has a folder for
    plugin_errors: dict[str, dict[str, str]]  # by unit, then by plugin
    cri: dict[str, runtime.Cri]  # by unit
    healthz: Healthz
    healthz_not_asked: str  # why, when it should have been
    api: ApiAnswer


def wait_for_young(system: System, services: Mapping[str, Service]) -> bool:
    """Until each daemon that has just started has lived for a while, or has exited. False if there was none."""
    young = [each for each in services.values() if each["pid"] and time.time() - each["started"] < SETTLE_SECONDS]
    deadline = Deadline(SETTLE_SECONDS)
    for each in young:
        while deadline.left and time.time() - each["started"] < SETTLE_SECONDS and _state(system, each["pid"]):
            time.sleep(0.05)
    return bool(young)


def _state(system: System, pid: int) -> str:
    return system.read(f"/proc/{pid}/stat").rpartition(")")[2][1:2]


class Gathering:
    def __init__(self, system: System, booted_at: float, asks_api_server: bool) -> None:
        self._system, self._files, self._asks_api_server = system, system.files, asks_api_server
        self._threads: list[tuple[threading.Thread, Deadline]] = []
        self._request: Request | None = None
        self._logs_asked_for: set[str] = set()
        self._found = Evidence(booted_at=booted_at, logs={}, stopped=[], plugin_errors={}, cri={})
        self._found.update({"host_name": system.read("/proc/sys/kernel/hostname").strip(), "load": system.load()})
        self._begin(lambda: self._found.update({"addresses": host.addresses(system), "mounts": host.mounts(system)}))

    def _begin(self, work: Callable[[], object]) -> None:
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        self._threads.append((thread, Deadline(ANSWER_SECONDS)))

    def of_kubelet(self, unit: str, service: Service, known: Known) -> None:
        self._read_log(unit, service)
        if not service["pid"]:
            return
        flags = flags_of(service["argv"])
        self._begin(lambda: self._ask_healthz(flags))
        with suppress(NodereadyError):
            folder = posixpath.join(flags.get("root-dir") or KUBELET_ROOT, "pods")
            if self._files.is_dir(folder):
                self._found["pods"] = self._files.listdir(folder)
        if self._files.exists(DOCKERSHIM) and flags.get("container-runtime") != "remote":
            self._ask_cri(unit, DOCKERSHIM)
        kubeconfig = flags.get("kubeconfig") or next(filter(self._files.exists, known.kubeconfigs), None)
        variables = self._system.read(f"/proc/{service['pid']}/environ").split("\0")[:-1]
        if self._asks_api_server and kubeconfig and variables:
            name = (flags.get("hostname-override") or self._found["host_name"]).strip().lower()
            path = posixpath.join(f"/proc/{service['pid']}/cwd", kubeconfig)
            environment = {name: value for name, _, value in (each.partition("=") for each in variables)}
            self._request = self._system.api_request(path, environment, name, ANSWER_SECONDS)
            self._begin(self._request.run)

    def of_runtime(self, unit: str, service: Service, known: Known, path: str) -> None:
        """Once it has been asked whether it answers at all."""
        state = (service["answer"] or {}).get("state")
        if state != "ready" or service["restarts"]:
            self._read_log(unit, service)
        if state == "ready" and known.protocol == "cri":
            self._ask_cri(unit, path)
        elif state == "cri_disabled":
            self._found["plugin_errors"][unit] = runtime.plugin_errors(self._system, path, Deadline(ANSWER_SECONDS))

    def finish(self) -> Evidence:
        for thread, deadline in self._threads:
            thread.join(deadline.left + 0.1)
        found = self._found.copy()
        found.update({"logs": dict(found["logs"]), "cri": dict(found["cri"])})
        if self._request:
            found["api"] = self._request.answer.copy()
        return found

    def _read_log(self, unit: str, service: Service) -> None:
        if unit in self._logs_asked_for:
            return
        self._logs_asked_for.add(unit)
        if service["pid"] and _state(self._system, service["pid"]) in ("T", "t"):
            self._found["stopped"].append(unit)
        is_calm = service["pid"] and not (service["restarts"] and self._system.now() - service["started"] < 600)
        limit = _USUAL_ENTRIES if is_calm else _ENTRIES_AFTER_A_CRASH

        def read() -> None:
            with suppress(NodereadyError):
                self._found["logs"][unit] = bounded(read_entries(unit, limit, self._files.run))

        self._begin(read)

    def _ask_cri(self, unit: str, path: str) -> None:
        deadline = Deadline(ANSWER_SECONDS)
        self._begin(lambda: self._found["cri"].update({unit: runtime.ask(self._system, path, deadline)}))

    def _ask_healthz(self, flags: Mapping[str, str]) -> None:
        port, bound = "10248", "127.0.0.1"
        with suppress(NodereadyError):
            port = flags.get("healthz-port") or guess_setting(self._files, flags, "healthzPort", r"\d+") or port
            bound = (
                flags.get("healthz-bind-address")
                or guess_setting(self._files, flags, "healthzBindAddress", "[0-9a-f.:]+")
                or bound
            )
        bound = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, bound)
        # Only an address of this node is asked, whatever a file says by now.
        if port == "0" or not (bound.startswith("127.") or bound in host.addresses(self._system)):
            return
        self._found["healthz"] = answer = Healthz(address=f"{bound}:{port}", status=0, text="no answer in time")
        try:
            status, body = self._system.get(bound, int(port), "/healthz", ANSWER_SECONDS)
            answer.update({"status": status, "text": mask_log_line(" ".join(body.decode("latin-1").split()), 600)})
        except NotAsked as reason:
            del self._found["healthz"]
            self._found["healthz_not_asked"] = str(reason)
        except socket.timeout:
            return
        except (NodereadyError, OSError, ValueError, OverflowError) as error:
            answer["text"] = getattr(error, "strerror", None) or str(error)

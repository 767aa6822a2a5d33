"""The daemons and pods of a booted node, as a repair stops, starts and asks them."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from .._collect.live import observe, runs_pods
from .._core.errors import NodereadyError
from .._core.process import run
from .._cri import pods, probe
from .._cri.transport import NoAnswer
from .._cri.trial_sandbox import try_sandbox
from .._fs.disk import DiskFiles
from .._host.daemons import DAEMONS, Known
from .._secrets.log_line import mask_log_line
from .._systemd import manager
from .._systemd.units import Units
from .record import Cycle


class Services:
    def __init__(self, cycle: Cycle, timeout: float) -> None:
        self.cycle, self.timeout = cycle, timeout
        self._runtime = probe.Endpoint(cycle.socket, cycle.protocol)

    def _systemctl(self, verb: str, unit: str) -> None:
        if run("systemctl", verb, "--", unit, timeout=self.timeout).status:
            raise NodereadyError(f"systemctl {verb} {unit} failed{self.last_words(unit)}")

    def stop_kubelet(self) -> None:
        if self.cycle.kubelet:
            self._systemctl("stop", self.cycle.kubelet)

    def reload(self) -> None:
        manager.reload()

    def restart(self, unit: str) -> None:
        if unit in self.cycle.start or self._is_in_use(unit):
            # A unit that has used up its start limit refuses to start.
            run("systemctl", "reset-failed", "--", unit)
            self._systemctl("restart", unit)

    @staticmethod
    def _is_in_use(unit: str) -> bool:
        """A oneshot such as systemd-modules-load is inactive when it had nothing to do at boot."""
        shown = manager.show([unit], "LoadState", "ActiveState", "Type")[0]
        return shown["LoadState"] == "loaded" and (shown["ActiveState"] != "inactive" or shown.get("Type") == "oneshot")

    def runtime_answers(self) -> bool:
        return bool(self.cycle.socket) and probe.ask(*self._runtime).ready

    def wait_for_runtime(self) -> None:
        answer = probe.wait(*self._runtime, timeout=self.timeout) if self.cycle.socket else None
        if answer and not answer.ready:
            raise NodereadyError(f"the runtime did not answer in {self.timeout:g} s: {answer}")

    def sandboxes(self) -> list[pods.Sandbox]:
        try:
            return pods.sandboxes(self._runtime) if self.cycle.socket else []
        except NoAnswer as error:
            raise NodereadyError(f"the runtime does not list its pods: {error}") from None

    def remove_pods(self) -> None:
        try:
            pods.remove_all(self._runtime, self.timeout)
        except NoAnswer as error:
            raise NodereadyError(f"the runtime did not remove the pods: {error}") from None

    def remove_checkpoints(self) -> None:
        for path in self.cycle.checkpoints:
            with suppress(FileNotFoundError):
                os.unlink(path)

    def try_sandbox(self, *, pod_network: bool) -> None:
        driver = next(iter(self.drivers().values()), "systemd")
        try:
            try_sandbox(self.cycle.trial_socket, self.timeout, driver=driver, pod_network=pod_network)
        except NoAnswer as error:
            what = "no pod can get a network" if pod_network else "no pod can start"
            said = re.sub(r"\b([0-9a-f]{12})[0-9a-f]{52}\b|^it answered gRPC status \d+: ", r"\1", str(error))
            raise NodereadyError(f"{what}; the runtime says: {mask_log_line(said, 600)}") from None

    def has_pod_processes(self) -> bool:
        return runs_pods()

    def kubelet_has_pod(self, uid: str) -> bool:
        return os.path.isdir(f"{self.cycle.kubelet_root}/pods/{uid}")

    def processes(self) -> dict[str, int]:
        """The main process of each watched unit; 0 unless it is active."""
        shown = manager.show(self.cycle.watch, "ActiveState", "MainPID")
        return {
            unit: int(each.get("MainPID") or 0) if each.get("ActiveState") == "active" else 0
            for unit, each in zip(self.cycle.watch, shown)
        }

    def drivers(self) -> dict[str, str]:
        """Of the watched units that say which one they run with."""
        # A watched unit that is none of the usual daemons carries the runtime itself.
        carrier = Known((), self.cycle.watch, socket=self.cycle.socket, answers_as="containerd")
        services = observe(Units(DiskFiles("/"), "all"), {"carrier": carrier, **DAEMONS})["services"]
        answers = {unit: services[unit]["answer"] or {} for unit in self.cycle.watch if unit in services}
        return {unit: answer["cgroup_driver"] for unit, answer in answers.items() if answer.get("cgroup_driver")}

    def last_words(self, unit: str) -> str:
        """The end of a message: the unit's own last complaint, or else systemd's."""
        try:
            log = run("journalctl", "--quiet", "--boot", "--output=cat", "--lines=40", f"--unit={unit}").stdout
        except NodereadyError:
            return ""
        lines = [line for line in log.split("\n") if re.search(r"(?i)error|fail|fatal|^[EF]\d{4} ", line)]
        own = [line for line in lines if not line.startswith((f"{unit}: ", "Failed to start "))] or lines
        return f"; its log says: {mask_log_line(own[-1])}" if own else ""

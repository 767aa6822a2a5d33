"""What the commands in a bundle printed, in the form that the collector gives for a running node."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ....module_utils._collect.versions import Installed
from ....module_utils._fs.source import Source
from ....module_utils._host.daemons import Known
from ....module_utils._live.service import LOGGED_DRIVER, Service
from ....module_utils._logs.lines import bounded
from .journal import Logged, entries_of, text_of

_UNIT_STATE = re.compile(r"(?m)^\W*(\S+\.service) +(?:loaded|masked|bad-setting) +(\S+) +(\S+)")
_PROCESS = re.compile(r"(?m)^\S+ +(\d{1,9})(?: +\S+){8} +(?:[|\\_ ]+ )?(\S.*)")
_PACKAGE = re.compile(r"(?m)^(?:[hi]i +([^\s:]+)\S* +(\S+)|(\S+)-(\d[^\s-]*)-[^\s-]+\.\w+(?!\S))")
_OWN_VERSION = re.compile(r'(?:kubeletVersion=|"starting containerd".* version=)"?v?(\d+\.\d+\.\d+)')
_DRIVER = re.compile(LOGGED_DRIVER)
_OTHER_PACKAGES = {"systemd": ("systemd",), "cloud_init": ("cloud-init",)}
_LONGEST_COLLECTION, _ENTRIES = 900, 4000


@dataclass
class Outputs:
    """Each path is a pattern in the bundle."""

    files: Source
    units: str  # systemctl list-units
    processes: str  # ps aux
    packages: str  # rpm -qa or dpkg --list
    statistics: str  # /proc/stat
    journals: Mapping[str, str]  # by unit; `*` has {} for the unit's name, and "" is the whole journal
    clock: float | None = None
    ahead_of_utc: float = 0
    command_line: list[str] = field(default_factory=list)
    cgroup_mode: str = ""
    left_out: tuple[str, ...] = ()  # folders that the collector skips on purpose, each with its last slash
    _logs: dict[str, list[Logged] | None] = field(default_factory=dict)

    def path(self, pattern: str) -> str:
        return next(iter(self.files.glob(pattern)), "/") if pattern else "/"

    def text(self, pattern: str) -> str:
        return text_of(self.files, self.path(pattern))

    @cached_property
    def states(self) -> dict[str, tuple[str, str]]:
        return {unit: (state, detail) for unit, state, detail in _UNIT_STATE.findall(self.text(self.units))}

    @cached_property
    def _processes(self) -> list[tuple[int, list[str]]]:
        return [(int(pid), command.split()) for pid, command in _PROCESS.findall(self.text(self.processes))]

    def process(self, *programs: str) -> tuple[int, list[str]]:
        return next((each for each in self._processes if posixpath.basename(each[1][0]) in programs), (0, []))

    @cached_property
    def installed(self) -> dict[str, str]:
        return {deb or rpm: of_deb or of_rpm for deb, of_deb, rpm, of_rpm in _PACKAGE.findall(self.text(self.packages))}

    def _journal_of(self, unit: str) -> str:
        return self.path(self.journals.get(unit) or self.journals.get("*", "").format(unit.removesuffix(".service")))

    def _entries(self, path: str) -> list[Logged] | None:
        if path not in self._logs:
            entry, text = self.files.stat(path), text_of(self.files, path)
            read = (
                entry and entry.kind == "file" and list(entries_of(text, self.clock or entry.mtime, self.ahead_of_utc))
            )
            self._logs[path] = read or None
        return self._logs[path]

    def log(self, unit: str, known: Known) -> list[Logged] | None:
        if own := self._entries(self._journal_of(unit)):
            return own
        whole = self._entries(self.path(self.journals.get("", ""))) or ()
        return [
            each for each in whole if each.program in known.programs or (each.pid == 1 and unit in each.text)
        ] or None

    def versions(self, daemons: Mapping[str, Known]) -> dict[str, Installed]:
        """A program's own word comes before its package's, which a tarball may have overwritten."""
        found = {}
        for name, packages in ({name: known.packages for name, known in daemons.items()} | _OTHER_PACKAGES).items():
            for version in (self.installed[each] for each in reversed(packages) if each in self.installed):
                found[name] = Installed(version=version, source=self.path(self.packages)[1:])
        for name, known in daemons.items():
            for entry in self.log(known.units[0], known) or () if name in ("kubelet", "containerd") else ():
                if said := _OWN_VERSION.search(entry.text):
                    found[name] = Installed(version=said[1], source=f"the log of {known.units[0]}")
        return found

    def live(self, daemons: Mapping[str, Known]) -> dict[str, Any] | None:
        owners = {unit: known for known in daemons.values() for unit in known.units}
        logs = {unit: log for unit, known in owners.items() if (log := self.log(unit, known))}
        if not logs and not self.states:
            return None
        # Collecting takes minutes, and an error that was going on must not seem old by its end.
        last = max((log[-1].time for log in logs.values()), default=0)
        now = self.clock if self.clock and self.clock > last + _LONGEST_COLLECTION else last
        boot = re.search(r"(?m)^btime (\d{1,12})", self.text(self.statistics))
        booted_at = int(boot[1]) if boot else 0
        present = {unit: known for unit, known in owners.items() if unit in logs or unit in self.states}
        lines = {
            unit: bounded((each.time, each.pid, each.text) for each in reversed(log[-_ENTRIES:]))
            for unit, log in logs.items()
        }
        return {
            "services": {
                unit: self._service(unit, known, logs.get(unit, []), booted_at) for unit, known in present.items()
            },
            "runs_pods": bool(self.process("pause")[0]),
            "cgroup_mode": self.cgroup_mode,
            "command_line": self.command_line,
            "now": now,
            "evidence": {"booted_at": booted_at, "logs": lines, "stopped": [], "plugin_errors": {}, "cri": {}},
        }

    def _service(self, unit: str, known: Known, log: list[Logged], booted_at: float) -> Service:
        started, restarts, ended = booted_at, 0, ""
        for entry in (each for each in log if each.pid == 1 and each.time >= booted_at):
            if counter := re.search(r"restart counter is at (\d{1,9})", entry.text):
                restarts = int(counter[1])
            elif entry.text.startswith("Stopping "):
                restarts, ended = 0, "stopped"
            elif entry.text.startswith(("Starting ", "Started ")):
                started, ended = entry.time, ""
            elif re.search(r"[Mm]ain process exited|Failed with result", entry.text):
                ended = ended or "failed"
        by_log = {"": ("active", "running"), "failed": ("activating", "auto-restart"), "stopped": ("inactive", "dead")}
        state, detail = self.states.get(unit, by_log["stopped" if self.states else ended])
        # The commands ran at different moments, and one of them can catch a crashing daemon alive.
        state, detail = by_log[ended] if state == "active" and ended == "failed" else (state, detail)
        pid, argv = self.process(*known.programs) if state == "active" else (0, [])
        own = [each for each in log if each.pid > 1 and each.time >= started]
        driver = next((found[1] for each in own if (found := _DRIVER.search(each.text))), None)
        return Service(
            state=state,
            detail=detail,
            result="",
            restarts=restarts,
            queued=False,
            pid=pid or (own[-1].pid if own and state == "active" else 0),
            has_exited=False,
            started=started,
            argv=argv,
            as_loaded=None,
            answer={"cgroup_driver": driver} if driver and state == "active" else None,
        )

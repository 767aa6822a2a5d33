"""A service as it runs now."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ....module_utils._systemd.unit_file import parse_unit_file
from ....module_utils._systemd.units import Unit


@dataclass(frozen=True)
class Running:
    state: str  # systemd's ActiveState
    detail: str  # SubState
    result: str
    pid: int
    started: float
    argv: list[str]
    # What systemd has in memory, when the files have changed since it loaded them.
    as_loaded: Mapping[str, str] | None
    # The daemon's own answer: state, detail, version, cgroup_driver, reported_driver and pods.
    answer: Mapping[str, Any] | None = None
    # How often systemd has started it again after it exited.
    restarts: int = 0
    # Whether systemd has a job for it, such as a start that waits for another unit.
    queued: bool = False
    # Whether the process that systemd named was gone a moment later, and not just hidden from us.
    has_exited: bool = False

    @property
    def cgroup_driver(self) -> str | None:
        return self.answer.get("cgroup_driver") if self.answer else None


def as_loaded(unit: Unit, shown: Mapping[str, str]) -> Unit:
    """The unit rebuilt from `systemctl show`, which loses quoting inside ExecStart= but keeps its variables."""
    commands = re.findall(r"argv\[\]=(.*?) ; ignore_errors=", shown["ExecStart"])
    sources = re.findall(r"^(.*) \(ignore_errors=(yes|no)\)$", shown["EnvironmentFiles"], re.MULTILINE)
    lines = [
        "[Service]",
        f"Environment={shown['Environment']}",
        *(f"EnvironmentFile={'-' if optional == 'yes' else ''}{path}" for path, optional in sources),
        *(f"ExecStart={command}" for command in commands),
    ]
    path = f"{unit.name} as systemd has it loaded"
    return replace(unit, path=path, files=(parse_unit_file("\n".join(lines).replace("%", "%%"), path),))

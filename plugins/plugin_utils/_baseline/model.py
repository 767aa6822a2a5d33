"""A baseline's contents. None stands for something that could not be told."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._core.findings import Unknown
from ...module_utils._core.origin import Origin

DEFAULT = "default"
# Format 1 had no sections, and hid most values.
FORMAT = 2


@dataclass(frozen=True)
class Value:
    value: Any
    # The file that decides it, or DEFAULT.
    origin: str
    # Never stored, so that a new comment changes nothing in a baseline.
    line: int | None = field(default=None, compare=False)

    @property
    def place(self) -> Origin:
        return Origin(note="the default") if self.origin == DEFAULT else Origin(self.origin, self.line)


@dataclass(frozen=True)
class Program:
    reads: list[str] | None
    settings: Mapping[str, Value] | None
    # Only the kubelet and its runtime have one.
    cgroup_driver: Value | None


@dataclass(frozen=True)
class BootUnit:
    starts: bool
    # Among the baseline's other units, directly or not.
    after: list[str]


@dataclass(frozen=True)
class Baseline:
    versions: Mapping[str, str | None]
    runtime: str | None
    cgroup_mode: Value | None
    programs: Mapping[str, Program]
    boot: Mapping[str, BootUnit] | None
    sections: Mapping[str, Mapping[str, Value] | None]
    format: int = FORMAT
    # Why each None is one. Never stored.
    unknown: tuple[Unknown, ...] = field(default=(), compare=False)

"""What the rules of every part of a config share."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass

from .._core.findings import Rule
from .._core.version import Version
from .report import Report, shown
from .rules import INVALID_PATH, INVALID_VALUE
from .section import Section
from .specs import Spec


@dataclass(frozen=True)
class Validator:
    spec: Spec
    release: Version  # some rules came with a release, and apply to every spec that it reads
    report: Report
    is_flatcar: bool = False

    @property
    def is_v3(self) -> bool:
        return self.spec.major == 3

    def flag(self, rule: Rule, section: Section, key: str | None, message: str) -> None:
        self.report.add(rule, section.place(key) if key else section.place(), message)

    def reject(self, section: Section, key: str | None, message: str) -> None:
        self.flag(INVALID_VALUE, section, key, message)

    def require(self, section: Section, key: str) -> None:
        if not section.get(key):
            self.reject(section, key, "a value is required")

    def limit_length(self, section: Section, key: str, limit: int) -> None:
        if len(section.text(key).encode()) > limit:
            self.reject(section, key, f"it is longer than {limit} bytes")

    def path(self, section: Section, key: str, path: str | None = None) -> None:
        path = section.text(key) if path is None else path
        if not path:
            self.flag(INVALID_PATH, section, key, "a path is required")
        elif not path.startswith("/"):
            self.flag(INVALID_PATH, section, key, f"{shown(path)} is relative, and must be absolute")
        elif self.is_v3 and path != clean(path):
            self.flag(INVALID_PATH, section, key, f"{shown(path)} must be written as {shown(clean(path))}")


def clean(path: str) -> str:
    """As Go's path.Clean, which keeps no second leading slash."""
    return posixpath.normpath("/" + path.lstrip("/") if path.startswith("/") else path)

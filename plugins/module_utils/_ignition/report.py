"""Gathers what the checks say about a config and the configs it includes."""

from __future__ import annotations

from collections import Counter
from typing import Any

from .._core.findings import SEVERITIES, Finding, Rule, Unknown
from .document import Place
from .limits import MAX_FINDINGS_PER_ID
from .rules import REJECTIONS

MAX_SHOWN_LENGTH = 200


class Report:
    """A finding's `subject` is its JSON path."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.unknown: list[Unknown] = []
        self.rejections = 0
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, rule: Rule, place: Place, message: str, line: int | None = None, **details: Any) -> None:
        self.rejections += rule.id in REJECTIONS
        if self._has_room(rule.id, details.get("severity", rule.severity)):
            self.findings.append(rule.found(f"{place}: {message}", place.origin(line), subject=str(place), **details))

    def skip(self, check: str, place: Place, reason: str) -> None:
        if self._has_room(check, "unknown"):
            self.unknown.append(Unknown(check, f"{place.origin()}: {place}: {reason}"))

    def is_full(self, rule: Rule, severity: str) -> bool:
        return self._counts[rule.id, severity] > MAX_FINDINGS_PER_ID

    def _has_room(self, name: str, severity: str) -> bool:
        self._counts[name, severity] += 1
        if self._counts[name, severity] == MAX_FINDINGS_PER_ID + 1:
            self.unknown.append(Unknown(name, f"only the first {MAX_FINDINGS_PER_ID} of this kind are listed"))
        return self._counts[name, severity] <= MAX_FINDINGS_PER_ID

    def as_dict(self) -> dict[str, Any]:
        ordered = sorted(self.findings, key=lambda finding: -SEVERITIES.index(finding.severity))
        return {
            "findings": [{**finding.as_dict(), "json_path": finding.subject} for finding in ordered],
            "unknown": [unknown.as_dict() for unknown in self.unknown],
        }


def shown(name: str) -> str:
    """A path or a name from the config, fit for one line of a message."""
    clipped = name if len(name) <= MAX_SHOWN_LENGTH else name[:MAX_SHOWN_LENGTH] + "..."
    return "".join(character if character.isprintable() else "?" for character in clipped)

"""Gathers what the checks say about a config and the configs it includes."""

from __future__ import annotations

from typing import Any

from .._core.findings import SEVERITIES, Rule, Unknown
from .._core.gathering import Gathering
from .document import Place
from .limits import MAX_FINDINGS_PER_ID
from .rules import REJECTIONS

MAX_SHOWN_LENGTH = 200


class Report(Gathering):
    """A finding's `subject` is its JSON path."""

    def __init__(self) -> None:
        super().__init__(MAX_FINDINGS_PER_ID)
        self.rejections = 0

    def add(self, rule: Rule, place: Place, message: str, line: int | None = None, **details: Any) -> None:
        self.rejections += rule.id in REJECTIONS
        if self.admits(rule.id, details.get("severity", rule.severity)):
            self.findings.append(rule.found(f"{place}: {message}", place.origin(line), subject=str(place), **details))

    def skip(self, check: str, place: Place, reason: str) -> None:
        if self.admits(check, "unknown"):
            self.unknown.append(Unknown(check, f"{place.origin()}: {place}: {reason}"))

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

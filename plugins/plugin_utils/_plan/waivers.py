"""Findings that the user has accepted, each with a reason and an end."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Finding


@dataclass(frozen=True)
class Waiver:
    id: str
    reason: str
    expires: datetime.date  # the last day on which it holds
    path: str | None = None

    def covers(self, finding: Finding) -> bool:
        return finding.id == self.id and self.path in (None, finding.path)


class Waivers:
    def __init__(self, given: Iterable[Mapping[str, Any]] | None, today: datetime.date | None = None) -> None:
        self._today = today or datetime.date.today()
        self._waivers = [_waiver(each) for each in given or ()]

    def holding(self, finding: Finding) -> Waiver | None:
        return next((each for each in self._waivers if each.covers(finding) and each.expires >= self._today), None)

    def expired(self, finding: Finding) -> Waiver | None:
        return next((each for each in self._waivers if each.covers(finding) and each.expires < self._today), None)


def _waiver(given: Mapping[str, Any]) -> Waiver:
    if not str(given.get("reason") or "").strip():
        raise NodereadyError(f"waivers: {given.get('id')} needs a reason")
    try:
        expires = datetime.date.fromisoformat(str(given.get("expires"))[:10])
    except ValueError:
        raise NodereadyError(f"waivers: `expires` of {given.get('id')} must be a date such as 2030-01-31") from None
    return Waiver(given["id"], given["reason"], expires, given.get("path"))

"""Gathering what checks say, up to a limit for each kind."""

from __future__ import annotations

from collections import Counter
from itertools import takewhile
from typing import Iterable

from .findings import Finding, Unknown


class Gathering:
    def __init__(self, limit: int) -> None:
        self.findings: list[Finding] = []
        self.unknown: list[Unknown] = []
        self._limit = limit
        self._counts: Counter[tuple[str, str]] = Counter()

    def take(self, kind: str, results: Iterable[Finding | Unknown]) -> None:
        """Asks for no more once the limit is passed."""
        for result in takewhile(lambda _: self.admits(kind), results):
            if isinstance(result, Finding):
                self.findings.append(result)
            else:
                self.unknown.append(result)

    def admits(self, kind: str, severity: str = "") -> bool:
        """Counts one more of this kind. The first that is turned away is listed as unknown."""
        self._counts[kind, severity] += 1
        if self._counts[kind, severity] == self._limit + 1:
            self.unknown.append(Unknown(kind, f"only the first {self._limit} of this kind are listed; fix these first"))
        return not self.is_full(kind, severity)

    def is_full(self, kind: str, severity: str = "") -> bool:
        return self._counts[kind, severity] > self._limit

"""The audits of many hosts as one report, and as the document that report.json holds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from .causes import Cause, Gap, Group, Lost, group_causes, group_lost, group_unknown
from .command import Invocation
from .host import STATUSES, Host
from .outliers import Outlier, find_outliers

FORMAT = "nodeready.report"
FORMAT_VERSION = 1


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def in_natural_order(hosts: Iterable[Host]) -> tuple[Host, ...]:
    """By name, with node-2 before node-10."""
    return tuple(sorted(hosts, key=lambda host: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), host.name)))


@dataclass(frozen=True)
class Report:
    hosts: tuple[Host, ...]
    fail_on: str = "error"
    title: str = "Node audit"
    invocation: Invocation = field(default_factory=Invocation)
    created: str = field(default_factory=now)
    # Where its report.json is saved, which the repair commands refer to.
    saved_at: str | None = None

    @cached_property
    def counts(self) -> dict[str, int]:
        counted = Counter(host.status for host in self.hosts)
        return {status: counted[status] for status in STATUSES}

    @cached_property
    def failing(self) -> list[str]:
        return [host.name for host in self.hosts if host.fails(self.fail_on)]

    @cached_property
    def causes(self) -> list[Cause]:
        return group_causes(self.hosts)

    @cached_property
    def unknown(self) -> list[Gap]:
        return group_unknown(self.hosts)

    @cached_property
    def lost(self) -> list[Lost]:
        return group_lost(self.hosts)

    @cached_property
    def outliers(self) -> list[Outlier]:
        return find_outliers(self.hosts)

    @property
    def summary(self) -> dict[str, int]:
        return {
            "hosts": len(self.hosts),
            **self.counts,
            "failing": len(self.failing),
            "unknown_checks": sum(len(host.unknown) for host in self.hosts),
            "waived_findings": sum(len(host.waived) for host in self.hosts),
        }

    def as_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "title": self.title,
            "created": self.created,
            "fail_on": self.fail_on,
            "invocation": self.invocation.as_dict(),
            "summary": self.summary,
            "causes": [self._cause(cause) for cause in self.causes],
            "unknown": [gap._asdict() for gap in self.unknown],
            "lost": [each._asdict() for each in self.lost],
            "outliers": [asdict(outlier) for outlier in self.outliers],
            "hosts": [host.as_dict() for host in self.hosts],
        }

    def _cause(self, cause: Cause) -> dict[str, Any]:
        return {
            "id": cause.id,
            "key": cause.key,
            "severity": cause.severity,
            "path": cause.path,
            "host_count": cause.host_count,
            "groups": [self._group(group) for group in cause.groups],
        }

    def _group(self, group: Group) -> dict[str, Any]:
        example = group.example
        return {
            "kind": example.host.kind,
            "hosts": group.hosts,
            "finding": example.finding,
            "symptoms": list(example.symptoms),
            "wordings": group.wordings,
            "disruption": group.disruption,
            "key": group.key,
            "command": self.saved_at and self.invocation.repair_command(group, self.saved_at),
        }

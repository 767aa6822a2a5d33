"""Findings of many hosts, grouped by root cause and then by kind of node."""

from __future__ import annotations

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...module_utils._core.findings import DISRUPTIONS, SEVERITIES
from .host import STATUSES, Host, Row

# What differs between hosts that have the same error: ids, addresses, times, counts, and the name of a pod.
_OWN_VALUES = re.compile(r"""\b[0-9a-f-]{12,}\b|\b\d[\d.:TZ+-]*[mµn]?[ims]?\b|\bpod(?:UID)?="[^"]*\"""")


def _without_own_values(text: str, host: Host) -> str:
    for name in (host.fact("node", "name"), host.name):
        text = re.sub(rf"\b{re.escape(str(name))}\b", "0", text) if text and name else text
    return _OWN_VALUES.sub("0", text)


def _key(rule: str, *parts: object) -> str:
    return f"{rule}:{hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]}"


class Case(NamedTuple):
    """A root cause on one host, with the findings that follow from it."""

    host: Host
    finding: Row
    symptoms: tuple[Row, ...]

    @property
    def findings(self) -> tuple[Row, ...]:
        return (self.finding, *self.symptoms)

    @property
    def error(self) -> str:
        """What the program said, without this host's own values."""
        return _without_own_values(str(self.finding.get("quote") or ""), self.host)

    @property
    def change(self) -> Row:
        """What a repair of this cause alone would do. Empty when the audit worked none out."""
        own = (self.finding["id"], self.finding["path"])
        return next((each for each in self.host.changes if (each["id"], each["path"]) == own), {})

    @property
    def can_be_repaired(self) -> bool:
        is_repairable = any(each["repairable"] for each in self.findings)
        return bool(is_repairable and self.change.get("diff") and self.host.audited_with)


@dataclass(frozen=True)
class Group:
    """The hosts of one kind on which a cause has the same line, the same symptoms and the same means of repair."""

    cases: tuple[Case, ...]

    @property
    def example(self) -> Case:
        return self.cases[0]

    @cached_property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(case.host.name for case in self.cases))

    @property
    def can_be_repaired(self) -> bool:
        return self.example.can_be_repaired

    @cached_property
    def key(self) -> str:
        """It covers the hosts and their changes, so a command cannot come to mean more after another audit."""
        each = [(case.host.name, case.host.audited_with, case.change) for case in self.cases]
        finding = self.example.finding
        return _key(finding["id"], finding["path"], finding["line"], each)

    @property
    def wordings(self) -> int:
        """A message may hold a host's own values, such as its name or an address."""
        return len({case.finding["message"] for case in self.cases})

    @property
    def repairable_ids(self) -> list[str]:
        """A cause with no repair of its own may have a symptom that has one."""
        return list(dict.fromkeys(each["id"] for each in self.example.findings if each["repairable"]))

    @property
    def disruption(self) -> str:
        """Of the automatic repair, if there is one: its command must not allow more than it needs."""
        findings = (each for case in self.cases for each in case.findings)
        needed = {each["disruption"] for each in findings if each["repairable"] or not self.repairable_ids}
        if self.can_be_repaired:
            needed = {case.change["disruption"] for case in self.cases}
        return next((level for level in reversed(DISRUPTIONS) if level in needed), "none")


@dataclass(frozen=True)
class Cause:
    id: str
    path: str | None
    groups: tuple[Group, ...]

    @property
    def key(self) -> str:
        """The same in every report, so that a link to it lasts."""
        return _key(self.id, self.path, self.groups[0].example.error)

    @cached_property
    def severity(self) -> str:
        """A mere warning that leads to an error is as urgent as that error."""
        cases = (case for group in self.groups for case in group.cases)
        found: set[str] = {each["severity"] for case in cases for each in case.findings}
        return max(found, key=SEVERITIES.index)

    @cached_property
    def host_count(self) -> int:
        return len({name for group in self.groups for name in group.hosts})


class Gap(NamedTuple):
    """One thing that was not checked, and the hosts on which it was not."""

    check: str
    reason: str
    hosts: list[str]


class Lost(NamedTuple):
    """The hosts that were not audited for one reason, with the first one's words for it."""

    status: str
    reason: str
    hosts: list[str]


def chains(findings: Sequence[Row]) -> list[list[Row]]:
    """Each root cause, followed by its symptoms."""
    first: Mapping[str, int] = {finding["id"]: at for at, finding in reversed(list(enumerate(findings)))}
    root_of: list[int] = []
    members: dict[int, list[Row]] = defaultdict(list)
    for at, finding in enumerate(findings):
        # A symptom follows its cause, so looking only backwards cannot loop.
        cause = first.get(finding["caused_by"], at)
        root_of.append(root_of[cause] if cause < at else at)
        members[root_of[at]].append(finding)
    return list(members.values())


def group_causes(hosts: Iterable[Host]) -> list[Cause]:
    """The most serious first, and among those the most widespread."""
    found: dict[tuple[str, str | None, str], dict[object, list[Case]]] = defaultdict(lambda: defaultdict(list))
    for case in (Case(host, root, tuple(rest)) for host in hosts for root, *rest in chains(host.findings)):
        shape = tuple((each["id"], each["severity"], each["repairable"]) for each in case.findings)
        cause = (case.finding["id"], case.finding["path"], case.error)
        found[cause][case.host.kind, case.finding["line"], shape, case.can_be_repaired].append(case)
    causes = [
        Cause(rule, path, tuple(sorted((Group(tuple(each)) for each in groups.values()), key=lambda g: -len(g.hosts))))
        for (rule, path, _), groups in found.items()
    ]
    return sorted(causes, key=lambda each: (-SEVERITIES.index(each.severity), -each.host_count, each.id))


def group_unknown(hosts: Iterable[Host]) -> list[Gap]:
    found: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for host in hosts:
        for unknown in host.unknown:
            found[unknown["check"], unknown["reason"]][host.name] = None
    return sorted((Gap(*key, list(names)) for key, names in found.items()), key=lambda gap: -len(gap.hosts))


def group_lost(hosts: Iterable[Host]) -> list[Lost]:
    found: dict[tuple[str, str], Lost] = {}
    for host in hosts:
        if host.reason:
            key = (host.status, _without_own_values(host.reason, host))
            found.setdefault(key, Lost(host.status, host.reason, [])).hosts.append(host.name)
    return sorted(found.values(), key=lambda each: (STATUSES.index(each.status), -len(each.hosts)))

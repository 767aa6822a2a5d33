"""A report as a few lines for a terminal, however many hosts it has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from .causes import Cause
from .host import STATUSES, Host
from .report import Report
from .terminal import Line, audit_lines, place_of, wrapped

MAX_CAUSES = 8
MAX_ROWS = 3
MAX_NAMES = 4
MAX_MESSAGE = 600

LABELS = {
    "error": "with errors",
    "unreachable": "unreachable",
    "failed": "not audited",
    "warning": "with warnings",
    "incomplete": "not fully checked",
    "healthy": "healthy",
}
MAX_COMMANDS = 3
_TONES = {"unreachable": "error", "failed": "error", "incomplete": "unknown", "healthy": "ok"}


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _short(text: str) -> str:
    return text if len(text) <= MAX_MESSAGE else f"{text[:MAX_MESSAGE]} ..."


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else ""
    return ", ".join(names[:MAX_NAMES]) + more


def _rest(total: int, shown: int, noun: str) -> Iterator[Line]:
    if total > shown:
        yield "", f"... and {_count(total - shown, f'more {noun}')} in the report"


def _cause(cause: Cause) -> Iterator[Line]:
    example = cause.groups[0].example
    same_line = len({group.example.finding["line"] for group in cause.groups}) == 1
    place = place_of(example.finding) if same_line else cause.path or ""
    yield cause.severity, f"{cause.severity.upper()} {cause.id} on {_count(cause.host_count, 'host')}  {place}".rstrip()
    yield "", wrapped(_short(example.finding["message"]), 4)
    for symptom in example.symptoms[:MAX_ROWS]:
        yield "", wrapped(f"Leads to {symptom['id']}: {_short(symptom['message'])}", 4)
    what = "repairable" if example.finding["repairable"] else "symptom repairable"
    means = f" [{what}; disruption: {cause.groups[0].disruption}]" if cause.groups[0].repairable_ids else ""
    yield "", wrapped(f"To do: {example.finding['remedy']}{means}", 4)
    yield "", wrapped(f"Hosts: {_some(list(dict.fromkeys(n for group in cause.groups for n in group.hosts)))}", 4)


def _unseen(report: Report) -> Iterator[Line]:
    for status, reason, hosts in report.lost[:MAX_CAUSES]:
        yield "error", f"{LABELS[status].upper()} {_count(len(hosts), 'host')}: {_some(hosts)}"
        yield "", wrapped(f"{hosts[0]}: {reason}", 4)
    yield from _rest(len(report.lost), MAX_CAUSES, "reason")
    for gap in report.unknown[:MAX_ROWS]:
        yield "unknown", f"NOT CHECKED {gap.check} on {_count(len(gap.hosts), 'host')}: {_some(gap.hosts)}"
        yield "", wrapped(gap.reason, 4)
    yield from _rest(len(report.unknown), MAX_ROWS, "unchecked item")


def _links(report: Report) -> Iterator[Line]:
    failed = Counter(link["link"] for host in report.hosts for link in host.readiness if link["state"] == "failed")
    if failed:
        counts = ", ".join(f"{link} on {_count(number, 'host')}" for link, number in failed.most_common())
        yield "error", wrapped(f"Failed links: {counts}", 0)
    if disks := [host for host in report.hosts if host.fact("node", "booted") is False]:
        yield "", f"The verdict on {_count(len(disks), 'host')} is a prediction from files, since nothing ran there."


def _snippets(report: Report) -> Iterator[Line]:
    for kind, title in (("butane", "a Butane snippet"), ("machine_config", "a MachineConfig")):
        if names := [host.name for host in report.hosts if host.fact("repair", "snippet", "format") == kind]:
            yield "info", wrapped(f"The report has the repair of {_some(names)} as {title}.", 0)


def _is_described(host: Host) -> bool:
    return all(host.fact("node", side, "cgroup_driver", "origin") for side in ("runtime", "kubelet"))


def repair_lines(report: Report, saved_at: str) -> Iterator[Line]:
    """`saved_at` is report.json, which the commands read. They are not wrapped, so that they can be copied."""
    groups = ((cause, group) for cause in report.causes if cause.severity != "info" for group in cause.groups)
    commands = [(*each, command) for each in groups if (command := report.invocation.repair_command(each[1], saved_at))]
    for cause, group, command in commands[:MAX_COMMANDS]:
        yield "", f"To repair {cause.id} on {_count(len(group.hosts), 'host')}, run:"
        yield "", f"  {command}"
    yield from _rest(len(commands), MAX_COMMANDS, "repair command")


def summary_lines(report: Report) -> Iterator[Line]:
    if len(report.hosts) == 1 and _is_described(report.hosts[0]):
        yield from audit_lines(report.hosts[0].name, report.hosts[0].as_dict())
        yield from _snippets(report)
        return
    causes = [cause for cause in report.causes if cause.severity != "info"]
    for cause in causes[:MAX_CAUSES]:
        yield from _cause(cause)
    yield from _rest(len(causes), MAX_CAUSES, "cause")
    yield from _unseen(report)
    for odd in report.outliers[:MAX_ROWS]:
        peers = f"{odd.usual_count} peers have {odd.usual}"
        yield "info", wrapped(f"DIFFERS {_some(odd.hosts)}: the {odd.trait} is {odd.value}; {peers}", 0)
    yield from _rest(len(report.outliers), MAX_ROWS, "difference")
    yield from _links(report)
    yield from _snippets(report)
    present = [status for status in STATUSES if report.counts[status]]
    counts = ", ".join(f"{report.counts[status]} {LABELS[status]}" for status in present)
    yield _TONES.get(present[0], present[0]), f"{_count(len(report.hosts), 'host')}: {counts}"

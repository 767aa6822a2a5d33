"""One host in a report: what its audit found, or why there was none."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import SEVERITIES
from .._checks.host.coverage import fails_nothing
from .._input.spelling import words

Row = Mapping[str, Any]

# The most serious first. `incomplete` is a host with no error or warning, on which some check could not run.
STATUSES = ("error", "unreachable", "failed", "warning", "incomplete", "healthy")
# What could not be seen never passes as healthy: a host that was not audited ranks as an error, a check as a warning.
FAILING = {"error": STATUSES[:3], "warning": STATUSES[:5], "never": ()}
# The arguments of an audit that its repair must repeat.
REPEATED = {
    "root": str,
    "versions": dict,
    "runtime": str,
    "purpose": str,
    "nameservers": list,
    "follow_dhcp": bool,
    "waivers": list,
}
MAX_REASON = 500
NO_RESULT = "it was not audited: it left the play earlier, or the run ended before its turn"

_DETAILS = ("node", "repair", "boot_order", "reads")
_FINDING_TEXT = ("id", "severity", "message", "remedy")
_FINDING_DEFAULTS = {"path": None, "line": None, "repairable": False, "disruption": "none", "caused_by": None}


@dataclass(frozen=True)
class Host:
    name: str
    status: str
    reason: str | None = None  # for `unreachable` and `failed`
    findings: tuple[Row, ...] = ()
    waived: tuple[Row, ...] = ()
    unknown: tuple[Row, ...] = ()
    # The other parts of node_audit's result, as it gave them.
    details: Mapping[str, Row] = field(default_factory=dict)
    # Empty in a report that an earlier release wrote.
    readiness: tuple[Row, ...] = ()

    @property
    def audited(self) -> bool:
        return self.reason is None

    def fails(self, fail_on: str) -> bool:
        only_newer = self.status == "incomplete" and all(fails_nothing(each["check"]) for each in self.unknown)
        return self.status in FAILING[fail_on] and not (only_newer and self.unknown)

    def fact(self, *keys: str) -> Any:
        """A value beneath `details`, or None."""
        value: Any = self.details
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    @property
    def changes(self) -> list[Row]:
        """One for each root cause that has a repair."""
        return self.fact("repair", "causes") or []

    @property
    def audited_with(self) -> Row:
        return self.fact("repair", "audited_with") or {}

    @property
    def is_fully_checked(self) -> bool:
        return self.audited and not self.unknown and all(each["state"] != "unknown" for each in self.readiness)

    @cached_property
    def kind(self) -> str:
        """Hosts of one kind come from the same image, as far as their versions tell."""
        runtime, kubelet = (self.fact("node", side, "version") for side in ("runtime", "kubelet"))
        parts = (
            self.fact("node", "os"),
            " ".join(filter(None, (self.fact("node", "runtime", "name"), minor_release(runtime)))),
            f"kubelet {minor_release(kubelet)}" if kubelet else None,
        )
        return ", ".join(map(str, filter(None, parts))) or "unknown"

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "status": self.status,
            "reason": self.reason,
            "kind": self.kind if self.audited else None,
            "findings": list(self.findings),
            "waived": list(self.waived),
            "unknown": list(self.unknown),
            **({"readiness": list(self.readiness)} if self.readiness else {}),
            **self.details,
        }


def minor_release(version: object) -> str | None:
    return ".".join(str(version).split(".")[:2]) if version else None


def host_from_result(name: str, result: object) -> Host:
    """`result` is what a node_audit task registered, whether it ran, failed or never reached the host."""
    if not isinstance(result, Mapping) or result.get("skipped"):
        return Host(name, "failed", NO_RESULT)
    if result.get("unreachable") or result.get("failed") or "findings" not in result:
        reason = " ".join(str(result.get("msg") or "").split())[:MAX_REASON] or "the audit gave no result"
        return Host(name, "unreachable" if result.get("unreachable") else "failed", reason)
    findings, waived = (_findings(name, result, key) for key in ("findings", "waived"))
    unknown = _rows(name, result, "unknown", ("check", "reason"))
    found = {finding["severity"] for finding in findings}
    readiness = _rows(name, result, "readiness", ("link", "state", "evidence"))
    is_open = unknown or any(link["state"] in ("failed", "unknown") for link in readiness)
    status = next((each for each in ("error", "warning") if each in found), "incomplete" if is_open else "healthy")
    details = {key: result[key] for key in _DETAILS if isinstance(result.get(key), Mapping)}
    _require_sound_changes(name, details.get("repair", {}))
    return Host(name, status, None, findings, waived, unknown, details, readiness)


def host_from_dict(stored: object) -> Host:
    """The reverse of `as_dict`. The status is worked out again, so that it cannot disagree with the findings."""
    if not isinstance(stored, Mapping) or not isinstance(stored.get("name"), str):
        raise NodereadyError("each entry of `hosts` needs a `name`")
    flags = {status: stored.get("status") == status for status in ("unreachable", "failed")}
    return host_from_result(stored["name"], {**stored, **flags, "msg": stored.get("reason")})


def _rows(name: str, result: Row, key: str, texts: tuple[str, ...]) -> tuple[Row, ...]:
    rows = result.get(key) or []
    if not isinstance(rows, list) or not all(
        isinstance(row, Mapping) and all(isinstance(row.get(text), str) for text in texts) for row in rows
    ):
        raise NodereadyError(f"{name}: `{key}` must be a list in which each entry has {', '.join(texts)}")
    return tuple(rows)


def _require_sound_changes(name: str, repair: Row) -> None:
    """A repair acts on these, and report.json is a text file that someone may have edited."""
    changes, repeated = _rows(name, repair, "causes", ("id", "diff", "disruption")), repair.get("audited_with") or {}
    selectors = [each.get("only") for each in changes if "path" in each and isinstance(each.get("notes"), list)]
    if (
        len(selectors) < len(changes)
        or not all(isinstance(only, list) and words(map(str, only)) == only != [] for only in selectors)
        or not isinstance(repeated, Mapping)
        or any(type(value) is not REPEATED.get(option) for option, value in repeated.items())
    ):
        raise NodereadyError(f"{name}: `repair` is not as node_audit returned it")


def _findings(name: str, result: Row, key: str) -> tuple[Row, ...]:
    rows = _rows(name, result, key, _FINDING_TEXT)
    rows = tuple({**row, **{k: v for k, v in _FINDING_DEFAULTS.items() if k not in row}} for row in rows)
    for row in rows:
        if row["severity"] not in SEVERITIES:
            raise NodereadyError(f"{name}: the severity of {row['id']} is not one of {', '.join(SEVERITIES)}")
        if not all(isinstance(row[each], (str, int, type(None))) for each in _FINDING_DEFAULTS):
            raise NodereadyError(f"{name}: {', '.join(_FINDING_DEFAULTS)} of {row['id']} must be single values")
    return rows

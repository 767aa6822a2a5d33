"""What a check says: findings, and what could not be checked."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable

from .origin import Origin

SEVERITIES = ("info", "warning", "error")
DISRUPTIONS = ("none", "restart", "drain", "reboot")


@dataclass(frozen=True)
class Finding:
    id: str
    severity: str
    message: str
    path: str | None
    line: int | None
    remedy: str
    disruption: str = "none"
    # Tells apart two findings with one id in one file, since lines move during a repair.
    subject: str = ""
    # Ids that explain this finding when one of them is found too, and families or `link:NAME` whose errors do.
    caused_by: tuple[str, ...] = ()
    # Edits the Snapshot it is given, or raises Refusal. It must read the text again from that snapshot.
    fix: Callable[[Any], None] | None = field(default=None, compare=False)
    # Units to restart after the fix, beside the runtime and the kubelet, which the planner works out.
    restarts: tuple[str, ...] = ()
    # The fix runs only when the user names this id or its family in `only`.
    on_request: bool = False
    # The link of the node's readiness that this is about, where its family does not tell.
    link: str | None = None
    # The program's own words, masked. The message holds them too.
    quote: str | None = None

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]

    @property
    def key(self) -> tuple[str, str, str]:
        return (self.id, self.path or "", self.subject)

    def as_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "severity": self.severity,
            "message": self.message,
            "path": self.path,
            "line": self.line,
            "remedy": self.remedy,
            "repairable": self.fix is not None,
            "disruption": self.disruption,
            "quote": self.quote,
        }


@dataclass(frozen=True)
class Rule:
    """One finding id. Declare it at the top of its check's file; the findings reference is generated from these."""

    id: str
    severity: str
    cause: str
    remedy: str
    disruption: str = "none"
    link: str | None = None

    def found(self, message: str, origin: Origin | None = None, **details: Any) -> Finding:
        """`details` are fields of Finding; those that a rule has default to this rule's."""
        place = origin or Origin()
        usual = {name: getattr(self, name) for name in ("severity", "remedy", "disruption", "link")}
        return Finding(id=self.id, message=message, path=place.path, line=place.line, **{**usual, **details})


@dataclass(frozen=True)
class Unknown:
    """A check that could not run. Unknown is not healthy."""

    check: str
    reason: str
    link: str | None = None  # where the check's name does not tell

    def as_dict(self) -> dict[str, Any]:
        return {"check": self.check, "reason": self.reason}

"""Values that remember which line decided them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Origin:
    """A place in a file, or, with only a note, a reason such as "the default of Docker 20.10"."""

    path: str | None = None
    line: int | None = None
    note: str = ""

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.path and self.line else self.path
        if place and self.note:
            return f"{place} ({self.note})"
        return place or self.note


def _shown(value: Any) -> Any:
    """A flag that lacks its value takes the next flag as one, and that may hold a secret."""
    return "another flag" if str(value).startswith("--") else value


@dataclass(frozen=True)
class Setting:
    """The value a program ends up with. `overridden` holds the losers, strongest first."""

    value: Any
    origin: Origin
    overridden: tuple[Setting, ...] = ()

    def over(self, loser: Setting | None) -> Setting:
        if loser is None:
            return self
        beaten = (Setting(loser.value, loser.origin), *loser.overridden)
        return Setting(self.value, self.origin, (*self.overridden, *beaten))

    def explain(self) -> str:
        """For messages. Only for values that cannot be secret."""
        losers = [
            f"{_shown(s.value)} at {s.origin}" for s in self.overridden if s.origin.path and s.value != self.value
        ]
        return f"{_shown(self.value)}, from {self.origin}" + (f", overriding {' and '.join(losers)}" if losers else "")

    def as_dict(self) -> dict[str, Any]:
        return {
            "value": self.value,
            "origin": str(self.origin),
            "path": self.origin.path,
            "line": self.origin.line,
            "overridden": [{"value": s.value, "origin": str(s.origin)} for s in self.overridden],
        }

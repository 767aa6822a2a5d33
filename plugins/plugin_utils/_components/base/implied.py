"""Flags that a provisioner hands to a daemon that it carries, without anyone having typed them."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ....module_utils._core.origin import Origin
from ....module_utils._systemd.traced import Traced, trace
from .flags import Flag


@dataclass(frozen=True)
class ImpliedFlag(Flag):
    place: Origin

    @property
    def origin(self) -> Origin:
        return self.place


def implied(tool: str, name: str, value: str, source: Origin | None = None) -> ImpliedFlag:
    """`source` is the tool's own setting from which the value follows. Only such an origin has a note."""
    return ImpliedFlag(name, value, -1, (), replace(source or Origin(), note=f"what {tool} passes on"))


def word_at(text: str, origin: Origin) -> Traced:
    """A word that knows its line, but not its place in the line."""
    return trace(text, origin.path or "", origin.line or 0, 0)

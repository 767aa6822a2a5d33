"""A kubelet that a provisioner carries and starts, so that it has no unit or command line of its own."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ....module_utils._core.errors import Refusal
from ....module_utils._core.origin import Origin, Setting
from ..._formats.document import Document
from ..base.flags import Flag
from ..base.running import Running
from .model import ConfigFile, Kubelet


@dataclass(frozen=True)
class ImpliedFile(ConfigFile):
    """Settings that the provisioner writes out at every start."""

    place: Origin

    def origin(self, *keys: str | int) -> Origin:
        return self.place


def implied_file(settings: dict[str, Any], place: Origin) -> ImpliedFile:
    return ImpliedFile(place.path or "", Document(settings), place)


class EmbeddedKubelet(Kubelet):
    """A subclass gives `key`, `joined` and `flags`. One that can be edited gives the three methods for flags."""

    embedded = True

    @property
    def pending(self) -> bool:
        return not self.joined

    @property
    def running(self) -> Running | None:
        """Its unit is asked on the socket of the runtime that it can carry, where nothing listens beside another."""
        found, runtime = super().running, self.machine.provisioner.runtime_class
        return replace(found, answer=None) if found and not (runtime and runtime.embedded) else found

    @property
    def uses_dockershim(self) -> bool:
        return False

    @property
    def prefers_flags(self) -> bool:
        """Whether a new setting is better a flag than a drop-in."""
        return True

    @property
    def inputs(self) -> list[str]:
        return [*self.sources, *self.machine.provisioner.files_read_by(self.unit.name)]

    @property
    def settings(self) -> dict[str, Setting]:
        """Without those that are implied, which nobody wrote."""
        return {name: each for name, each in super().settings.items() if not each.origin.note}

    def set_flag(self, flag: Flag, value: str) -> None:
        raise self._refusal()

    def remove_flag(self, flag: Flag) -> None:
        raise self._refusal()

    def add_flag(self, name: str, value: str) -> None:
        raise self._refusal()

    def _refusal(self) -> Refusal:
        tool = self.machine.provisioner
        return Refusal(f"{tool.title} configures its own kubelet; change {tool.kubelet_source}")

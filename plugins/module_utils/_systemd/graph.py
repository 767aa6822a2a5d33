"""The boot transaction: which units start, in what order, and which file says so."""

from __future__ import annotations

import posixpath
from collections import deque
from functools import cached_property
from typing import Iterator, NamedTuple

from .._core.errors import Unreadable
from .._core.origin import Origin
from .dependencies import Dependency, dependencies_of
from .presets import wanted_by_preset
from .units import Unit, Units

GENERATOR_FOLDERS = (
    "/etc/systemd/system-generators",
    "/usr/lib/systemd/system-generators",
    "/lib/systemd/system-generators",
)
CLOUD_INIT_OFF_SWITCH = "/etc/cloud/cloud-init.disabled"
MAX_UNITS = 50000
# The only kernel arguments that change the graph.
KERNEL_SWITCHES = ("systemd.unit=", "cloud-init=")


class Edge(NamedTuple):
    """`unit` starts after `after`."""

    unit: str
    after: str
    origin: Origin

    def __str__(self) -> str:
        return f"{self.unit} starts after {self.after}: {self.origin}"


class BootGraph:
    """`also` names units that something else will start, such as one that Ignition delivers."""

    def __init__(self, units: Units, kernel_arguments: tuple[str, ...] = (), also: tuple[str, ...] = ()) -> None:
        self.units = units
        self.kernel_arguments = kernel_arguments
        self.pulled_by: dict[str, Origin] = {}
        self.edges: dict[str, dict[str, Edge]] = {}
        declared = self._pull([self._goal(), *also])
        for name, dependencies in declared.items():
            for dependency in dependencies:
                other = units.canonical(dependency.other)
                if dependency.kind == "after":
                    self._order(name, other, dependency.origin)
                elif dependency.kind == "before":
                    self._order(other, name, dependency.origin)
        for name, dependencies in declared.items():
            if name.endswith(".target"):
                self._order_target(units.get(name), dependencies)

    def _goal(self) -> str:
        chosen = [word.partition("=")[2] for word in self.kernel_arguments if word.startswith("systemd.unit=")]
        return next((name for name in (*chosen[-1:], "default.target") if self.units.exists(name)), "multi-user.target")

    def _pull(self, goals: list[str]) -> dict[str, list[Dependency]]:
        declared: dict[str, list[Dependency]] = {}
        waiting = deque((goal, Origin(note="the boot's goal")) for goal in goals)
        presets = wanted_by_preset(self.units)
        while waiting:
            name, origin = waiting.popleft()
            unit = self.units.get(name)
            if unit.state != "loaded" or unit.name in declared:
                continue
            if len(declared) > MAX_UNITS:
                raise Unreadable(unit.path or name, f"the boot pulls in more than {MAX_UNITS} units")
            self.pulled_by[unit.name] = origin
            self.edges[unit.name] = {}
            enabled = (Dependency("pulls", other, rule) for other, rule in presets.get(unit.name, ()))
            declared[unit.name] = [*dependencies_of(unit, self.units), *self._generated(unit), *enabled]
            waiting.extend((each.other, each.origin) for each in declared[unit.name] if each.kind == "pulls")
        return declared

    def _generated(self, unit: Unit) -> Iterator[Dependency]:
        """cloud-init's generator, not a link on disk, pulls in cloud-init.target."""
        if unit.name != "multi-user.target" or self.cloud_init_switched_off:
            return
        files = self.units.files
        paths = (posixpath.join(folder, "cloud-init-generator") for folder in GENERATOR_FOLDERS)
        generator = next((path for path in paths if files.stat(path, follow=False)), None)
        if generator and files.is_file(generator):
            yield Dependency("pulls", "cloud-init.target", Origin(generator, note="a generator"))

    @cached_property
    def cloud_init_switched_off(self) -> bool:
        switches = [word for word in self.kernel_arguments if word.startswith("cloud-init=")]
        if switches:
            return switches[-1] == "cloud-init=disabled"
        return self.units.files.exists(CLOUD_INIT_OFF_SWITCH)

    def _order(self, unit: str, after: str, origin: Origin) -> None:
        if unit != after and unit in self.edges and after in self.edges:
            self.edges[unit].setdefault(after, Edge(unit, after, origin))

    def _order_target(self, target: Unit, dependencies: list[Dependency]) -> None:
        """A target waits for what it wants, unless that unit is itself ordered directly after the target."""
        if not target.flag("Unit", "DefaultDependencies", True):
            return
        for dependency in dependencies:
            name = self.units.canonical(dependency.other)
            if dependency.kind not in ("pulls", "relies") or name not in self.edges or target.name in self.edges[name]:
                continue
            if self.units.get(name).flag("Unit", "DefaultDependencies", True):
                place = dependency.origin
                self._order(target.name, name, Origin(place.path, place.line, "a target waits for what it wants"))

    def starts(self, name: str) -> bool:
        return self.units.canonical(name) in self.edges

    def chain(self, unit: str, after: str, within: frozenset[str] | None = None) -> list[Edge]:
        """The shortest chain of edges by which `unit` starts after `after`; empty when it does not."""
        unit, after = self.units.canonical(unit), self.units.canonical(after)
        reached: dict[str, Edge] = {}
        waiting = deque([unit] if unit in self.edges else [])
        while waiting and after not in reached:
            for edge in self.edges[waiting.popleft()].values():
                if edge.after not in reached and (within is None or edge.after in within):
                    reached[edge.after] = edge
                    waiting.append(edge.after)
        chain = [reached[after]] if after in reached else []
        while chain and chain[-1].unit != unit:
            chain.append(reached[chain[-1].unit])
        return chain[::-1]

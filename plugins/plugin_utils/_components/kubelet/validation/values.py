"""The settings as the kubelet validates them: with its defaults, and with the flags' text converted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .....module_utils._core.origin import Origin, Setting
from ...._formats.go_values import integer, seconds
from ...tables.shapes import wanted_instead
from ...tables.table import KUBELET, Release
from .. import feature_gates
from ..flag_table import FLAG_OF_KEYS
from ..keys import KEY_TYPES
from ..model import Kubelet

# SetDefaults_KubeletConfiguration, for the keys that a rule compares with another.
_DEFAULTS = {
    "cgroupsPerQOS": True,
    "cpuCFSQuotaPeriod": 0.1,
    "cpuManagerPolicy": "none",
    "enableServer": True,
    "enableSystemLogHandler": True,
    "enforceNodeAllocatable": ["pods"],
    "imageGCHighThresholdPercent": 85,
    "imageGCLowThresholdPercent": 80,
    "imageMinimumGCAge": 120,
    "iptablesDropBit": 15,
    "iptablesMasqueradeBit": 14,
    "logging.format": "text",
    "makeIPTablesUtilChains": True,
    "topologyManagerPolicy": "none",
}


class Undecoded(Exception):
    """A flag's text is not of its key's type, which is reported as such."""


class Values:
    """A name is a dotted key, or a flag that has no key, with its dashes. A duration is in seconds."""

    def __init__(self, kubelet: Kubelet) -> None:
        self.kubelet, self.version = kubelet, kubelet.require_version()
        self._types = KUBELET.at("keys", self.version)
        self._given: dict[str, Setting | None] = {}
        # Set when an answer came from a default, which a file that is not there yet may replace.
        self.assumed = False

    @cached_property
    def _written(self) -> set[str]:
        """The top keys that any file or flag has. Asking for each key in turn costs more than the rules do."""
        flags = {flag.name for flag in self.kubelet.flags.flags}
        in_files = {key for file in self.kubelet.config_files for key in file.document.data}
        return in_files | {keys[0] for keys, flag in FLAG_OF_KEYS.items() if flag in flags}

    def given(self, name: str) -> Setting | None:
        if name not in self._given:
            self._given[name] = self._find(name)
        return self._given[name]

    def _find(self, name: str) -> Setting | None:
        if name.startswith("--"):
            return self.kubelet.flags.setting(name[2:])
        keys = tuple(name.split("."))
        found = self.kubelet.setting(*keys) if keys[0] in self._written else None
        if found is None or self.is_flag(name):
            return found
        # In a file, a zero stands for the default unless the key's type is a pointer.
        kind = self._types.get(name)
        is_zero = not found.value or (kind == "duration" and seconds(found.value) == 0)
        return None if kind is None or (is_zero and not kind.startswith(("*", "list", "map", "struct"))) else found

    def is_flag(self, name: str) -> bool:
        return self.kubelet.flags.last(FLAG_OF_KEYS.get(tuple(name.split(".")), "")) is not None

    def is_text_in_a_file(self, name: str) -> bool:
        found = self.given(name)
        return found is not None and isinstance(found.value, str) and not self.is_flag(name)

    def __getitem__(self, name: str) -> Any:
        # A flag can be older than its key, and has the key's type even then.
        found, kind = self.given(name), (self._types.get(name) or KEY_TYPES.get(name, "string")).lstrip("*")
        if found is None:
            self.assumed = True
            return _DEFAULTS.get(name)
        value = found.value
        if "int" in kind and isinstance(value, str) and (number := integer(value)) is not None:
            value = number
        if name in KEY_TYPES and wanted_instead(kind, value):
            raise Undecoded(name)
        if kind.startswith("duration"):
            return seconds(value) if isinstance(value, str) else value / 1e9
        return value

    def members(self, name: str) -> Iterator[tuple[str, str, Origin]]:
        """Of a mapping of texts."""
        for key in self[name] or ():
            if item := self.kubelet.setting(name, key):
                yield str(key), str(item.value), item.origin

    @cached_property
    def gates(self) -> dict[str, Any]:
        found = self.given("featureGates")
        return dict(found.value) if found else {}

    def lacks(self, gate: str) -> bool:
        """Whether this release has the gate, and it is off."""
        is_off = feature_gates.is_on(gate, self.version, self.gates) is False
        self.assumed |= is_off and gate not in self.gates
        return is_off


class Refused(NamedTuple):
    subject: str
    cause: str  # completes "SUBJECT ..."
    origin: Origin


@dataclass(frozen=True)
class Refuses:
    """One rule. It is tried when a file or flag gives one of `names`, and is reported at the first that is given."""

    names: str
    cause: str
    # Gets the Values, and the value of the first name.
    test: Callable[[Values, Any], object]
    since: Release = (1, 0)
    before: Release = (99, 0)

    def __call__(self, values: Values) -> Iterator[Refused]:
        names = self.names.split()
        given = [*filter(None, map(values.given, names))] if self.since <= values.version < self.before else []
        if given and self.test(values, values[names[0]]):
            yield Refused(names[0], self.cause, given[0].origin)


Rule = Callable[[Values], Iterator[Refused]]


def between(name: str, low: float, high: float | None = None, **releases: Release) -> Refuses:
    cause = f"must be at least {low}" if high is None else f"must be from {low} to {high}"
    return Refuses(name, cause, lambda _, value: value < low or (high is not None and value > high), **releases)


def one_of(name: str, choices: str, gate: str = "", **releases: Release) -> Refuses:
    """With `gate`, the kubelet looks at the value only while that gate is on."""
    cause = f"must be one of {', '.join(choices.split())}"
    return Refuses(name, cause, lambda all_, value: value not in choices.split() and not all_.lacks(gate), **releases)


def needs_gate(name: str, gate: str, harmless: Any = None, **releases: Release) -> Refuses:
    def test(values: Values, value: Any) -> bool:
        return bool(value != harmless and (value or harmless is not None) and values.lacks(gate))

    return Refuses(name, f"needs the feature gate {gate}", test, **releases)

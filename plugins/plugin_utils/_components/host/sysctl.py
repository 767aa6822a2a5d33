"""Kernel parameters as systemd-sysctl sets them at boot (sysctl.d(5))."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import Refusal
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.conf_files import conf_files
from ..base.line_edits import append_lines, line_at, numbered_lines, replace_line

FORWARDING = "net.ipv4.ip_forward"
BRIDGE_KEYS = ("net.bridge.bridge-nf-call-iptables", "net.bridge.bridge-nf-call-ip6tables")
HEADER = "# Managed by nodeready.k8s\n"
_OWN_NAMES = ("99-nodeready.conf", "zz-nodeready.conf")
# Two names for one switch in the kernel.
_SYNONYMS = {FORWARDING: ("net.ipv4.conf.all.forwarding",)}
PREFETCH = Paths(read=("/etc/sysctl.conf",), conf=("sysctl.d",), units=("systemd-sysctl.service",))


@dataclass(frozen=True)
class Assignment:
    key: str  # with dots between its parts
    value: str | None  # None for a bare `-key`, which exempts the key from patterns
    origin: Origin


def _dotted(key: str) -> str:
    """When the first separator is a slash, dots belong to the names."""
    slashed = "/" in key.partition(".")[0]
    return key.strip("/").translate(str.maketrans("/.", "./")) if slashed else key


def parse_sysctl(files: Snapshot, path: str) -> Iterator[Assignment]:
    for origin, line in numbered_lines(files, path):
        key, equals, value = line.strip().partition("=")
        if equals or key.startswith("-"):
            yield Assignment(_dotted(key.removeprefix("-").strip()), value.strip() if equals else None, origin)


def number(value: str | None) -> int | None:
    """The kernel takes the first word, in C's notation. A value that it rejects changes nothing."""
    word = (value or "").split()[:1]
    try:
        return int(word[0], 8 if word[0].lstrip("-")[1:].isdigit() and word[0].lstrip("-")[0] == "0" else 0)
    except (IndexError, ValueError):
        return None


class Sysctls:
    def __init__(self, files: Snapshot, paths: Iterable[str] | None = None) -> None:
        paths = conf_files(files, "sysctl.d") if paths is None else paths
        self.assignments = [each for path in paths for each in parse_sysctl(files, path)]
        # A key is written once, in the place of the last line that gave it a different value.
        self._writes: dict[str, Assignment] = {}
        for each in self.assignments:
            earlier = self._writes.get(each.key)
            if earlier and earlier.value != each.value:
                del self._writes[each.key]
            self._writes[each.key] = each

    def _sets(self, assignment: Assignment, name: str) -> bool:
        """A pattern leaves out a key that has a line of its own."""
        if assignment.key == name or name in self._writes or not any(mark in assignment.key for mark in "*?["):
            return assignment.key == name
        patterns, parts = assignment.key.split("."), name.split(".")
        return len(patterns) == len(parts) and all(map(fnmatchcase, parts, patterns))

    def _effective(self, key: str, among: Iterable[Assignment]) -> list[Assignment]:
        names = (key, *_SYNONYMS.get(key, ()))
        return [each for each in among if any(self._sets(each, n) for n in names) and number(each.value) is not None]

    def winner(self, key: str) -> Assignment | None:
        return next(reversed(self._effective(key, self._writes.values())), None)

    def get(self, key: str) -> Setting | None:
        """None when the kernel's default stays."""
        winner = self.winner(key)
        if winner is None:
            return None
        losers = [each for each in reversed(self._effective(key, self.assignments)) if each is not winner]
        return Setting(number(winner.value), winner.origin, tuple(Setting(number(x.value), x.origin) for x in losers))


def set_sysctl(files: Snapshot, key: str, value: int) -> None:
    """Changes the line that wins; when that is a package's, or there is none, adds one that is read later."""
    sysctls = Sysctls(files)
    winner = sysctls.winner(key)
    if winner and number(winner.value) == value:
        return
    if winner and not files.is_vendor(winner.origin.path or ""):
        name, _, old = line_at(files, winner.origin).partition("=")
        replace_line(files, winner.origin, [f"{name}={old.replace(old.split()[0], str(value), 1)}"])
        return
    written = winner.key if winner else key
    last = max((posixpath.basename(x.origin.path or "") for x in sysctls.assignments if x.key == written), default="")
    own = next((name for name in _OWN_NAMES if name >= last), None)
    if own is None:
        raise Refusal(f"{last} is read after any file that we would add to /etc/sysctl.d")
    append_lines(files, f"/etc/sysctl.d/{own}", [f"{written} = {value}"], HEADER)

"""What systemd-sysusers will do with sysusers.d and the account files (systemd, src/sysusers/sysusers.c)."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin
from ....module_utils._fs.masked import read_masked
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.conf_files import conf_files
from ..base.line_edits import numbered_lines
from ..base.machine import Machine

SHADOW, GSHADOW = "/etc/shadow", "/etc/gshadow"
# The folder of each further database that nsswitch.conf can name: ostree's, Flatcar's and Ubuntu Core's.
_DATABASES = {"altfiles": "/usr/lib", "usrfiles": "/usr/share/baselayout", "extrausers": "/var/lib/extrausers"}
_LOCKED_USERS_FROM = (257,)  # `u!`
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'])+""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,30}")
PREFETCH = Paths(
    read=("/etc/nsswitch.conf",),
    masked="""/etc/passwd /etc/group /etc/shadow /etc/gshadow /usr/lib/passwd /usr/lib/group
    /usr/share/baselayout/passwd /usr/share/baselayout/group""".split(),
    conf=("sysusers.d",),
)


@dataclass(frozen=True)
class Declared:
    name: str
    origin: Origin
    # A group's own id, or a user's primary group by name or id; empty when not given.
    group: str = ""


@dataclass(frozen=True)
class ShadowLine:
    origin: Origin
    locked: bool


class Sysusers:
    def __init__(self, machine: Machine) -> None:
        self.files = machine.files
        self.users: dict[str, Declared] = {}
        self.groups: dict[str, Declared] = {}
        user_kinds = ("u", "u!") if (machine.version("systemd") or _LOCKED_USERS_FROM) >= _LOCKED_USERS_FROM else ("u",)
        members = []
        for path in conf_files(self.files, "sysusers.d"):
            for origin, line in numbered_lines(self.files, path):
                kind, name, number, *rest = [*_words(line), "", "", ""]
                plain = all(word in ("", "-") for word in rest)
                if not _NAME.fullmatch(name):
                    continue
                if kind in user_kinds:
                    self.users.setdefault(name, Declared(name, origin, number.partition(":")[2]))
                elif kind == "g" and plain:
                    self.groups.setdefault(name, Declared(name, origin, number))
                elif kind == "m" and plain and _NAME.fullmatch(number):
                    members.append((number, Declared(name, origin)))
        self._add_implied(members)

    def _add_implied(self, members: list[tuple[str, Declared]]) -> None:
        """`m` declares its user and its group, group by group. A user's name stands for its own group too."""
        by_group: dict[str, list[Declared]] = {}
        for group, user in members:
            by_group.setdefault(group, []).append(user)
        for group, users in by_group.items():
            for user in users:
                self.users.setdefault(user.name, user)
            if group not in self.users:
                self.groups.setdefault(group, replace(users[0], name=group))

    def _database(self, kind: str) -> dict[str, str]:
        """Ids by name, as NSS gives them. The C library skips a line without a numeric id."""
        switch = (line.partition("#")[0] for _, line in numbered_lines(self.files, "/etc/nsswitch.conf"))
        services = [
            word for line in switch if line.partition(":")[0].strip() == kind for word in re.split(r"[\s:]", line)
        ]
        found: dict[str, str] = {}
        for folder in ("/etc", *(_DATABASES[name] for name in services if name in _DATABASES)):
            text = read_masked(self.files, f"{folder}/{kind}") or ""
            for name, number in re.findall(r"^[ \t]*([^:\n#]+):[^:\n]*:([0-9]+)(?::|$)", text, re.MULTILINE):
                found.setdefault(name, number)
        return found

    @cached_property
    def existing_groups(self) -> dict[str, str]:
        return self._database("group")

    def has_user(self, name: str) -> bool:
        """Now, or once the next boot has run sysusers."""
        return name in self.users or name in self._database("passwd")

    def has_group(self, name: str) -> bool:
        return (
            name in self.existing_groups or name in self.groups or (name in self.users and not self.users[name].group)
        )

    @cached_property
    def existing_users(self) -> dict[str, str]:
        return self._database("passwd")

    @property
    def new_groups(self) -> list[Declared]:
        """Only those declared as groups: sysusers does not compare a user's own group with gshadow."""
        return [group for group in self.groups.values() if group.name not in self.existing_groups]

    @cached_property
    def new_users(self) -> list[Declared]:
        return [user for user in self.users.values() if user.name not in self.existing_users]

    @property
    def users_without_group(self) -> list[Declared]:
        """sysusers skips these, and still succeeds."""
        names = {*self.existing_groups, *self.groups}
        numbers = {*self.existing_groups.values(), *(group.group for group in self.new_groups)}
        # A user's own group counts too, and may get any id.
        own = {user.name for user in self.users.values() if not user.group} - names
        lacking = []
        for user in (user for user in self.new_users if user.group):
            by_id = user.group.isdigit() and (user.group in numbers or user.name in names or own)
            if not (by_id or user.group in names or user.group in own):
                lacking.append(user)
        return lacking


def _words(line: str) -> list[str]:
    """None of them when a quote is left open."""
    return [] if _WORD.sub("", line).strip() else [re.sub("[\"']", "", word) for word in _WORD.findall(line)]


def shadow_lines(files: Snapshot, path: str) -> dict[str, ShadowLine]:
    lines = enumerate((read_masked(files, path) or "").split("\n"), 1)
    return {_name_in(line): ShadowLine(Origin(path, at), line.endswith(":!")) for at, line in reversed(list(lines))}


def remove_shadow_line(files: Snapshot, path: str, name: str) -> None:
    lines = (read_masked(files, path) or "").split("\n")
    kept = [line for line in lines if _name_in(line) != name]
    files.write(path, "\n".join(kept + [""] * (_name_in(lines[-1]) == name)))


def _name_in(line: str) -> str:
    return line.partition(":")[0].strip()

"""The entries at which cloud-init's write_files fails (cloudinit/config/cc_write_files.py)."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from ...module_utils._core.errors import Undecidable
from .._components.host.accounts import Sysusers
from .._components.node import Node
from .._input.spelling import shown
from .cloud_config import CloudConfig, Item, is_deferred
from .parts import LATER

NULL_IS_EMPTY_FROM = (24, 3)
_MAX_NAMED = 3


@dataclass(frozen=True)
class Stop:
    cause: str
    item: Item
    unwritten: list[Item]

    @property
    def loss(self) -> str:
        paths = [shown(each.value.get("path")) for each in self.unwritten if isinstance(each.value, dict)]
        # The last ones, since Cluster API writes kubeadm's configuration last.
        more = f" and {len(paths) - _MAX_NAMED} more" if paths[_MAX_NAMED:] else ""
        return f"It does not write {', '.join(paths[-_MAX_NAMED:])}{more}" if paths else "The file keeps root as owner"


@dataclass
class EntryJudge:
    """Each question gives the cause of a failure, or None, and raises Undecidable when only the boot can tell."""

    image: Node
    config: CloudConfig
    has_run: bool

    def before_writing(self, item: Item, _path: str) -> str | None:
        if not isinstance(item.value.get("owner") or "", str):
            return "`owner` is not text"
        if item.value.get("content", "") is not None:
            return None
        release = self.image.version("cloud_init")
        if release is None:
            raise Undecidable("a null `content` stops cloud-init before 24.3; give `versions: {cloud_init: VERSION}`")
        return f"`content` is null, which cloud-init {release} cannot write" if release < NULL_IS_EMPTY_FROM else None

    def after_writing(self, item: Item, path: str) -> str | None:
        user, _, group = (item.value.get("owner") or "").partition(":")
        for kind, name in (("user", user.strip()), ("group", group.strip())):
            if name.lower() in ("", "root", "-1", "none") or LATER in name or self._exists(kind, name, item, path):
                continue
            who = f"the {kind} {name}" if re.fullmatch(r"[a-z0-9_.-]{1,32}", name) else f"its {kind}"
            if name.isdigit():
                return f"`owner` takes names, and {name[:32]} is a number"
            return f"{who} does not exist " + ("yet" if self._is_declared(name) else "in the image")
        return None

    @cached_property
    def _accounts(self) -> Sysusers:
        return Sysusers(self.image)

    def _is_declared(self, name: str) -> bool:
        """Whether cloud-init's users_groups may create it."""
        words = (self.config.words.get(key, ()) for key in ("user", "users", "groups"))
        return any(name in each for each in (*words, self.image.cloud_init.setting("default_user")[0]))

    def _exists(self, kind: str, name: str, item: Item, path: str) -> bool:
        accounts = self._accounts
        number = (accounts.existing_users if kind == "user" else accounts.existing_groups).get(name)
        if is_deferred(item) or self._makes_users_first:
            if number is None and not self._is_declared(name) and self.config.words.keys() & {"packages", "snap"}:
                raise Undecidable("a package may create its owner")
            if self._is_declared(name):
                return True
        if name in accounts.users or (kind == "group" and name in accounts.groups):
            return True
        if name in self.config.words.get("bootcmd", ()):
            return True
        if number is None or not self.has_run or not self._is_declared(name):
            return number is not None
        # The account may be younger than the file, which then still belongs to root.
        entry = self.image.files.stat(path)
        return entry is None or number == "0" or (entry.uid if kind == "user" else entry.gid) != 0

    @property
    def _makes_users_first(self) -> bool:
        modules = [name.replace("-", "_") for name in self.image.cloud_init.setting("cloud_init_modules")[0]]
        return "users_groups" in modules and "write_files" not in modules[: modules.index("users_groups")]

"""containerd's settings, each written where this release reads it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._fs.snapshot import Snapshot
from .._components.base.flag_edits import remove_flag, set_flag_value
from .._components.base.leaves import Name, is_under
from .._components.containerd import edits as containerd_edits
from .._components.containerd import schema
from .._components.containerd.config import RUNC_OPTIONS, Loader
from .._components.containerd.decoding import strength
from .._components.containerd.releases import NEWEST, Release
from .._components.containerd.runtime import FLAGS, Containerd
from .._components.node import Node
from .._formats.document import dotted
from .._plan.plan import Plan
from .wishes import Wishes, plan_for, unknown_key, wishes_of


def _require_key(release: Release, keys: Name) -> None:
    known: Any = {**schema.DAEMON, "cri": schema.CRI}
    if keys[0] in schema.CRI:
        raise Refusal(f"settings: {keys[0]} belongs under cri")
    for depth, key in enumerate(keys):
        if not isinstance(known, dict):
            return
        if "*" not in known and not (key in known and schema.has_key(release, key)):
            raise unknown_key(keys[: depth + 1], known, str(release))
        known = known.get("*") or known[key]
    if isinstance(known, dict):
        raise Refusal(f"settings: {dotted(keys)} must be a mapping")


def _require_option_spelling(release: Release, key: str) -> None:
    """Each shim has options of its own, so only a near miss of runc's is known to do nothing."""
    for meant in RUNC_OPTIONS:
        if re.sub("[-_]", "", key).lower() == meant.lower() and not strength(release, key, meant):
            raise Refusal(f"settings: {release} ignores the option {key}; did you mean {meant}?")


def _set_in_files(snapshot: Snapshot, loader: Loader, wishes: Wishes) -> None:
    for keys, value in wishes:
        name = ("cri", *schema.version_2_keys(keys[1:])) if keys[0] == "cri" else schema.setting_name(keys)
        if value is None:
            containerd_edits.remove_setting(snapshot, loader, name)
            continue
        if keys[0] != "plugins" and loader.release.version[:2] <= NEWEST:
            _require_key(loader.release, name)
        if keys[0] == "cri" and name[:3] == schema.HANDLERS and name[4:-1] == ("options",):
            _require_option_spelling(loader.release, name[-1])
        is_new = keys[0] == "plugins" and name[0] == "cri" and name[1:2] and name[1] not in schema.CRI
        containerd_edits.set_setting(snapshot, loader, name, value, keys if is_new else None)


def set_wishes(containerd: Containerd, files: Snapshot, wishes: Wishes) -> None:
    in_files = []
    flags = FLAGS if containerd.key == "containerd" else {}
    for keys, value in wishes:
        if keys == ("plugins",) and value is None:
            raise Refusal("settings: name the plugin to remove, or cri")
        for name in (name for flagged, name in flags.items() if value is None and is_under(flagged, keys)):
            while flag := containerd.on(files).flags.last(name):
                remove_flag(containerd.on(files), flag)
        flag = containerd.on(files).flags.last(flags.get(keys, ""))
        if flag is None:
            in_files.append((keys, value))
        elif not isinstance(value, str):
            raise Refusal(f"settings: {dotted(keys)} must be a string")
        elif flag.value != value:
            set_flag_value(containerd.on(files), flag, value)
    containerd.edit(files, partial(_set_in_files, wishes=in_files))


def containerd_of(node: Node) -> Containerd:
    return node.known_runtime if isinstance(node.known_runtime, Containerd) else Containerd(node)


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    containerd, files = containerd_of(node), node.files.copy()
    set_wishes(containerd, files, wishes_of(arguments["settings"]))
    return plan_for(containerd, node, files)

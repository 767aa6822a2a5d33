"""containerd_config and crio_config."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._fs.snapshot import Snapshot
from .._components.base.daemon import Daemon
from .._components.base.flag_edits import remove_flag, set_flag_value
from .._components.base.leaves import Name, is_under
from .._components.base.settings import leaves
from .._components.containerd import edits as containerd_edits
from .._components.containerd import schema
from .._components.containerd.config import RUNC_OPTIONS, Loader
from .._components.containerd.decoding import strength
from .._components.containerd.releases import NEWEST, Release
from .._components.containerd.runtime import FLAGS, Containerd
from .._components.crio import edits as crio_edits
from .._components.crio.config import setting_name
from .._components.crio.keys import TABLES, wrong_type
from .._components.crio.runtime import Crio
from .._components.node import Node
from .._formats.document import dotted
from .._plan.plan import Plan
from .._session.session import Session
from .settings import plan_settings, unknown_key

Wishes = list[tuple[Name, Any]]


def _wishes(settings: Mapping[str, Any]) -> Wishes:
    """Removals first, and keys as text, since YAML makes a number of a key such as 5000."""
    found = [(tuple(map(str, keys)), value) for keys, value in leaves(settings) if value != {}]
    return sorted(found, key=lambda wish: wish[1] is not None)


def _change(
    session: Session, find: Callable[[Node], Daemon], edit: Callable[[Any, Snapshot, Wishes], None]
) -> dict[str, Any]:
    def decide(node: Node) -> tuple[Plan, dict[str, Any]]:
        daemon, wishes = find(node), _wishes(session.arguments["settings"])
        plan = plan_settings(session, node, lambda files: edit(daemon, files, wishes))
        # The planner looks only at the runtime that the kubelet talks to.
        unseen = plan.changed_paths and daemon.unit.name not in (each.unit.name for each in node.daemons)
        return replace(plan, extra_restarts=(daemon.unit.name,)) if unseen else plan, {}

    return session.change(decide)


def _require_containerd_key(release: Release, keys: Name) -> None:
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


def _set_containerd(snapshot: Snapshot, loader: Loader, wishes: Wishes) -> None:
    for keys, value in wishes:
        name = ("cri", *schema.version_2_keys(keys[1:])) if keys[0] == "cri" else schema.setting_name(keys)
        if value is None:
            containerd_edits.remove_setting(snapshot, loader, name)
            continue
        if keys[0] != "plugins" and loader.release.version[:2] <= NEWEST:
            _require_containerd_key(loader.release, name)
        if keys[0] == "cri" and name[:3] == schema.HANDLERS and name[4:-1] == ("options",):
            _require_option_spelling(loader.release, name[-1])
        is_new = keys[0] == "plugins" and name[0] == "cri" and name[1:2] and name[1] not in schema.CRI
        containerd_edits.set_setting(snapshot, loader, name, value, keys if is_new else None)


def _edit_containerd(containerd: Containerd, files: Snapshot, wishes: Wishes) -> None:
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
    containerd.edit(files, partial(_set_containerd, wishes=in_files))


def containerd_config(session: Session) -> dict[str, Any]:
    def find(node: Node) -> Containerd:
        return node.known_runtime if isinstance(node.known_runtime, Containerd) else Containerd(node)

    return _change(session, find, _edit_containerd)


def _require_crio_key(crio: Crio, name: Name, value: Any) -> None:
    """CRI-O ignores a key in the wrong table, and does not start with a value of the wrong type."""
    if fault := wrong_type(name[1:], value):
        raise Refusal(f"settings: {dotted(fault[0])} must be {fault[1]}")
    table, key = (name[1], name[2]) if name[2:] else ("", name[1])
    if table not in TABLES:
        raise unknown_key(name[1:2], TABLES, "CRI-O")
    if key in TABLES[table]:
        return
    for home in (each for each in TABLES if key in TABLES[each]):
        raise Refusal(f"settings: {key} belongs " + (f"under {home}" if home else "at the top"))
    if name not in crio.leaves and crio.require_version()[:2] <= crio.known_releases[1]:
        raise unknown_key(name[1:3], TABLES[table], "CRI-O")


def _edit_crio(crio: Crio, files: Snapshot, wishes: Wishes) -> None:
    named = [
        (setting_name(keys if keys[0] == "crio" and keys[1:] else ("crio", *keys)), value) for keys, value in wishes
    ]
    for name, value in named:
        if value is None:
            crio_edits.remove_setting(crio.on(files), name)
        else:
            _require_crio_key(crio, name, value)
            crio_edits.set_setting(crio.on(files), name, value)


def crio_config(session: Session) -> dict[str, Any]:
    return _change(session, Crio, _edit_crio)

"""docker_config and kubelet_config: settings merged so that they take effect, and nothing else changes."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._core.origin import Setting
from ...module_utils._fs.snapshot import Snapshot
from .._checks.runner import run_checks
from .._components.base.runtime import DRIVERS
from .._components.base.settings import leaves
from .._components.docker import options as docker_options
from .._components.docker.edits import set_option
from .._components.docker.runtime import Docker
from .._components.kubelet.edits import displaced_defaults, remove_setting, set_setting
from .._components.kubelet.keys import HEADER, KEYS, MEMBERS, PARTLY_LISTED, mistyped
from .._components.kubelet.model import Kubelet
from .._components.node import Node
from .._formats.document import MISSING, dotted, same
from .._plan.plan import Plan, known, plan_edit
from .._session.session import Session

Keys = tuple[str, ...]


def plan_settings(session: Session, node: Node, edit: Callable[[Snapshot], None]) -> Plan:
    """A new error is refused. A new warning may be intended, so it becomes a note."""
    plan = plan_edit(node, edit, session.arguments["allow_disruption"])
    warnings = [each for each in plan.verdict.findings if each.severity == "warning"] if plan.changed_paths else []
    old = {(each.id, each.subject) for each in run_checks(node, running=False).findings} if warnings else set()
    notes = (f"New warning {each.id}: {each.message}" for each in warnings if (each.id, each.subject) not in old)
    return replace(plan, notes=(*plan.notes, *notes))


def change_settings(session: Session, edit: Callable[[Node, Snapshot], None]) -> dict[str, Any]:
    return session.change(lambda node: (plan_settings(session, node, partial(edit, node)), {}))


def require_only(before: Mapping[str, Setting], after: Mapping[str, Setting], asked: Collection[Keys]) -> None:
    """Raises Refusal when an effective setting changed that is neither one of `asked` nor above or below one."""
    names = [".".join(keys) + "." for keys in asked]
    for name in before.keys() | after.keys():
        old, new = (side[name].value if name in side else MISSING for side in (before, after))
        if not same(old, new) and not any(f"{name}.".startswith(each) or each.startswith(f"{name}.") for each in names):
            raise Refusal(f"this would also change {name}")


def unknown_key(keys: Keys, names: Collection[str], program: str) -> Refusal:
    spellings = {name.lower(): name for name in names}
    meant = difflib.get_close_matches(keys[-1].lower(), spellings, n=1)
    hint = f"; did you mean {spellings[meant[0]]}?" if meant and keys[-1] not in names else ""
    return Refusal(f"settings: {dotted(keys)} is not a setting of {program}{hint}")


def _require_kubelet_key(kubelet: Kubelet, name: str, value: Any) -> None:
    key, version = KEYS.get(name), kubelet.require_version()
    if key:
        for keys, wanted in mistyped((name,), value, key):
            raise Refusal(f"settings: {'.'.join(keys)} must be {wanted}")
        if version < key.since:
            raise Refusal(f"settings: kubelet {version} ignores {name}, which came in 1.{key.since[1]}")
    if version[:2] > kubelet.known_releases[1]:
        return
    for keys in (keys for keys, each in leaves({name: value}) if each is not None):
        for depth, part in enumerate(keys):
            names: Collection[str] = MEMBERS.get(keys[:depth], ()) if depth else KEYS
            if names and part not in names and keys[:depth] not in PARTLY_LISTED:
                raise unknown_key(keys[: depth + 1], names, "the kubelet")


def _edit_kubelet(node: Node, files: Snapshot, settings: Mapping[str, Any]) -> None:
    kubelet = node.kubelet
    if kubelet.key == "rancher":
        raise Refusal(f"{node.layout.finished_by} configures its own kubelet; use `kubelet-arg` in /etc/rancher")
    settings = {name: value for name, value in settings.items() if (name, value) not in HEADER.items()}
    for name, value in settings.items():
        if value is not None:
            _require_kubelet_key(kubelet, name, value)
    wishes = {keys: value for keys, value in leaves(settings) if value != {}}
    wishes = displaced_defaults(kubelet, wishes) | wishes
    for keys, value in wishes.items():
        if value is None:
            remove_setting(kubelet.on(files), keys)
        else:
            set_setting(kubelet.on(files), keys, value)
    after = kubelet.on(files)
    for keys, value in wishes.items():
        found = after.setting(*keys)
        if found and not same(found.value, value) and str(found.value) != str(value):
            raise Refusal(f"{'.'.join(keys)} would still be decided by {found.origin}")
    driver = settings.get("cgroupDriver")
    if driver in DRIVERS and (used := known(lambda: node.on(files).kubelet_driver)) and used.value != driver:
        raise Refusal(f"the kubelet would still use {used.explain()}; cgroup_driver changes both sides")
    require_only(kubelet.settings, after.settings, [*wishes, ("--config-dir",)])


def kubelet_config(session: Session) -> dict[str, Any]:
    return change_settings(session, lambda node, files: _edit_kubelet(node, files, session.arguments["settings"]))


def _require_docker_key(docker: Docker, name: str, value: Any) -> None:
    if name not in docker_options.KEYS and name not in docker.document.data:
        raise unknown_key((name,), docker_options.KEYS, "dockerd")
    if reason := docker_options.why_ignored(name):
        raise Refusal(f"settings: dockerd ignores {name}; {reason}")
    for inner, each in value.items() if name == "proxies" and isinstance(value, Mapping) else ():
        if each is not None and inner not in docker_options.PROXIES:
            raise unknown_key((name, inner), docker_options.PROXIES, "dockerd")


def _edit_docker(node: Node, files: Snapshot, settings: Mapping[str, Any]) -> None:
    docker = Docker(node)
    for name, value in settings.items():
        if value is not None:
            _require_docker_key(docker, name, value)
        set_option(docker.on(files), name, value)
    asked = [*settings, *(docker_options.PROXIES if "proxies" in settings else ())]
    require_only(docker.settings, docker.on(files).settings, [(name,) for name in asked])


def docker_config(session: Session) -> dict[str, Any]:
    return change_settings(session, lambda node, files: _edit_docker(node, files, session.arguments["settings"]))

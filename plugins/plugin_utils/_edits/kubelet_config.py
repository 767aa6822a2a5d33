"""The kubelet's settings, merged so that they take effect and nothing else changes."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ...module_utils._core.errors import Refusal
from .._components.base.runtime import DRIVERS
from .._components.base.settings import leaves
from .._components.kubelet.edits import displaced_defaults, remove_setting, set_setting
from .._components.kubelet.keys import HEADER, KEYS, MEMBERS, PARTLY_LISTED, mistyped
from .._components.kubelet.model import Kubelet
from .._components.node import Node
from .._formats.document import same
from .._plan.plan import Plan, known
from .wishes import require_only, unknown_key


def _require_key(kubelet: Kubelet, name: str, value: Any) -> None:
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


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    kubelet, files = node.kubelet, node.files.copy()
    if kubelet.embedded:
        raise Refusal(f"{node.provisioner.title} configures its own kubelet; use {node.provisioner.kubelet_source}")
    settings = {name: value for name, value in arguments["settings"].items() if (name, value) not in HEADER.items()}
    for name, value in settings.items():
        if value is not None:
            _require_key(kubelet, name, value)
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
    return Plan(node, node.on(files))

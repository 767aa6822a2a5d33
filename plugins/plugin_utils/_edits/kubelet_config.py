"""The kubelet's settings, merged so that they take effect and nothing else changes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import Refusal
from .._components.base.runtime import DRIVERS
from .._components.base.settings import leaves
from .._components.kubelet.edits import displaced_defaults, remove_setting, set_setting
from .._components.kubelet.keys import HEADER, misfits_in, why_ignored
from .._components.kubelet.model import Kubelet
from .._components.node import Node
from .._formats.document import dotted, same
from .._plan.plan import Plan, known
from .wishes import require_only


def _require_keys(kubelet: Kubelet, settings: Mapping[str, Any]) -> None:
    """A key that is only to be removed may be one that the kubelet does not have."""
    version = kubelet.require_version()
    removed = {keys for keys, value in leaves(settings) if value is None}
    for misfit in misfits_in(settings, version):
        name = dotted(misfit.keys)
        if misfit.wanted and misfit.keys not in removed:
            raise Refusal(f"settings: {name} must be {misfit.wanted}")
        if misfit.keys not in removed and (reason := why_ignored(misfit, version)):
            raise Refusal(f"settings: {name} is not a setting of kubelet {version}; {reason}")


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    kubelet, files = node.kubelet, node.files.copy()
    settings = {name: value for name, value in arguments["settings"].items() if (name, value) not in HEADER.items()}
    _require_keys(kubelet, settings)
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
        raise Refusal(f"the kubelet would still use {used.explain()}; change both sides with `cgroup_driver`")
    require_only(kubelet.settings, after.settings, [*wishes, ("--config-dir",)])
    return Plan(node, node.on(files))

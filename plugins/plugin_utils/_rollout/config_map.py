"""Whether kubeadm would undo a repair, when it writes the kubelet's file again from the cluster's ConfigMap."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import NodereadyError
from .._components.node import Node
from .._formats import yaml_file
from .._plan.plan import Plan, known

CONFIG_PATH = "/var/lib/kubelet/config.yaml"
# kubeadm fills this in where the ConfigMap has nothing.
_DEFAULTS = {"cgroupDriver": "systemd"}


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def _settings(node: Node) -> Mapping[str, Any]:
    return known(lambda: yaml_file.parse(node.files.read_text(CONFIG_PATH) or "", CONFIG_PATH).data) or {}


def repaired_keys(plan: Plan) -> dict[str, str]:
    """The keys of that file on which the repair rests, each with a digest of its value."""
    if not plan.changed_paths or not plan.before.provisioner.shares_kubelet_config:
        return {}
    old, new = _settings(plan.before), _settings(plan.after)
    keys = {key for key in (*old, *new) if old and old.get(key) != new.get(key)}
    # A runtime that was brought to the kubelet's driver is at odds with it again if the file's changes.
    if plan.changes_driver and known(lambda: plan.after.kubelet_driver.origin.path) == CONFIG_PATH:
        keys.add("cgroupDriver")
    return {key: _digest(new.get(key)) for key in sorted(keys)}


def config_map_names(node: Node) -> list[str]:
    """Until 1.24 the name carried the release (KEP 2915)."""
    version = node.kubelet.version
    return ["kubelet-config", *([f"kubelet-config-1.{version.minor}"] if version and version < (1, 24) else [])]


def warning(reply: Mapping[str, Any], keys: Mapping[str, str]) -> str | None:
    """`reply` is the cluster's, with the ConfigMap's text."""
    if "config_map" not in reply:
        return None
    name, problem = reply["config_map"], reply.get("config_problem")
    try:
        theirs = {} if problem else {**_DEFAULTS, **yaml_file.parse(reply["config"], name).data}
    except NodereadyError as error:
        problem = str(error)
    if problem:
        return f"Whether the ConfigMap {name} would undo this repair is unknown: {problem}"
    differing = [key for key, digest in keys.items() if _digest(theirs.get(key)) != digest]
    if not differing:
        return None
    return (
        f"The ConfigMap {name} has another {', '.join(differing)}, so the next `kubeadm upgrade` will undo this repair "
        f"in {CONFIG_PATH}. Change it too: kubectl --namespace kube-system edit configmap {name}"
    )

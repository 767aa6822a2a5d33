"""The kubelet's records of its CPU and memory policy (pkg/kubelet/cm/cpumanager/state and memorymanager/state)."""

from __future__ import annotations

import json
from typing import NamedTuple

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin, Setting
from .model import Kubelet

# By file: the setting that it records, and that setting's default.
_POLICIES = {"cpu_manager_state": ("cpuManagerPolicy", "none"), "memory_manager_state": ("memoryManagerPolicy", "None")}
PREFETCH = Paths(read=[f"/var/lib/kubelet/{name}" for name in _POLICIES])


class Stale(NamedTuple):
    path: str
    key: str
    policy: Setting
    recorded: str | None  # None when the file is damaged


def stale_checkpoints(kubelet: Kubelet) -> list[Stale]:
    """Those with which this kubelet does not start."""
    found = []
    for name, (key, default) in _POLICIES.items():
        path = f"{kubelet.root_dir}/{name}"
        if (text := kubelet.files.read_text(path)) is None:
            continue
        given, recorded = kubelet.setting(key), _policy_in(text)
        policy = given if given and given.value else Setting(default, Origin(note="the kubelet's default"))
        if recorded != policy.value and str(policy.value).lower() in ("none", "static"):
            found.append(Stale(path, key, policy, recorded))
    return found


def _policy_in(text: str) -> str | None:
    try:
        return str(json.loads(text)["policyName"])[:40]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None

"""Whether a node's files come from an Ignition config, so that a repair belongs in that config."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.machine import Machine

_RESULT = "/etc/.ignition-result.json"  # since Ignition 2.13
PREFETCH = Paths(stat=[_RESULT])


def butane_variant(machine: Machine) -> str | None:
    release = machine.os_release
    if release.get("ID") == "flatcar":
        return "flatcar"
    return "fcos" if release.get("VARIANT_ID") == "coreos" or machine.files.exists(_RESULT) else None

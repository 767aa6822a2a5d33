"""CRI-O's settings, each written in the file that wins."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import Refusal
from .._components.base.leaves import Name
from .._components.crio import edits as crio_edits
from .._components.crio.config import setting_name
from .._components.crio.keys import TABLES, wrong_type
from .._components.crio.runtime import Crio
from .._components.node import Node
from .._components.tables.table import CRIO
from .._formats.document import dotted
from .._plan.plan import Plan
from .wishes import plan_for, unknown_key, wishes_of


def _require_key(crio: Crio, name: Name, value: Any) -> None:
    """CRI-O ignores a key in the wrong table, and does not start with a value of the wrong type."""
    if fault := wrong_type(name[1:], value):
        raise Refusal(f"settings: {dotted(fault[0])} must be {fault[1]}")
    table, key = (name[1], name[2]) if name[2:] else ("", name[1])
    if table not in TABLES:
        raise unknown_key(name[1:2], TABLES, "CRI-O")
    if key in TABLES[table]:
        version, listed = crio.require_version(), ".".join(filter(None, ("crio", table, key)))
        if listed not in CRIO.at("keys", version) and name not in crio.leaves:
            raise Refusal(f"settings: CRI-O {version} ignores {key}, which is a setting of other releases")
        return
    for home in (each for each in TABLES if key in TABLES[each]):
        raise Refusal(f"settings: {key} belongs " + (f"under {home}" if home else "at the top"))
    if name not in crio.leaves and crio.require_version()[:2] <= crio.known_releases[1]:
        raise unknown_key(name[1:3], TABLES[table], "CRI-O")


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    crio, files, wishes = Crio(node), node.files.copy(), wishes_of(arguments["settings"])
    named = [
        (setting_name(keys if keys[0] == "crio" and keys[1:] else ("crio", *keys)), value) for keys, value in wishes
    ]
    for name, value in named:
        if value is None:
            crio_edits.remove_setting(crio.on(files), name)
        else:
            _require_key(crio, name, value)
            crio_edits.set_setting(crio.on(files), name, value)
    return plan_for(crio, node, files)

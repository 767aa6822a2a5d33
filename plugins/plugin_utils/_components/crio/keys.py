"""The keys of crio.conf in any release."""

from __future__ import annotations

from typing import Any

from ..tables.shapes import members
from ..tables.table import CRIO

_KIND_NAMES = {
    bool: "true or false",
    int: "a whole number",
    str: "a string",
    list: "a list of strings",
    dict: "a mapping",
}

_KINDS = {
    "string": str,
    "bool": bool,
    "int": int,
    "int64": int,
    "uint64": int,
    "list": list,
    "map": dict,
    "struct": dict,
}
_TYPES = {name.removeprefix("crio."): kind.lstrip("*") for name, kind in CRIO.ever("keys").items() if name != "crio"}
_TYPES["metrics.metrics_collectors"] = "list"  # Its type is declared in a package that `make tables` does not read.
_TABLE_NAMES = [name for name in members(_TYPES, "") if _TYPES[name] == "struct"]
# The keys of each table under [crio], and under "" its own.
TABLES = {
    table: [key for key in members(_TYPES, table) if table or key not in _TABLE_NAMES] for table in ("", *_TABLE_NAMES)
}


def wrong_type(name: tuple[str, ...], value: Any) -> tuple[tuple[str, ...], str] | None:
    """For a value under [crio] that CRI-O cannot decode: the key at fault, and what it takes."""
    above = ""
    for depth, key in enumerate(name, 1):
        above = f"{above}.{'*' if _TYPES.get(above) == 'map' else key}".removeprefix(".")
        kind = _KINDS.get(_TYPES.get(above, ""))
        given: Any = {} if name[depth:] else value
        if kind is None:
            return None
        if type(given) is not kind or (kind is list and not all(isinstance(item, str) for item in value)):
            return name[:depth], _KIND_NAMES[kind]
    return None


def keys_under(name: tuple[str, ...]) -> list[str]:
    """The keys that a name under [crio] stands for: itself, or those of its table."""
    homes = ((key, (table, key) if table else (key,)) for table, keys in TABLES.items() for key in keys)
    return [key for key, home in homes if home[: len(name)] == name]

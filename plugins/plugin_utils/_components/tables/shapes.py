"""Comparing a file's values with the types of a table's keys."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..._formats.go_values import DURATION, quantity

Keys = tuple[str | int, ...]
_RANGES = {
    **{f"int{bits}": range(-(2 ** (int(bits or 64) - 1)), 2 ** (int(bits or 64) - 1)) for bits in ("", 16, 32, 64)},
    **{f"uint{bits}": range(2 ** int(bits or 64)) for bits in ("", 16, 32, 64)},
}
_PLAIN: dict[str, tuple[tuple[type, ...], str]] = {
    "string": ((str,), "text"),
    "bool": ((bool,), "true or false"),
    "float64": ((int, float), "a number"),
    "list": ((list,), "a list"),
    "map": ((dict,), "a mapping"),
    "struct": ((dict,), "a mapping"),
}


class Misfit(NamedTuple):
    keys: Keys
    name: str  # in the table, where `*` stands for any member
    wanted: str | None  # None for a key that the table does not have


def wanted_instead(kind: str, value: Any) -> str | None:
    """What a key of this type takes, when the program cannot decode this value."""
    kind = kind.lstrip("*")
    if kind in _RANGES:
        if type(value) not in (int, float):
            return "a number"
        if isinstance(value, float) and not value.is_integer():
            return "a whole number"
        limits = _RANGES[kind]
        return None if int(value) in limits else f"from {limits[0]} to {limits[-1]}"
    if kind.startswith("duration"):
        fits = DURATION.fullmatch(value) if isinstance(value, str) else type(value) is int and kind != "duration"
        return None if fits else "a duration such as 90s or 1h30m"
    if kind == "quantity":
        return None if quantity(str(value).strip()) is not None else "a quantity such as 500Mi"
    if kind not in _PLAIN or type(value) in _PLAIN[kind][0]:
        return None
    return "text, so it needs quotes" if kind == "string" and isinstance(value, int | float) else _PLAIN[kind][1]


def misfits(types: Mapping[str, str], data: Any, keys: Keys = (), above: str = "") -> Iterator[Misfit]:
    """Null fits every type but a duration that is no pointer: its decoder takes null for an empty text."""
    is_struct = not above or types[above] == "struct"
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        name = f"{above}.{key if is_struct else '*'}".removeprefix(".")
        if name not in types or (is_struct and "." in str(key)):
            yield Misfit((*keys, key), name, None)
        elif (value is not None or types[name] == "duration") and (wanted := wanted_instead(types[name], value)):
            yield Misfit((*keys, key), name, wanted)
        elif value and types[name] in ("struct", "map", "list"):
            yield from misfits(types, value, (*keys, key), name)


def members(types: Mapping[str, str], above: str) -> list[str]:
    """The keys of one struct; of the top one when `above` is empty."""
    return [last for parent, _, last in (name.rpartition(".") for name in types) if parent == above]

"""Between a kubelet flag's text and the value of its configuration key."""

from __future__ import annotations

import ipaddress
import re
from typing import Any

from ....module_utils._core.errors import Refusal
from ..._formats.go_values import FALSE, TRUE, integer
from ..base.flags import as_text
from ..tables.shapes import wanted_instead
from .flag_table import FLAG_TYPES
from .keys import KEY_TYPES

_THRESHOLDS = (("evictionHard",), ("evictionSoft",))


def kind_unless_valid(flag: str, text: str) -> str | None:
    """What a flag's value must be, when its text is not that."""
    kind = "int32" if flag == "v" else FLAG_TYPES[flag]
    if kind == "ip" and text:
        try:
            ipaddress.ip_address(text)
        except ValueError:
            return "an IP address"
    # A label without `=` gets an empty value.
    if kind.startswith("mapString") and not flag.startswith("eviction-") and flag != "node-labels":
        return None if all("=" in item for item in text.split(",") if item) else "a list such as NAME=VALUE,NAME=VALUE"
    if "int" in kind and (number := integer(text)) is not None:
        return wanted_instead(kind, number)
    if kind == "bool" and flag != "version":
        return wanted_instead(kind, _boolean(text))
    return wanted_instead(kind, text) if kind == "duration" or "int" in kind else None


def _boolean(text: str) -> Any:
    return text in TRUE if text in TRUE + FALSE else text


def read_flag_value(keys: tuple[str, ...], texts: list[str]) -> Any:
    """`texts` are the values of each use of the flag: lists and mappings add up, and otherwise the last wins."""
    kind = KEY_TYPES[".".join(keys)]
    items = [item.strip() for text in texts for item in text.split(",") if item.strip()]
    if kind == "list":
        return items
    if kind == "map":
        pairs = (item.partition("<" if keys in _THRESHOLDS else "=") for item in items)
        convert = _boolean if keys == ("featureGates",) else str
        return {name.strip(): convert(value.strip()) for name, _, value in pairs}
    if "int" in kind and re.fullmatch(r"-?[0-9]{1,18}", texts[-1]):
        return int(texts[-1])
    return _boolean(texts[-1]) if kind == "bool" else texts[-1]


def write_flag_value(keys: tuple[str, ...], value: Any) -> str:
    if isinstance(value, dict):
        mark = "<" if keys in _THRESHOLDS else "="
        return ",".join(f"{name}{mark}{_scalar(keys, each)}" for name, each in value.items())
    return ",".join(_scalar(keys, item) for item in value) if isinstance(value, list) else _scalar(keys, value)


def _scalar(keys: tuple[str, ...], value: Any) -> str:
    if isinstance(value, (dict, list)):
        raise Refusal(f"a flag decides {'.'.join(keys)}, and this value has no form as a flag; remove the flag first")
    return as_text(value)

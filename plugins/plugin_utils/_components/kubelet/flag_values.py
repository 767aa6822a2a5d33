"""Between a kubelet flag's text and the value of its configuration key."""

from __future__ import annotations

import re
from typing import Any

from ....module_utils._core.errors import Refusal
from ..base.flags import as_text
from .flag_table import FLAG_OF_KEYS
from .keys import KEYS, KIND_NAMES, MEMBERS

_TRUE, _FALSE = ("1", "t", "T", "true", "TRUE", "True"), ("0", "f", "F", "false", "FALSE", "False")
_THRESHOLDS = (("evictionHard",), ("evictionSoft",))
_KIND_OF_FLAG = {flag: KEYS[keys[0]].kind for keys, flag in FLAG_OF_KEYS.items() if len(keys) == 1}
# Go's strconv.ParseInt, which chooses the base by the prefix.
_INTEGER = re.compile(r"[-+]?([0-9][0-9_]*|0[xX][0-9a-fA-F_]+|0[oObB][0-7_]+)")


def kind_unless_valid(flag: str, text: str) -> str | None:
    """What a numeric or boolean flag must be, when its text is not that."""
    kind = _KIND_OF_FLAG.get(flag)
    wrong = (kind == "number" and not _INTEGER.fullmatch(text)) or (kind == "bool" and text not in _TRUE + _FALSE)
    return KIND_NAMES[kind] if kind and wrong else None


def _boolean(text: str) -> Any:
    return text in _TRUE if text in _TRUE + _FALSE else text


def read_flag_value(keys: tuple[str, ...], texts: list[str]) -> Any:
    """`texts` are the values of each use of the flag: lists and mappings add up, and otherwise the last wins."""
    kind = KEYS[keys[0]].kind if len(keys) == 1 else MEMBERS[keys[:-1]][keys[-1]]
    items = [item.strip() for text in texts for item in text.split(",") if item.strip()]
    if kind == "list":
        return items
    if kind == "map":
        pairs = (item.partition("<" if keys in _THRESHOLDS else "=") for item in items)
        convert = _boolean if keys == ("featureGates",) else str
        return {name.strip(): convert(value.strip()) for name, _, value in pairs}
    if kind == "number" and re.fullmatch(r"-?[0-9]{1,18}", texts[-1]):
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

"""The taints and labels that the kubelet registers its node with. Names follow apimachinery's pkg/util/validation."""

from __future__ import annotations

import re
from typing import Any

from .values import Refuses, Rule, Values

_NAME = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_DOMAIN = r"(?=[^/]{1,253}/)[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*/"
_KEY, _VALUE = re.compile(f"(?:{_DOMAIN})?{_NAME}"), re.compile(f"(?:{_NAME})?")
_EFFECTS = ("", "NoSchedule", "PreferNoSchedule", "NoExecute")
_FORM = "up to 63 letters, digits, dots, dashes and underscores, with a letter or digit at each end"


def _is_bad_taint(taint: Any) -> bool:
    if isinstance(taint, str):  # The flag's form is KEY=VALUE:EFFECT.
        pair, colon, effect = taint.partition(":")
        key, _, value = pair.partition("=") if colon else (pair, "", "")
        taint = {"key": key, "value": value, "effect": effect or colon}
    key, value, effect = ((taint or {}).get(name) or "" for name in ("key", "value", "effect"))
    return not (_KEY.fullmatch(key) and _VALUE.fullmatch(value) and effect in _EFFECTS) or bool(taint.get("timeAdded"))


def _labels(values: Values) -> list[tuple[str, str, str]]:
    items = (item for flag in values.kubelet.flags.every("node-labels") for item in (flag.value or "").split(","))
    return [item.partition("=") for item in items if item]


RULES: tuple[Rule, ...] = (
    Refuses(
        "registerWithTaints",
        f"has a taint whose effect is none of {', '.join(_EFFECTS[1:])}, or whose key or value is not {_FORM}",
        lambda _, taints: any(map(_is_bad_taint, taints)),
    ),
    Refuses(
        "registerWithTaints",
        "has a taint with no effect; write KEY=VALUE:EFFECT",
        lambda _, taints: any(isinstance(taint, str) and ":" not in taint for taint in taints),
        since=(1, 24),
    ),
    Refuses(
        "--node-labels",
        f"has a label whose name or value is not {_FORM}",
        lambda v, _: not all(_KEY.fullmatch(k.strip()) and _VALUE.fullmatch(text.strip()) for k, _, text in _labels(v)),
        since=(1, 25),
    ),
)

"""Our messages name modules and their options. The user of a role gets the playbook or the variable to type instead.

So write an option in a message as a task would have it, between backticks: `only: [dns]`, `follow_dhcp: true`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .._edits.kinds import KINDS

_OUR_ROLES = "nodeready.k8s."
# Never `message` or `quote`, which hold a node's own text.
_ADVICE = ("remedy", "reason", "msg", "problem")
_OPTION = re.compile(r"`(only|skip|versions|nameservers|follow_dhcp|root|reset): (\[[^`]*\]|\{[^`]*\}|[\w/]+)`")
_SETTING_MODULE = re.compile(rf"\b(with|use) (`(?:{'|'.join(KINDS)})`)")
_DRAIN = "drain the node, then set `allow_disruption: drain`"
_DRAIN_BY_PLAYBOOK = "the `remediate` playbook drains the node first if you add `-e nodeready_allow_disruption=drain`"


def for_role(result: Any, role: str) -> Any:
    """`role` is the full name of the role that holds the task. In any other than ours, the user wrote the task."""
    if not role.startswith(_OUR_ROLES):
        return result
    return _reworded(result, is_build=role.startswith(f"{_OUR_ROLES}image_"))


def _reworded(value: Any, *, is_build: bool) -> Any:
    if isinstance(value, list):
        return [_reworded(each, is_build=is_build) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _advice(_with_its_id(each, value) if is_build and key == "remedy" else each, is_build=is_build)
        if key in _ADVICE and isinstance(each, str)
        else _reworded(each, is_build=is_build)
        for key, each in value.items()
    }


def _with_its_id(remedy: str, finding: Mapping[str, Any]) -> str:
    """A build repairs only the findings that it is told to."""
    if finding.get("repairable") and "`node_repair`" in remedy and "`only: " not in remedy:
        return f"{remedy} To repair it in the build, add `only: [{finding['id']}]`."
    return remedy


def _advice(text: str, *, is_build: bool) -> str:
    if "`" not in text:
        return text
    only = "nodeready_prepare_repairs" if is_build else "nodeready_only"
    renamed = {"only": only, "reset": "nodeready_kubeadm_reset"}

    def as_variable(option: re.Match[str]) -> str:
        value = option[2].strip("[]{}").replace(": ", "=").replace(", ", ",")
        variable = renamed.get(option[1], f"nodeready_{option[1]}")
        return f"`-e {variable}={value}`"

    text = _OPTION.sub(as_variable, text).replace(_DRAIN, _DRAIN_BY_PLAYBOOK)
    text = _SETTING_MODULE.sub(r"\1 a \2 item in `nodeready_settings`", text)
    text = text.replace("in `only`", f"in `{only}`").replace("in `skip`", "in `nodeready_skip`")
    repairer = "the `image_prepare` role" if is_build else "the `remediate` playbook"
    for module, playbook in (("`node_repair`", repairer), ("`node_audit`", "the `audit` playbook")):
        text = text.replace(f". {module}", f". T{playbook[1:]}").replace(module, playbook)
    return text

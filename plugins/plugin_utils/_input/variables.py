"""Variables that were meant for our roles, and that Ansible would ignore."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from ...module_utils._core.errors import NodereadyError
from .spelling import nearest, shown

_COLLECTION = Path(__file__).parents[3]
_PREFIX = "nodeready_"
_NAME = re.compile(r"\bnodeready_[a-z0-9_]+")
_PUBLISHED_REPORT = "nodeready_slice_"
# What is typed after -e is meant for this run. Elsewhere a name may be the user's own, so it must come closer.
_TYPED, _STORED = 0.65, 0.8


def _names_in(*patterns: str) -> set[str]:
    paths = (path for pattern in patterns for path in _COLLECTION.glob(pattern))
    return {name for path in paths for name in _NAME.findall(path.read_text(encoding="utf-8"))}


@cache
def _ours() -> set[str]:
    """Every name that a role or a playbook takes or sets."""
    return _names_in("roles/*/*/*.yml", "playbooks/*.yml")


@cache
def inputs() -> set[str]:
    """What the roles' argument specs list, and what the playbooks read with a default."""
    specs = (yaml.safe_load(path.read_bytes()) for path in _COLLECTION.glob("roles/*/meta/argument_specs.yml"))
    listed = {name for spec in specs for entry in spec["argument_specs"].values() for name in entry.get("options", ())}
    playbooks = " ".join(path.read_text(encoding="utf-8") for path in _COLLECTION.glob("playbooks/*.yml"))
    return listed | set(re.findall(rf"({_NAME.pattern})(?= \| default)", playbooks))


@cache
def _meant(name: str, cutoff: float) -> str | None:
    if name in _ours() or name.startswith(_PUBLISHED_REPORT):
        return None
    # The prefix can be misspelt too, or written as two words. It is no part of the likeness of the rest.
    for gap in re.finditer(r"[-_.]", name[: len(_PREFIX) + 3]):
        if nearest(name[: gap.start()], [_PREFIX], 0.85):
            rest = nearest(name[gap.end() :], (each.removeprefix(_PREFIX) for each in sorted(inputs())), cutoff)
            return f"{_PREFIX}{rest}" if rest else None
    return None


def require_no_near_miss(variables: Mapping[str, Any], typed: Iterable[str] = ()) -> None:
    """`variables` are not templated. `typed` are the names of those that came from -e."""
    for name in map(str, variables):
        meant = _meant(name, _TYPED if name in typed else _STORED)
        if meant and not _is_the_users_own(name, variables):
            raise NodereadyError(
                f"{shown(name)} is not a variable of nodeready.k8s, and would be ignored; did you mean {meant}? "
                "If it is your own, give it a name that is less like ours."
            )


def _is_the_users_own(name: str, variables: Mapping[str, Any]) -> bool:
    """A task's result, or a variable that another one uses."""
    if isinstance(variables[name], Mapping) and "changed" in variables[name]:
        return True
    used = re.compile(rf"\{{[{{%].*\b{re.escape(name)}\b", re.DOTALL)
    return any(isinstance(value, str) and used.search(value) for value in variables.values())


def unknown(names: Iterable[str]) -> list[str]:
    return [
        name
        for name in names
        if name.startswith(_PREFIX) and not name.startswith(_PUBLISHED_REPORT) and name not in _ours()
    ]


def require_effect(typed: Mapping[str, Any], unused: Mapping[str, str]) -> None:
    """`typed` came from -e. `unused` says for each variable why this role cannot follow it."""
    if "nodeready_plan" in typed and not str(typed["nodeready_plan"] or "").strip():
        raise NodereadyError(
            "nodeready_plan is empty; is a variable unset? Name the saved plan, or leave it out to plan anew."
        )
    for name, reason in unused.items():
        if name in typed and typed[name] not in ("/", []):
            raise NodereadyError(f"{name} would be ignored: {reason}. Leave it out.")

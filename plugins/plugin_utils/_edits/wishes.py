"""What the editors of nested settings share."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._core.origin import Setting
from ...module_utils._fs.snapshot import Snapshot
from .._components.base.daemon import Daemon
from .._components.base.leaves import Name
from .._components.base.settings import leaves
from .._components.node import Node
from .._formats.document import MISSING, dotted, same
from .._input.spelling import nearest, shown
from .._plan.plan import Plan, known

Wishes = list[tuple[Name, Any]]


def wishes_of(settings: Mapping[str, Any]) -> Wishes:
    """Removals first, and keys as text, since YAML makes a number of a key such as 5000."""
    found = [(tuple(map(str, keys)), value) for keys, value in leaves(settings) if value != {}]
    return sorted(found, key=lambda wish: wish[1] is not None)


def require_only(before: Mapping[str, Setting], after: Mapping[str, Setting], asked: Collection[Name]) -> None:
    """Raises Refusal when an effective setting changed that is neither one of `asked` nor above or below one."""
    names = [".".join(keys) + "." for keys in asked]
    for name in before.keys() | after.keys():
        old, new = (side[name].value if name in side else MISSING for side in (before, after))
        if not same(old, new) and not any(f"{name}.".startswith(each) or each.startswith(f"{name}.") for each in names):
            raise Refusal(f"this would also change {name}")


def unknown_key(keys: Name, names: Collection[str], program: str) -> Refusal:
    spellings = {name.lower(): name for name in names}
    meant = difflib.get_close_matches(keys[-1].lower(), spellings, n=1)
    hint = f"; did you mean {spellings[meant[0]]}?" if meant and keys[-1] not in names else ""
    return Refusal(f"settings: {dotted(keys)} is not a setting of {program}{hint}")


def misspelt_removals(node: Node, settings: Mapping[str, Any]) -> Iterator[str]:
    """A note for each null that removes nothing, while a key much like it is set.

    It cannot be refused: a task that removes a misspelt key from beside the right one looks the same on its second run.
    """
    removed = [keys for keys, value in wishes_of(settings) if value is None]
    daemons = (known(lambda: node.daemons) or ()) if removed else ()
    names = (name for daemon in daemons for name in known(partial(getattr, daemon, "settings", {})) or ())
    present = {key.strip('"') for name in names for key in name.split(".")}
    for keys in removed:
        if keys[-1] not in present and (meant := nearest(keys[-1], sorted(present), 0.9)):
            yield f"{shown(dotted(keys))} is not set, so null removed nothing; did you mean {shown(meant)}?"


def plan_for(daemon: Daemon, node: Node, files: Snapshot) -> Plan:
    """A plan sees by itself what the kubelet and its runtime need; any other daemon's restart is stated here."""
    unseen = files.differences() != node.files.differences() and all(
        each.unit.name != daemon.unit.name for each in node.daemons
    )
    return Plan(node, node.on(files), extra_restarts=(daemon.unit.name,) if unseen else ())

"""`nodeready_settings`: a list of edits that are made together or not at all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._core.errors import NodereadyError, Refusal, Undecidable, Unreadable
from .._components.node import Node
from .._plan.plan import Plan
from .kinds import KINDS


@dataclass(frozen=True)
class Item:
    number: int  # from 1
    module: str
    # These may hold secrets, so an item is never stored or returned.
    arguments: Mapping[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return f"item {self.number} ({self.module}) of nodeready_settings"

    def plan(self, node: Node) -> Plan:
        try:
            return KINDS[self.module](node, self.arguments)
        except (Undecidable, Unreadable) as error:
            raise Undecidable(f"{self} cannot be checked: {error}") from None
        except NodereadyError as error:
            raise Refusal(f"{self} is refused: {error}") from None

    def holds(self, node: Node) -> bool:
        return not changed_by(self.plan(node))


def declared_in(arguments: Mapping[str, Any]) -> Sequence[Item]:
    """The items that the action plugin made of the option `settings`."""
    items: Sequence[Item] = arguments.get("declared") or ()
    return items


def changed_by(step: Plan) -> list[str]:
    """The paths that one step changes, when it starts from files that earlier steps have edited."""
    return sorted({path for path, _ in step.before.files.differences() ^ step.files.differences()})


def with_items(plan: Plan, items: Sequence[Item]) -> Plan:
    """The result is judged as a whole, so two items may make a change that neither could make alone."""
    for item in items:
        plan = plan.then(item.plan)
    if len(items) > 1 and plan.changed_paths:
        require_held(plan.after, items, "a later item")
    return plan


def require_held(node: Node, items: Sequence[Item], rival: str) -> None:
    """Otherwise the audit would report the item for ever."""
    for item in items:
        if not item.holds(node):
            raise Refusal(f"{item} would be undone by {rival}")

"""The modules that make one kind of edit, such as kubelet_config and systemd_dropin."""

from __future__ import annotations

from typing import Any

from .._components.node import Node
from .._edits.kinds import KINDS
from .._edits.wishes import misspelt_removals
from .._plan.plan import Plan, judge
from .._session.session import Session


def edit(session: Session) -> dict[str, Any]:
    def decide(node: Node) -> tuple[Plan, dict[str, Any]]:
        plan = judge(KINDS[session.module](node, session.arguments), session.arguments.get("allow_disruption", "none"))
        return plan.with_notes(misspelt_removals(node, session.arguments.get("settings") or {})), dict(plan.returns)

    return session.change(decide)

"""A host that was never judged must not become the good baseline."""

from __future__ import annotations

from collections.abc import Collection

from ...module_utils._core.errors import NodereadyError
from .._checks.runner import run_checks
from .._components.node import Node
from .._plan.waivers import Waivers


def require_none_of(ids: Collection[str], node: Node, waivers: Waivers) -> None:
    for finding in run_checks(node, running=False).findings:
        if finding.id in ids and not waivers.holding(finding):
            raise NodereadyError(f"This is no baseline ({finding.id}). {finding.message} {finding.remedy}")

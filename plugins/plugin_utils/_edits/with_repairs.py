"""Declared settings and the repairs of findings, as one plan and so one transaction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...module_utils._core.errors import NodereadyError, Refusal
from ...module_utils._core.findings import Finding
from .._checks.runner import Verdict
from .._checks.settings import DIFFERS
from .._components.node import Node
from .._plan.plan import Plan, judge, known
from .._plan.repair import Repair, Selection, names, plan_repair
from .compare import Comparison
from .declared import Item, require_held, with_items


def plan_changes(node: Node, compared: Sequence[Comparison], selection: Selection, verdict: Verdict) -> Repair:
    """Raises Refusal when the list cannot be made whole. A repair that cannot be made is only left out."""
    if not compared:
        if any(each.partition("@")[0] in (DIFFERS.id, "settings") for each in selection.only):
            raise Refusal(
                "the declared settings are asked for, but this host has no nodeready_settings; "
                "give the list too, as with -e @site.yml"
            )
        return plan_repair(node, selection, verdict)
    reasons = {each.item.number: _why_not(each, selection, node) for each in compared}
    items = [each.item for each in compared if not reasons[each.item.number]]
    start, first = _declared_plan(node, items, selection, verdict)
    held = [each.item for each in compared if known(partial(each.item.holds, start.after))]

    def keeping_the_settings(plan: Plan) -> None:
        require_held(plan.after, held, "this repair")
        selection.judge(plan)

    rest = plan_repair(node, replace(selection, judge=keeping_the_settings), verdict, start)
    made: list[Finding] = []
    left: list[tuple[Finding, str]] = []
    for each in compared:
        for finding in each.findings:
            stays = finding.id == DIFFERS.id and not finding.fix
            reason = reasons[each.item.number] or ("it has no automatic repair" if stays else "")
            if reason:
                left.append((finding, reason))
            else:
                made.append(finding)
    return replace(rest, repaired=(*first, *made, *rest.repaired), remaining=(*left, *rest.remaining))


def try_changes(node: Node, compared: Sequence[Comparison], selection: Selection, verdict: Verdict) -> Repair:
    """For the audit, which reports a list that is refused."""
    try:
        return plan_changes(node, compared, selection, verdict)
    except NodereadyError as error:
        if not compared:
            raise
        repair = plan_repair(node, selection, verdict)
        refused = ((finding, str(error)) for each in compared for finding in each.findings if finding.fix)
        return replace(repair, refused=(*refused, *repair.refused))


def _why_not(compared: Comparison, selection: Selection, node: Node) -> str:
    stand_in = DIFFERS.found("")
    if names(selection.skip, stand_in):
        return "it is in `skip`"
    if selection.only and not any(names(selection.only, each) for each in (stand_in, *compared.findings)):
        return "it is not in `only`"
    if any(map(selection.is_waived, compared.findings)):
        return "it is waived"
    return next(filter(None, (selection.waivers.doubt(each, node.files) for each in compared.findings)), "")


def _declared_plan(
    node: Node, items: Sequence[Item], selection: Selection, verdict: Verdict
) -> tuple[Plan, tuple[Finding, ...]]:
    """The settings come first, since they may cure a finding in the user's own way.

    Only when they are refused, as for a broken file, do the repairs go first; those are given too.
    """
    repaired: tuple[Finding, ...] = ()
    try:
        plan = judge(with_items(Plan(node, node), items), selection.allow_disruption)
    except NodereadyError:
        repair = plan_repair(node, selection, verdict)
        if not repair.repaired:
            raise
        plan, repaired = judge(with_items(repair.plan, items), selection.allow_disruption), repair.repaired
    if plan.changed_paths:
        try:
            selection.judge(plan)
        except Refusal as error:
            raise Refusal(f"nodeready_settings cannot be applied: {error}") from None
    return plan, repaired

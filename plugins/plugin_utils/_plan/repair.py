"""Planning repairs: one fix may uncover the next, so this repeats on the edited snapshot until nothing is left."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from ...module_utils._core.errors import NodereadyError, Refusal
from ...module_utils._core.findings import DISRUPTIONS, Finding
from .._checks.catalog import families, rules
from .._checks.runner import Verdict, run_checks
from .._components.node import Node
from .._input.spelling import did_you_mean, shown, words
from .._secrets.modes import protect_secrets
from .plan import Plan
from .upgrade import brought_by_upgrade, require_suits_installed
from .waivers import Waivers

MAX_FIXES = 100
MAX_CHAIN = 8
# On a live node that runs pods, these are repaired only when named in `only`.
_ON_REQUEST_UNDER_PODS = ("dns", "accounts", "host")


def in_file(rule: str, path: str | None) -> str:
    """The selector for the findings of one rule in one file. It is one word, whatever the path holds."""
    return f"{rule}@{quote(path or '', safe='/@', errors='surrogateescape')}"


def names_by_id(selectors: Collection[str], finding: Finding) -> bool:
    return finding.id in selectors or in_file(finding.id, finding.path) in selectors


def names(selectors: Collection[str], finding: Finding) -> bool:
    return finding.family in selectors or names_by_id(selectors, finding)


@dataclass(frozen=True)
class Selection:
    only: Collection[str] = ()
    skip: Collection[str] = ()
    allow_disruption: str = "none"
    waivers: Waivers = field(default_factory=lambda: Waivers(()))
    # Sees the plan after each fix, and raises Refusal to leave that fix out.
    judge: Callable[[Plan], None] = field(default=lambda plan: None)

    def is_waived(self, finding: Finding) -> bool:
        return self.waivers.holding(finding) is not None

    def why_not(self, finding: Finding, node: Node, *, uncovered: bool = False) -> str | None:
        """`uncovered` is for an error that another fix brought to light, which `only` cannot have foreseen."""
        named = names(self.only, finding)
        if finding.fix is None:
            return "it has no automatic repair"
        if names(self.skip, finding) or self.is_waived(finding):
            return "it is in `skip`" if names(self.skip, finding) else "it is waived"
        if self.only and not named and not uncovered:
            return "it is not in `only`"
        if finding.severity == "info" and not names_by_id(self.only, finding):
            return f"it is only advice; to repair it, add `only: [{finding.id}]`"
        if finding.on_request and not names_by_id(self.only, finding):
            return f"it is repaired only on request; add `only: [{finding.id}]`"
        if finding.family in _ON_REQUEST_UNDER_PODS and node.runs_pods and not named:
            return f"this node runs pods; to repair it anyway, add `only: [{finding.id}]`"
        return None


def selection_of(arguments: Mapping[str, Any]) -> Selection:
    chosen = {option: words(arguments.get(option)) for option in ("only", "skip")}
    for option, selectors in chosen.items():
        unknown = (each for each in selectors if each not in families() and each.partition("@")[0] not in rules())
        for selector in unknown:
            raise NodereadyError(
                f"{option}: {shown(selector)} is neither the id of a finding nor one of {', '.join(families())}"
                + did_you_mean(selector, [*families(), *rules()])
            )
    for selector in (each for each in chosen["skip"] if "@" in each):
        raise NodereadyError(f"skip: {shown(selector)} names a file; to leave one file alone, give a waiver its path")
    waivers = Waivers(arguments.get("waivers"))
    allowed = arguments.get("allow_disruption") or "none"
    return Selection(chosen["only"], chosen["skip"], allowed, waivers)


@dataclass(frozen=True)
class Repair:
    plan: Plan
    repaired: tuple[Finding, ...]
    remaining: tuple[tuple[Finding, str], ...]  # each with the reason
    refused: tuple[tuple[Finding, str], ...]  # those of them whose fix was tried


def plan_repair(node: Node, selection: Selection, verdict: Verdict | None = None, start: Plan | None = None) -> Repair:
    """`verdict` is that of `node`, if the caller has it. The fixes are added to `start`."""
    plan = start or Plan(node, node)
    current = plan.verdict if plan.changed_paths else verdict or run_checks(node, running=False)
    repaired: list[Finding] = []
    refused: dict[tuple[str, str, str], str] = {}
    ahead = brought_by_upgrade(plan.after, current)
    doubts = {f: doubt for f in (*current.findings, *ahead) if (doubt := selection.waivers.doubt(f, node.files))}
    for _ in range(MAX_FIXES):
        waiting = (f for f in (*current.findings, *ahead) if f.key not in refused and not selection.why_not(f, node))
        finding = next(waiting, None)
        if finding is None:
            break
        try:
            fix = _fix_ahead_of_upgrade if finding in ahead else _fix_with_what_it_uncovers
            plan, fixed = fix(plan, current, finding, selection)
        except NodereadyError as error:
            refused[finding.key] = str(error)
            continue
        # Fixing one may do away with others.
        left = {each.key for each in plan.verdict.findings}
        gone = (each for each in current.findings if each.key not in left and each.fix)
        repaired += [each for each in dict.fromkeys([*fixed, *gone]) if each not in repaired]
        current, ahead = plan.verdict, brought_by_upgrade(plan.after, plan.verdict)
    reasons = (
        (f, refused.get(f.key) or selection.why_not(f, node) or "too many repairs for one run")
        for f in (*current.findings, *ahead)
    )
    remaining = tuple(reasons)
    not_waived = [f"{finding.id} is not waived: {doubt}." for finding, doubt in doubts.items()]
    plan = plan.with_notes([*not_waived, *protect_secrets(plan.files)])
    return Repair(plan, tuple(repaired), remaining, tuple(r for r in remaining if r[0].key in refused))


def _fix_with_what_it_uncovers(
    plan: Plan, before: Verdict, finding: Finding, selection: Selection
) -> tuple[Plan, list[Finding]]:
    """All or nothing: raises Refusal when an error that the fix brings to light cannot be fixed too."""
    fixed: list[Finding] = []
    while len(fixed) < MAX_CHAIN:
        plan = _fix(plan, finding, selection)
        fixed.append(finding)
        uncovered = plan.new_errors(before)
        if not uncovered:
            plan.require_allowed(selection.allow_disruption)
            selection.judge(plan)
            return plan, fixed
        fixable = [each for each in uncovered if not selection.why_not(each, plan.before, uncovered=True)]
        if not fixable:
            raise Refusal(f"repairing it would leave {uncovered[0].id}: {uncovered[0].message.removesuffix('.')}")
        finding = fixable[0]
    raise Refusal("each repair uncovers another error")


def _fix_ahead_of_upgrade(
    plan: Plan, before: Verdict, finding: Finding, selection: Selection
) -> tuple[Plan, list[Finding]]:
    """For what only a previewed release finds."""
    result = _fix(plan, finding, selection)
    require_suits_installed(plan, before, result, finding)
    result.require_allowed(selection.allow_disruption)
    selection.judge(result)
    return result, [finding]


def _fix(plan: Plan, finding: Finding, selection: Selection) -> Plan:
    if doubt := selection.waivers.doubt(finding, plan.before.files):
        raise Refusal(doubt)
    files = plan.files.copy()
    if finding.fix:
        finding.fix(files)
    # Whether a change needs a drain or a restart of these daemons is seen from the edits themselves.
    stated = finding.disruption if finding.disruption == "reboot" or finding.restarts else "none"
    result = replace(
        plan,
        after=plan.before.on(files),
        extra_restarts=tuple(dict.fromkeys([*plan.extra_restarts, *finding.restarts])),
        least_disruption=max(plan.least_disruption, stated, key=DISRUPTIONS.index),
    )
    if any(each.key == finding.key for each in result.verdict.findings):
        raise Refusal("the edit that we would make does not cure it")
    return result

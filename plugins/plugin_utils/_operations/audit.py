"""node_audit and node_repair."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...module_utils._core.findings import Finding
from .._checks.links import link_of
from .._checks.own_verdict import in_doubt, with_answers
from .._checks.runner import Verdict, run_checks, running_verdict
from .._components.node import Node
from .._components.releases import upgraded, upgrades
from .._edits.compare import compare, with_comparisons
from .._edits.declared import Item, declared_in
from .._edits.with_repairs import plan_changes, try_changes
from .._plan.plan import Plan, known
from .._plan.repair import Repair, Selection, selection_of
from .._plan.waivers import Waivers
from .._readiness.chain import describe_readiness, readiness
from .._session.session import Session
from .._session.verdicts import Verdicts
from .._snippet.offer import snippet_for
from .explain import describe_boot_order, describe_reads
from .preview import after_user_data, user_data_of, with_versions
from .proposals import describe_proposal
from .summary import describe_node


def _without_waived(verdict: Verdict, waivers: Waivers) -> Verdict:
    return replace(verdict, findings=tuple(finding for finding in verdict.findings if not waivers.holding(finding)))


def describe_findings(verdict: Verdict, waivers: Waivers) -> dict[str, Any]:
    """The `findings`, `waived` and `unknown` of a result."""
    kept = _without_waived(verdict, waivers)
    findings, waived = [], []
    for finding in verdict.findings:
        cause = kept.cause_of(finding) if finding.caused_by else None
        row = finding.as_dict() | {"caused_by": cause.id if cause else None, "link": link_of(finding)}
        if waiver := waivers.holding(finding):
            waived.append(row | {"reason": waiver.reason, "expires": waiver.expires.isoformat()})
        else:
            lapsed = waivers.expired(finding)
            findings.append(
                row | ({"message": f"{finding.message} Its waiver ended on {lapsed.expires}."} if lapsed else {})
            )
    return {"findings": findings, "waived": waived, "unknown": [each.as_dict() for each in verdict.unknown]}


def audit_node(node: Node, arguments: Mapping[str, Any], verdicts: Verdicts) -> dict[str, Any]:
    waivers = Waivers(arguments.get("waivers"))
    user_data = user_data_of(arguments)
    checked, compared = with_versions(node), compare(node, declared_in(arguments))
    if user_data is None:
        checked = with_answers(checked, verdicts.ask(in_doubt(node, checked)))
    verdict = with_comparisons(checked, compared)
    start = run_checks(node, running=False) if upgrades(node) else checked

    # `repairable` is a promise, so it rests on a trial of the repair, as if the node were drained.
    asked = [finding.id for finding in verdict.findings if finding.severity != "info" and not finding.on_request]
    selection = Selection(asked or ["none"], (), "drain", waivers)

    def try_only(only: Collection[str]) -> Repair:
        return try_changes(node, compared, replace(selection, only=only), start)

    trial = try_only(selection.only)
    refused = {finding.key: reason for finding, reason in trial.refused}
    findings = tuple(_as_refused(each, refused[each.key]) if each.key in refused else each for each in verdict.findings)
    snippet = snippet_for(node, trial, selection)
    shown, verdict = upgraded(node), replace(verdict, findings=findings)
    if user_data is not None:
        shown, verdict = after_user_data(shown, verdict, user_data)
    described = describe_findings(verdict, waivers)
    proposal = describe_proposal(trial, described["findings"], try_only, arguments)
    return {
        "node": describe_node(shown),
        "readiness": describe_readiness(readiness(shown, _without_waived(verdict, waivers))),
        **described,
        "repair": proposal | ({"snippet": snippet} if snippet else {}),
        "boot_order": known(lambda: describe_boot_order(shown)),
        "reads": describe_reads(shown),
    }


def _as_refused(finding: Finding, reason: str) -> Finding:
    return replace(finding, fix=None, remedy=f"{finding.remedy} It cannot be repaired automatically here: {reason}.")


def audit(session: Session) -> dict[str, Any]:
    return session.examine(lambda node: audit_node(node, session.arguments, session.verdicts), evidence=True)


def repair_node(node: Node, selection: Selection, items: Sequence[Item] = ()) -> tuple[Plan, dict[str, Any]]:
    verdict = run_checks(node)
    repair = plan_changes(node, compare(node, items), selection, verdict)
    remaining, unknown = list(repair.remaining), verdict.unknown
    if repair.repaired:
        # Edits do not reach a running process, so what is wrong with one still is.
        running = running_verdict(node)
        listed = {finding.key for finding in (*repair.repaired, *(each for each, _ in remaining))}
        reason = "it is about what runs now; audit again after any restart"
        remaining += [(finding, reason) for finding in running.findings if finding.key not in listed]
        unknown = tuple(dict.fromkeys((*repair.plan.verdict.unknown, *running.unknown)))
    return repair.plan, {
        "repaired": [finding.as_dict() for finding in repair.repaired],
        "remaining": [finding.as_dict() | {"reason": reason} for finding, reason in remaining],
        "unknown": [each.as_dict() for each in unknown],
        "node": describe_node(repair.plan.after),
    }


def repair(session: Session) -> dict[str, Any]:
    selection = selection_of(session.arguments)
    return session.change(lambda node: repair_node(node, selection, declared_in(session.arguments)), evidence=True)

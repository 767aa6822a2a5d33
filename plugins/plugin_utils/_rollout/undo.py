"""From a node and a run's label to the job that undoes that run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._fs.change import Change
from ...module_utils._fs.files import to_text
from .._checks.runner import run_checks
from .._components.node import Node
from .._plan.plan import Plan
from .._plan.repair import selection_of
from .._secrets.diff import diff_of
from .catch_up import backlog_of
from .job import REFUSED, UNCHANGED, Host, Job, Run
from .needs import facts_of
from .planner import Planned, as_before_the_drain, dormant_error, host_with, needs_for, record_of


def plan_undo(node: Node, choices: Mapping[str, Any], run: str, *, restore_errors: bool) -> Planned:
    """A host that is refused still tells which runs it has."""
    try:
        planned = _plan(node, choices, run, restore_errors) if run else Planned(Host(UNCHANGED))
    except Refusal as error:
        planned = Planned(Host(REFUSED, str(error)))
    return replace(planned, host=replace(planned.host, runs=_runs(node)))


def _runs(node: Node) -> list[Run]:
    record, runs = record_of(node), dict[str, Run]()
    for change in (each for each in facts_of(node)["past_changes"] if each["run"]):
        run = runs.setdefault(change["run"], Run(label=change["run"], time="", files=[], undone=True))
        run["time"] = change["time"]
        run["undone"] &= not change["applied"]
        run["files"] = sorted({*run["files"], *change["paths"]})
    if record:
        runs.setdefault(record.run, Run(label=record.run, time="", files=[], undone=False))
    return list(runs.values())


def _plan(node: Node, choices: Mapping[str, Any], run: str, restore_errors: bool) -> Planned:
    record, applied = record_of(node), [each for each in facts_of(node)["past_changes"] if each["applied"]]
    # A rollback has no way back, so it would keep that run's change however the node fares.
    if record and not record.undoes_run and record.run != run and any(each["run"] == record.run for each in applied):
        raise Refusal(f"run {record.run} is unfinished here; finish or undo that one first")
    node, ours = as_before_the_drain(node, None), [each for each in applied if each["run"] == run]
    verdict, selection = run_checks(node), selection_of(choices)
    restarts = tuple(dict.fromkeys(unit for change in ours for unit in change["restarts"]))
    plan = Plan(node, _restored(node), extra_restarts=restarts)
    backlog = backlog_of(node, verdict)
    needs = needs_for(plan, choices, backlog, switches_driver=any(change["changes_driver"] for change in ours))
    job = Job(
        dict(choices),
        files={path: [] for change in ours for path in change["paths"]},
        disruption=needs.disruption,
        cycle=needs.cycle,
    )
    back = [*plan.new_errors(verdict), *plan.new_warnings(verdict)] if ours else []
    back = [finding for finding in back if not selection.is_waived(finding)]
    host = replace(host_with(node, job, verdict, plan), brings_back=[finding.as_dict() for finding in back])
    error = next((each for each in back if each.severity == "error"), None) or dormant_error(plan, selection)
    # A rollback that is half done can only be finished.
    begun = record is not None and record.undoes_run and host.touched
    if error and needs.cycle.kubelet in needs.cycle.watch and not restore_errors and not begun:
        problem = f"the rollback would restart it with the error {error.id}, and it may not come back"
        advice = "To restore the old files all the same, run the same command with -e nodeready_restore_errors=true"
        return Planned(replace(host, status=REFUSED, problem=problem, advice=advice), diff_of(plan.files))
    try:
        needs.require(node, choices)
    except Refusal as refusal:
        host = replace(host, status=REFUSED, problem=str(refusal))
    return Planned(host, diff_of(plan.files))


def _restored(node: Node) -> Node:
    undoing, files = facts_of(node)["undoing"], node.files.copy()
    if undoing["problem"]:
        raise Refusal(undoing["problem"])
    for change in map(Change.from_wire, undoing["changes"]):
        files.remove(change.path)
        if change.content is not None and change.content.link is not None:
            files.symlink(change.path, change.content.link)
        elif change.content is not None:
            files.write(change.path, to_text(change.content.data), change.mode)
    return node.on(files)

"""From a node and the user's choices to a host's job."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._core.findings import DISRUPTIONS, Finding
from ...module_utils._fs.change import fingerprint
from ...module_utils._fs.diff import diff_of
from ...module_utils._host.daemons import RUNTIMES
from ...module_utils._switch.record import BEGUN, SWITCHING, UNDOING, Record
from .._checks.runner import run_checks, running_verdict
from .._checks.unit.running import DRIVER_NOT_RESTARTED, NOT_RESTARTED, RUNNING_MISMATCH
from .._components.node import Node
from .._edits.compare import compare
from .._edits.declared import Item
from .._edits.with_repairs import plan_changes
from .._plan.plan import Plan, drivers_of, known, running_drivers
from .._plan.repair import Repair, Selection, names, selection_of
from .._sources.recording import Recording
from .config_map import config_map_names, repaired_keys
from .job import PLANNED, UNCHANGED, Host, Job
from .needs import Needs, merged, needs_of

# Families and ids whose errors a running daemon can outlast, and a starting one cannot.
_MET_AT_START = (
    *("cgroup", *RUNTIMES, "kubelet", "unit"),
    *("host.swap_on", "host.kernel_defaults", "host.certificate_expired"),
)
_CURED_BY_RESTART = (DRIVER_NOT_RESTARTED.id, RUNNING_MISMATCH.id, NOT_RESTARTED.id)


@dataclass(frozen=True)
class Planned:
    """Only `host` may be kept in a variable: the rest holds file text."""

    host: Host
    diff: list[dict[str, str]]
    notes: list[str]
    changes: list[dict[str, Any]]
    changes_driver: bool


def plan_host(
    node: Node, choices: Mapping[str, Any], earlier: Job | None = None, items: Sequence[Item] = ()
) -> Planned:
    """`earlier` is the job that this one must turn out to be, and `items` are those of `nodeready_settings`."""
    node = _as_before_the_drain(node, earlier)
    selection = replace(selection_of(choices), allow_disruption="drain")
    verdict, compared = run_checks(node), compare(node, items)

    def repair_with(choices: Mapping[str, Any], blocker: Finding | None = None) -> Repair:
        def judge(plan: Plan) -> None:
            needs = _needs(plan, choices, catch_up=False)
            if blocker and needs.cycle.restart:
                raise Refusal(f"its restart would also put {blocker.id} into effect; mend or waive that first")
            needs.require(node, choices)

        return plan_changes(node, compared, replace(selection, judge=judge), verdict)

    repair = repair_with(choices)
    blocker = _dormant_error(repair.plan, selection)
    if blocker and _needs(repair.plan, choices, catch_up=False).cycle.restart:
        repair = repair_with(choices, blocker)
    lagging = [f for f in verdict.findings if f.id == DRIVER_NOT_RESTARTED.id and _lags(repair.plan)]
    held_back = _why_no_catch_up(repair.plan, lagging[0], selection, choices, blocker) if lagging else None
    catch_up = bool(lagging) and not held_back
    plan, needs = repair.plan, _needs(repair.plan, choices, catch_up=catch_up)
    changes, base = plan.files.changes(), node.files.base
    job = Job(
        choices=dict(choices),
        repairs=list(dict.fromkeys(finding.id for finding in (*repair.repaired, *(lagging if catch_up else ())))),
        files={change.path: [change.expected, fingerprint(change.content)] for change in changes},
        inputs=base.inputs() if isinstance(base, Recording) else {},
        disruption=needs.disruption,
        cycle=needs.cycle,
        restart_anyway=catch_up,
        runs_pods=node.runs_pods,
        nvidia=node.facts["switch"]["nvidia"],
    )
    left = {f: reason for f, reason in repair.remaining if f.severity != "info" or f.id in selection.only}
    if repair.repaired and not needs.cycle.restart:
        left |= dict.fromkeys(running_verdict(node).findings, "it is about what runs now, and nothing is restarted")
    left |= dict.fromkeys(lagging, held_back or "")
    host = replace(
        _host(node, job),
        remaining=[
            finding.as_dict() | {"reason": reason}
            for finding, reason in left.items()
            if not (catch_up and finding.id in _CURED_BY_RESTART) and not selection.is_waived(finding)
        ],
        unknown=[each.as_dict() for each in verdict.unknown],
        kubelet_keys=repaired_keys(plan),
    )
    host = replace(host, config_maps=config_map_names(node) if host.kubelet_keys else [])
    # Where the cluster can be asked, the ConfigMap itself is compared.
    notes = [note for note in plan.notes if not (host.node and "ConfigMap" in note)]
    return Planned(host, diff_of(plan.files), notes, [change.to_wire() for change in changes], plan.changes_driver)


def plan_undo(node: Node, choices: Mapping[str, Any], run: str) -> Planned:
    undo, record = node.facts["switch"]["undo"], _record(node)
    # A rollback has no way back, so it would keep that run's change however the node fares.
    if record and not record.undoes_run and record.run in undo["runs"] and run not in ("", record.run):
        raise Refusal(f"run {record.run} is unfinished here; finish or undo that one first")
    node = _as_before_the_drain(node, None)
    needs = needs_of(
        node,
        undo["files"],
        undo["restart_required"],
        switches_driver=undo["changes_driver"] or bool(undo["restart_required"] and _lags(Plan(node, node))),
        use_cluster=choices["use_cluster"],
    )
    needs.require(node, choices)
    job = Job(dict(choices), files={path: [] for path in undo["files"]}, disruption=needs.disruption, cycle=needs.cycle)
    return Planned(replace(_host(node, job), runs=undo["runs"]), undo.get("diff", []), [], [], False)


def _record(node: Node) -> Record | None:
    wire = node.facts["switch"]["record"]
    return Record.from_wire(wire) if wire else None


def _as_before_the_drain(node: Node, earlier: Job | None) -> Node:
    record, facts = _record(node), dict(node.facts)
    if node.live and ((earlier and earlier.runs_pods) or (record and not earlier and record.disruption == "drain")):
        facts["live"] = {**node.live, "runs_pods": True}
    if earlier and earlier.nvidia:
        facts["switch"] = {**facts["switch"], "nvidia": True}
    return Node(node.files, facts, node.options)


def _host(node: Node, job: Job) -> Host:
    """Adds whatever an earlier run left unfinished."""
    record, facts = _record(node), node.facts["switch"]
    if record:
        disruption = max(job.disruption, record.disruption, key=DISRUPTIONS.index)
        job = replace(job, disruption=disruption, cycle=merged(record.cycle, job.cycle))
        try:
            Needs(disruption, "it was begun with one", job.cycle).require(node, job.choices)
        except Refusal as error:
            raise Refusal(f"run {record.run} is unfinished here, and {error}") from None
    in_cluster = job.cycle.kubelet in job.cycle.watch and node.kubelet.joined and job.choices["use_cluster"]
    name = known(lambda: node.kubelet.flags.value("hostname-override")) or facts["hostname"]
    kubelet = node.kubelet.running
    return Host(
        status=PLANNED if job.has_work or record else UNCHANGED,
        job=job,
        control_plane=facts["control_plane"] or node.provisioner.runs_control_plane,
        run=record.run if record and not record.undoes_run else "",
        unfinished=record is not None,
        touched=record is not None and record.stage != BEGUN,
        node=name.strip().lower() if in_cluster else "",
        machine_id=facts["machine_id"],
        drained=bool(
            record and record.drained and record.stage in (SWITCHING, UNDOING) and kubelet and not kubelet.pid
        ),
    )


def _lags(plan: Plan) -> bool:
    """Whether a daemon runs with another driver than the planned files give."""
    written = drivers_of(plan.after)
    return any(now and written[side] not in (None, now) for side, now in running_drivers(plan.before).items())


def _needs(plan: Plan, choices: Mapping[str, Any], *, catch_up: bool) -> Needs:
    node = plan.before
    restarts_daemons = bool(plan.edited_units or plan.changes_driver or catch_up)
    needs = needs_of(
        node,
        plan.changed_paths,
        plan.restart_required if restarts_daemons else plan.extra_restarts,
        switches_driver=plan.changes_driver or (restarts_daemons and _lags(plan)),
        use_cluster=choices["use_cluster"],
    )
    return replace(needs, disruption="reboot") if node.booted and plan.least_disruption == "reboot" else needs


def _dormant_error(plan: Plan, selection: Selection) -> Finding | None:
    """An error that stays in the files of daemons that still run. No rollback would get them running again."""
    node = plan.before
    if not node.kubelet.joined or not all(daemon.running and daemon.running.pid for daemon in node.daemons):
        return None
    errors = (f for f in plan.verdict.errors() if names(_MET_AT_START, f))
    return next((finding for finding in errors if not selection.is_waived(finding)), None)


def _why_no_catch_up(
    plan: Plan, finding: Finding, selection: Selection, choices: Mapping[str, Any], blocker: Finding | None
) -> str | None:
    """A driver that is written and not yet running needs no edit, only the drain and the restarts."""
    if plan.edited_units or plan.changes_driver:
        return None
    blocker = blocker or next((each for each in plan.verdict.errors() if each.family == "cgroup"), None)
    if blocker:
        return f"a restart would put {blocker.id} into effect"
    try:
        _needs(plan, choices, catch_up=True).require(plan.before, choices)
    except Refusal as error:
        return str(error)
    return selection.why_not(replace(finding, fix=lambda files: None), plan.before)

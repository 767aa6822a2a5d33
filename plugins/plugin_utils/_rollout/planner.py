"""From a node and the user's choices to a host's job."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._core.findings import DISRUPTIONS, Finding
from ...module_utils._fs.change import fingerprint
from ...module_utils._host.daemons import RUNTIMES
from ...module_utils._switch.record import BEGUN, SWITCHING, UNDOING, Record
from .._checks.live.daemons import NOT_RUNNING
from .._checks.runner import Verdict, run_checks, running_verdict
from .._checks.unit.running import DRIVER_NOT_RESTARTED, RUNNING_MISMATCH
from .._components.node import Node
from .._edits.compare import compare
from .._edits.declared import Item
from .._edits.with_repairs import plan_changes
from .._plan.drains import checkpoints_of
from .._plan.plan import Plan, known
from .._plan.repair import Repair, Selection, names, selection_of
from .._secrets.diff import diff_of
from .._session.held_backups import may_become_an_image
from .._sources.recording import Recording
from .catch_up import CURED_BY_RESTART, STALE_CHECKPOINT, Backlog, backlog_of, driver_lags
from .config_map import config_map_names, repaired_keys
from .health import before_the_switch
from .job import PLANNED, UNCHANGED, Host, Job
from .needs import Needs, facts_of, merged, needs_of

# Families and ids whose errors a running daemon can outlast, and a starting one cannot.
_MET_AT_START = (
    *("cgroup", *RUNTIMES, "kubelet", "unit"),
    *("host.swap_on", "host.kernel_defaults", "host.certificate_expired"),
)


@dataclass(frozen=True)
class Planned:
    """Only `host` may be kept in a variable: the rest holds file text."""

    host: Host
    diff: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: list[dict[str, Any]] = field(default_factory=list)
    changes_driver: bool = False
    plan: Plan | None = None


def plan_host(
    node: Node, choices: Mapping[str, Any], earlier: Job | None = None, items: Sequence[Item] = ()
) -> Planned:
    """`earlier` is the job that this one must turn out to be, and `items` are those of `nodeready_settings`."""
    node = as_before_the_drain(node, earlier)
    selection = replace(selection_of(choices), allow_disruption="drain")
    verdict, compared = run_checks(node), compare(node, items)
    backlog = backlog_of(node, verdict)

    def repair_with(choices: Mapping[str, Any], blocker: Finding | None = None) -> Repair:
        def judge(plan: Plan) -> None:
            needs = needs_for(plan, choices, backlog)
            if blocker and needs.cycle.restart:
                raise Refusal(f"its restart would also put {blocker.id} into effect; fix or waive that first")
            needs.require(node, choices)

        # The kubelet rewrites its checkpoints, so the switch removes them, and no backup holds them.
        edits = replace(selection, judge=judge, skip=[*selection.skip, STALE_CHECKPOINT])
        return plan_changes(node, compared, edits, verdict)

    repair = repair_with(choices)
    blocker = dormant_error(repair.plan, selection)
    if blocker and needs_for(repair.plan, choices, backlog).cycle.restart:
        repair = repair_with(choices, blocker)
    plan = repair.plan
    asked, held_back = _catch_up(plan, backlog, selection, choices, earlier)
    taken = [finding for finding in _waiting(plan, backlog) if finding not in held_back]
    needs = needs_for(plan, choices, backlog, asked)
    changes, base = plan.files.changes(), node.files.base
    inputs = base.inputs() if isinstance(base, Recording) else {}
    job = Job(
        choices=dict(choices),
        repairs=list(dict.fromkeys(finding.id for finding in (*repair.repaired, *taken))),
        files={change.path: [change.expected, fingerprint(change.content)] for change in changes},
        inputs={path: digest for path, digest in inputs.items() if path not in checkpoints_of(node)},
        disruption=needs.disruption,
        cycle=needs.cycle,
        restart_anyway=bool(asked),
        takes_up=backlog.taken_up_by(needs.cycle.restart),
        runs_pods=node.runs_pods,
        nvidia=facts_of(node)["nvidia"],
    )
    left = {f: reason for f, reason in repair.remaining if f.severity != "info" or f.id in selection.only}
    if repair.repaired and not needs.cycle.restart:
        left |= dict.fromkeys(running_verdict(node).findings, "it is about what runs now, and nothing is restarted")
    left |= held_back
    cured = {*taken, *(f for f in left if f.id in (RUNNING_MISMATCH.id, STALE_CHECKPOINT) and needs.cycle.remove_pods)}
    host = replace(
        host_with(node, job, verdict, plan),
        remaining=[
            finding.as_dict() | {"reason": reason}
            for finding, reason in left.items()
            if finding not in cured and not selection.is_waived(finding)
        ],
        unknown=[each.as_dict() for each in verdict.unknown],
        kubelet_keys=repaired_keys(plan),
    )
    host = replace(host, config_maps=config_map_names(node) if host.kubelet_keys else [])
    # Where the cluster can be asked, the ConfigMap itself is compared.
    notes = [note for note in plan.notes if not (host.node and "ConfigMap" in note)]
    # Nor need the user remove what the switch removes.
    notes = [note for note in notes if not any(path in note for path in job.cycle.checkpoints)]
    return Planned(
        host, diff_of(plan.files), notes, [change.to_wire() for change in changes], plan.changes_driver, plan
    )


def record_of(node: Node) -> Record | None:
    wire = facts_of(node)["record"]
    return Record.from_wire(wire) if wire else None


def as_before_the_drain(node: Node, earlier: Job | None) -> Node:
    record, facts = record_of(node), dict(node.facts)
    if node.live and ((earlier and earlier.runs_pods) or (record and not earlier and record.disruption == "drain")):
        facts["live"] = {**node.live, "runs_pods": True}
    if earlier and earlier.nvidia:
        facts["switch"] = {**facts["switch"], "nvidia": True}
    return Node(node.files, facts, node.options)


def host_with(node: Node, job: Job, verdict: Verdict, plan: Plan) -> Host:
    """Adds whatever an earlier run left unfinished."""
    record, facts = record_of(node), facts_of(node)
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
    has_work, touched = job.has_work or record is not None, record is not None and record.stage != BEGUN
    return Host(
        status=PLANNED if has_work else UNCHANGED,
        job=job,
        control_plane=facts["control_plane"] or node.provisioner.runs_control_plane,
        hands_over=may_become_an_image(node, "remediate"),
        run=record.run if record and not record.undoes_run else "",
        unfinished=record is not None,
        touched=touched,
        node=name.strip().lower() if in_cluster else "",
        known_as=name.strip().lower() if node.booted and node.kubelet.joined else "",
        down=node.kubelet.joined and any(finding.id == NOT_RUNNING.id for finding in verdict.findings),
        before=before_the_switch(node, verdict, plan, touched=touched) if has_work and node.live else None,
        machine_id=facts["machine_id"],
        drained=bool(
            record and record.drained and record.stage in (SWITCHING, UNDOING) and kubelet and not kubelet.pid
        ),
    )


def needs_for(
    plan: Plan,
    choices: Mapping[str, Any],
    backlog: Backlog,
    asked: Sequence[Finding] = (),
    *,
    switches_driver: bool = False,
) -> Needs:
    """`asked` are findings of the backlog whose restarts are added to the plan's."""
    node, extra = plan.before, (*plan.extra_restarts, *(unit for each in asked for unit in backlog.findings[each]))
    restarts: Sequence[str] = extra
    if asked or plan.edited_units or plan.needs_drain or any(daemon.unit.name in extra for daemon in node.daemons):
        restarts = (replace(plan, extra_restarts=extra) if asked else plan).restart_required
        switches_driver = switches_driver or plan.changes_driver or driver_lags(plan)
    harms = (
        "it changes the cgroup driver" if switches_driver else "",
        *(f"a change of {reason.setting} {reason.why}" for reason in plan.drain_reasons),
        backlog.harm(restarts),
    )
    needs = needs_of(plan, restarts, harm=next(filter(None, harms), ""), use_cluster=choices["use_cluster"])
    return replace(needs, disruption="reboot") if node.booted and plan.least_disruption == "reboot" else needs


def _error_at_start(plan: Plan, selection: Selection) -> Finding | None:
    errors = (f for f in plan.verdict.errors() if names(_MET_AT_START, f) and f.id not in CURED_BY_RESTART)
    return next((finding for finding in errors if not selection.is_waived(finding)), None)


def dormant_error(plan: Plan, selection: Selection) -> Finding | None:
    """An error that stays in the files of daemons that still run. No rollback would get them running again."""
    node = plan.before
    runs = node.kubelet.joined and all(daemon.running and daemon.running.pid for daemon in node.daemons)
    return _error_at_start(plan, selection) if runs else None


def _has_stale_checkpoint(plan: Plan) -> bool:
    return any(finding.id == STALE_CHECKPOINT for finding in plan.verdict.findings)


def _waiting(plan: Plan, backlog: Backlog) -> list[Finding]:
    """A written driver comes first, since any restart brings it along."""
    # The plan may bring the files back to what runs.
    stays = {DRIVER_NOT_RESTARTED.id: driver_lags, STALE_CHECKPOINT: _has_stale_checkpoint}
    found = (each for each in backlog.findings if each.id not in stays or stays[each.id](plan))
    return sorted(found, key=lambda each: each.id != DRIVER_NOT_RESTARTED.id)


def _catch_up(
    plan: Plan, backlog: Backlog, selection: Selection, choices: Mapping[str, Any], earlier: Job | None
) -> tuple[list[Finding], dict[Finding, str]]:
    """What is written and not yet running needs no edit, only restarts.

    Gives the findings for which restarts are added, and those that stay, each with the reason.
    """
    asked: list[Finding] = []
    held_back: dict[Finding, str] = {}
    for finding in _waiting(plan, backlog):
        units, restarts = backlog.findings[finding], needs_for(plan, choices, backlog, asked).cycle.restart
        if units and set(units) <= set(restarts):
            continue
        if not units and (plan.edited_units or plan.changes_driver):
            asked.append(finding)
            continue
        driver = next((each for each in held_back if each.id == DRIVER_NOT_RESTARTED.id), None)
        cgroup = next((each for each in plan.verdict.errors() if each.family == "cgroup"), None)
        blocker = _error_at_start(plan, selection) or cgroup or (driver if units else None)
        try:
            needs_for(plan, choices, backlog, [*asked, finding]).require(plan.before, choices)
            reason = selection.why_not(replace(finding, fix=lambda files: None), plan.before)
        except Refusal as error:
            reason = str(error)
        if blocker:
            reason = f"a restart would put {blocker.id} into effect"
        elif not reason and earlier and finding.id not in earlier.repairs:
            reason = "it is not in the plan"
        if reason:
            held_back[finding] = reason
        else:
            asked.append(finding)
    return asked, held_back

"""The steps of the remediate role for one host.

A step that meets a problem does not fail its task. It notes the problem in the host's state, and the later steps
take the node back into service, so that no host of a batch is abandoned because of another.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any, TypeVar

from ...module_utils._core.errors import NodereadyError, Refusal
from ...module_utils._cri.transport import Deadline
from .._checks.settings import DIFFERS
from .._components.node import Node
from .._edits.declared import declared_in
from .._plan.repair import selection_of
from .._report.text import printable
from .._rollout import config_map, health, holder, job, saved_plan
from .._rollout.beside_plan import require_agreement
from .._rollout.job import Host, Job
from .._rollout.outcome import Unreachable, abandoned, sent_back, untouched
from .._rollout.planner import Planned, plan_host
from .._rollout.undo import plan_undo
from .._session.session import Session

# With no time for a restart, the way back would fail as the change did.
_LEAST_SECONDS = {"health_timeout": 1, "drain_timeout": 1, "health_period": 0}
_MOST_SECONDS = 86400
_NEW_PLAN = "Fix that, or make a new plan: run the same command with --check and without nodeready_plan."
_NOT_AS_REPORTED = "its repair is no longer the change that the report shows, so it was not made"
_NEW_REPORT = "Run the audit again, and copy the command from the new report."
_NO_CLUSTER = (
    "Check that `kubectl get nodes` works, or set nodeready_kubectl_host and nodeready_kubeconfig. Then run the same "
    "command again. If the API server is what is broken, add -e nodeready_use_cluster=false"
)
AUDIT_PAUSE_SECONDS = 3.0

T = TypeVar("T")


class HostSteps:
    def __init__(self, session: Session) -> None:
        self.session, self.arguments = session, session.arguments
        self.undoes_run: bool = self.arguments["rollback"]
        # Further keys of the task's result.
        self.shown: dict[str, Any] = {"changed": False, "notes": []}
        self._worked = False

    def perform(self) -> dict[str, Any]:
        step: Callable[[Host], Host] = getattr(self, self.arguments["step"])
        host = step(Host.from_wire(self.arguments["host"]))
        return {**host.to_wire(), **self.shown, **({} if self._worked else {"skipped": True})}

    def _on_node(self, step: str, host: Host, **request: Any) -> dict[str, Any]:
        self._worked = True
        return self.session.call(
            "_switch",
            step=step,
            run=self.arguments["run"],
            undoes_run=self.undoes_run,
            disruption=host.job.disruption,
            cycle=asdict(host.job.cycle),
            timeout=self.arguments["health_timeout"],
            holder=asdict(holder.this_run()),
            hold_seconds=holder.hold_seconds(self.arguments),
            **request,
        )

    def _in_cluster(self, step: str, host: Host, **request: Any) -> dict[str, Any]:
        self._worked = True
        access = {key: self.arguments[key] for key in ("kubectl", "kubeconfig", "context")}
        timeout = self.arguments["health_timeout"]
        return self.session.call("_kubectl", step=step, node=host.node, timeout=timeout, **access, **request)

    def _examine(self, work: Callable[[Node], T], choices: dict[str, Any]) -> T:
        self._worked = True
        undo = self.arguments["run"] if self.undoes_run else ""

        def transport(_module: str, request: dict[str, Any]) -> dict[str, Any]:
            request = {**request, "step": "survey", "undo": undo}
            reply = self.session.transport("_switch", request)
            if reply.get("facts", {}).get("interrupted") and not self.session.check_mode:
                self.session.call("_apply", daemon_reload=False)
                return self.session.transport("_switch", request)
            return reply

        session = replace(self.session, transport=transport, arguments={**self.arguments, **choices})
        return session.examine(work, evidence=True)

    def _show(self, planned: Planned) -> None:
        self.shown |= {"changed": True, **({"diff": planned.diff} if self.session.diff_mode else {})}

    def survey(self, _host: Host) -> Host:
        for option, least in _LEAST_SECONDS.items():
            if not least <= self.arguments[option] <= _MOST_SECONDS:
                raise NodereadyError(f"nodeready_{option} must be from {least} to {_MOST_SECONDS} seconds")
        if self.arguments.get("reported", "") is None:
            return Host(job.NOT_IN_PLAN)
        choices, run, saved = {key: self.arguments[key] for key in job.CHOICES}, "", None
        if self.arguments["plan"] and not self.undoes_run:
            run, saved = saved_plan.load(self.arguments["plan"], self.arguments["name"])
            if saved is None:
                return Host(job.NOT_IN_PLAN, run=run)
            choices = saved.choices
            labelled = {"run": run} if self.arguments["run"] else {}
            require_agreement(self.arguments, choices | labelled, self.arguments["typed"])
        selection_of(choices)  # A mistyped option fails the task: it is no host's problem.
        try:
            planned = self._examine(lambda node: self._plan_if_free(node, choices, saved), choices)
        except holder.Busy as error:
            return Host(job.REFUSED, str(error), error.advice, run=run)
        except NodereadyError as error:
            if isinstance(error, Unreachable):
                return Host(job.UNREACHABLE, str(error), run=run)
            return Host(job.REFUSED, str(error), _NEW_PLAN if saved else "", run=run)
        if not self._is_as_reported(planned):
            return Host(job.REFUSED, _NOT_AS_REPORTED, _NEW_REPORT, run=run)
        host = replace(planned.host, root=self.arguments["root"])
        self.shown["notes"] = planned.notes
        if self.session.check_mode and (host.status == job.PLANNED or planned.diff):
            self._show(planned)
        kept = host.job if self.session.check_mode or saved else replace(host.job, inputs={})
        name = host.known_as and (self.arguments["node"] or host.known_as)
        return replace(host, job=kept, run=host.run or run, node=host.node and name, known_as=name)

    def _is_as_reported(self, planned: Planned) -> bool:
        """With no change left to make, an earlier run of the same command has made it."""
        diff = printable("".join(each["prepared"] for each in planned.diff))
        return not diff or diff == self.arguments.get("reported", diff)

    def _plan_if_free(self, node: Node, choices: dict[str, Any], saved: Job | None) -> Planned:
        only_lists = self.undoes_run and not self.arguments["run"]
        hold = None if only_lists else node.facts["hold"]
        replacing = holder.holder_to_replace(hold, take_over=self.arguments["take_over"])
        planned = self._plan(node, choices, saved)
        return replace(planned, host=replace(planned.host, replacing=replacing))

    def _plan(self, node: Node, choices: dict[str, Any], earlier: Job | None) -> Planned:
        run, items = self.arguments["run"], declared_in(self.arguments)
        if earlier and DIFFERS.id in earlier.repairs and not items:
            raise Refusal("the plan was made with nodeready_settings, which a plan does not store; give it again")
        if self.undoes_run:
            # Once a host has begun, what the rollback brings back has been shown and accepted.
            planned = plan_undo(node, choices, run, restore_errors=self.arguments["restore_errors"] or bool(earlier))
        else:
            planned = plan_host(node, choices, earlier, items)
            if planned.plan and self.arguments["step"] == "survey":
                planned.notes.extend(self.session.verdicts.require_accepted(planned.plan)[1])
        if earlier and self.undoes_run:
            if planned.host.status == job.REFUSED and not planned.host.job.has_work:
                raise Refusal(planned.host.problem)
            saved_plan.require_same_restarts(earlier, planned.host)
        elif earlier:
            saved_plan.require_same(earlier, planned.host, node.files)
        return planned

    def inspect(self, host: Host) -> Host:
        """Before anything changes anywhere. A review needs no cluster, so in check mode this only warns."""
        if host.status != job.PLANNED or not host.node:
            return host
        try:
            reply = self._in_cluster("inspect", host, machine_id=host.machine_id, config_maps=host.config_maps)
        except NodereadyError as error:
            # The stopped kubelet may be the one that runs the API server.
            if not isinstance(error, Refusal) and (self.session.check_mode or host.drained):
                self.shown["notes"].append(f"The cluster could not be asked: {error}")
                return host
            if self.session.check_mode:
                self.shown["notes"].append(f"The repair will be refused: {error}")
                return host
            advice = "" if isinstance(error, Refusal) else _NO_CLUSTER
            return replace(
                host, status=job.REFUSED, problem=f"its repair needs the cluster, but {error}", advice=advice
            )
        self.shown["notes"] += filter(None, [config_map.warning(reply, host.kubelet_keys)])
        seen = {"node": reply["node"], "known_as": reply["node"], "peers": reply["peers"]}
        plane, down = host.control_plane or reply["control_plane"], host.down or not reply["ready"]
        return replace(host, **seen, control_plane=plane, down=down)

    def count(self, host: Host) -> Host:
        """The cluster's unavailable nodes, afresh for this batch."""
        if not host.node or host.down or host.unfinished:
            return host
        try:
            return replace(host, peers=self._in_cluster("count", host)["peers"])
        except NodereadyError as error:
            return _not_begun(host, f"the cluster's nodes could not be counted: {error}", _NO_CLUSTER)

    def begin(self, host: Host) -> Host:
        """The record comes before the cordon, so that no cordon of ours is ever without one."""
        if host.problem or self.arguments["held"]:
            return host if host.problem else _not_begun(host, *self.arguments["held"])
        host = replace(host, status=job.IN_PROGRESS)
        try:
            return replace(host, mark=self._on_node("begin", host, replacing=host.replacing)["mark"])
        except Refusal as error:
            return _not_begun(host, str(error), holder.WAIT)
        except NodereadyError as error:
            return abandoned(host, error, "Nothing was changed on it.")

    def drain(self, host: Host) -> Host:
        if host.problem or not host.drains or host.drained:
            return host
        flags = {"drain_unmanaged_pods": "--force", "drain_emptydir_pods": "--delete-emptydir-data"}
        options = [flag for option, flag in flags.items() if self.arguments[option]]
        self.shown["changed"] = True
        try:
            timeout = self.arguments["drain_timeout"]
            self._in_cluster(
                "drain", host, mark=host.mark, down=host.down, drain_timeout=timeout, drain_options=options
            )
        except NodereadyError as error:
            return untouched(host, error)
        return host

    def switch(self, host: Host) -> Host:
        if host.problem:
            return host
        try:
            # File text is kept out of variables, so the edits are worked out again and held to the survey's.
            planned = self._examine(lambda node: self._plan(node, host.job.choices, host.job), host.job.choices)
            if planned.host.job.has_work and not host.drains:
                # By now the node has this run's own record, and so looks unfinished.
                saved_plan.require_same_restarts(host.job, replace(planned.host, unfinished=host.unfinished))
        except NodereadyError as error:
            return abandoned(host, error) if isinstance(error, Unreachable) else untouched(host, error)
        backup = {
            "module": "remediate",
            "inputs": planned.host.job.inputs,
            "restarts": host.job.cycle.restart,
            "disruption": host.job.disruption,
            "changes_driver": planned.changes_driver,
        }
        self._show(planned)
        try:
            catch_up = {"restart_anyway": host.job.restart_anyway, "takes_up": host.job.takes_up}
            reply = self._on_node("switch", host, changes=planned.changes, backup=backup, **catch_up)
        except NodereadyError as error:
            return abandoned(host, error)
        return sent_back(host, reply) if "problem" in reply else replace(host, baseline=reply["baseline"])

    def watch(self, host: Host) -> Host:
        try:
            if host.node and not host.problem:
                self._in_cluster("watch", host, period=self.arguments["health_period"])
        except NodereadyError as error:
            return replace(host, problem=str(error))
        return host

    def verify(self, host: Host) -> Host:
        """Audits the node until no link of its readiness is worse than before, or the time is up."""
        deadline = Deadline(self.arguments["health_timeout"])
        while (before := host.before) and not host.problem:
            try:
                complaint = self._examine(partial(health.complaint, job=host.job, before=before), host.job.choices)
            except Unreachable as error:
                return abandoned(host, error)
            except NodereadyError as error:
                complaint = f"it could not be audited: {error}"
            if not complaint or not deadline.left:
                return replace(host, problem=complaint)
            time.sleep(min(AUDIT_PAUSE_SECONDS, deadline.left))
        return host

    def confirm(self, host: Host) -> Host:
        if host.settled and host.drains and not host.stuck:
            return self._if_still_ours(host)
        if host.settled or not (host.problem or host.baseline):
            return host
        try:
            period = self.arguments["health_period"]
            reply = self._on_node("confirm", host, problem=host.problem, baseline=host.baseline, period=period)
        except NodereadyError as error:
            return abandoned(host, error)
        self.shown["changed"] = bool(reply)
        return sent_back(host, reply) if reply else host

    def _if_still_ours(self, host: Host) -> Host:
        """A run that has taken the node over has also taken over its cordon."""
        with suppress(NodereadyError):
            try:
                self._on_node("renew", host)
            except Refusal as error:
                return abandoned(host, error)
        return host

    def release(self, host: Host) -> Host:
        if host.stuck or not host.node:
            return host
        try:
            if host.status == job.ROLLED_BACK or (host.problem and host.baseline):
                self._in_cluster("watch", host, period=0)
            reply = self._in_cluster("uncordon", host, mark=host.mark) if host.drains else {}
        except NodereadyError as error:
            return abandoned(host, error)
        self.shown["changed"] = bool(reply.get("uncordoned"))
        if reply.get("cordoned"):
            self.shown["notes"].append("Someone else cordoned this node, so it stays cordoned.")
        return host

    def finish(self, host: Host) -> Host:
        if host.stuck:
            with suppress(NodereadyError):  # A hold also ends by itself.
                if host.status != job.REFUSED:
                    self._on_node("let_go", host)
            return host
        try:
            self._on_node("finish", host, keep=max(1, self.arguments["keep_backups"]), hand_over=host.hands_over)
        except NodereadyError as error:
            return abandoned(host, error)
        return host if host.problem else replace(host, status=job.UNDONE if self.undoes_run else job.REPAIRED)


def _not_begun(host: Host, problem: str, advice: str) -> Host:
    """No later step has anything to do for it."""
    problem = f"it was left as it is, because {problem}"
    return replace(host, status=job.REFUSED, problem=problem, advice=advice, settled=True, stuck=True)


def remediate(session: Session) -> dict[str, Any]:
    return HostSteps(session).perform()

"""The steps of the remediate role for one host.

A step that meets a problem does not fail its task. It notes the problem in the host's state, and the later steps
take the node back into service, so that no host of a batch is abandoned because of another.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from ...module_utils._core.errors import NodereadyError, Refusal
from .._checks.settings import DIFFERS
from .._components.node import Node
from .._edits.declared import declared_in
from .._plan.repair import selection_of
from .._rollout import config_map, job, saved_plan
from .._rollout.beside_plan import require_agreement
from .._rollout.job import Host, Job
from .._rollout.outcome import Unreachable, abandoned, sent_back, untouched
from .._rollout.planner import Planned, plan_host, plan_undo
from .._session.session import Session

# With no time for a restart, the way back would fail as the change did.
_LEAST_SECONDS = {"health_timeout": 1, "drain_timeout": 1, "health_period": 0}
_MOST_SECONDS = 86400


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
            **request,
        )

    def _in_cluster(self, step: str, host: Host, **request: Any) -> dict[str, Any]:
        self._worked = True
        access = {key: self.arguments[key] for key in ("kubectl", "kubeconfig", "context")}
        timeout = self.arguments["health_timeout"]
        return self.session.call("_kubectl", step=step, node=host.node, timeout=timeout, **access, **request)

    def _examine(self, work: Callable[[Node], Planned], choices: dict[str, Any]) -> Planned:
        self._worked = True
        undo = self.arguments["run"] if self.undoes_run else None

        def transport(_module: str, request: dict[str, Any]) -> dict[str, Any]:
            request = {**request, "step": "survey", "undo": undo, "diff": self.session.diff_mode}
            reply = self.session.transport("_switch", request)
            if reply.get("facts", {}).get("interrupted") and not self.session.check_mode:
                self.session.call("_apply", daemon_reload=False)
                return self.session.transport("_switch", request)
            return reply

        return replace(self.session, transport=transport, arguments={**self.arguments, **choices}).examine(work)

    def _show(self, planned: Planned) -> None:
        self.shown |= {"changed": True, **({"diff": planned.diff} if self.session.diff_mode else {})}

    def survey(self, _host: Host) -> Host:
        for option, least in _LEAST_SECONDS.items():
            if not least <= self.arguments[option] <= _MOST_SECONDS:
                raise NodereadyError(f"nodeready_{option} must be from {least} to {_MOST_SECONDS} seconds")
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
            planned = self._examine(lambda node: self._plan(node, choices, saved), choices)
        except NodereadyError as error:
            return Host(job.UNREACHABLE if isinstance(error, Unreachable) else job.REFUSED, str(error), run=run)
        host = planned.host
        self.shown["notes"] = planned.notes
        if self.session.check_mode and host.status == job.PLANNED:
            self._show(planned)
        kept = host.job if self.session.check_mode or saved else replace(host.job, inputs={})
        return replace(host, job=kept, run=host.run or run, node=host.node and (self.arguments["node"] or host.node))

    def _plan(self, node: Node, choices: dict[str, Any], earlier: Job | None) -> Planned:
        run, items = self.arguments["run"], declared_in(self.arguments)
        if earlier and DIFFERS.id in earlier.repairs and not items:
            raise Refusal("the plan was made with nodeready_settings, which a plan does not store; give it again")
        planned = plan_undo(node, choices, run) if self.undoes_run else plan_host(node, choices, earlier, items)
        if earlier and self.undoes_run:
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
            if self.session.check_mode or host.drained:
                self.shown["notes"].append(f"The cluster could not be asked: {error}")
                return host
            reply = {"refusal": str(error)}
        if "refusal" in reply and self.session.check_mode:
            self.shown["notes"].append(f"The repair will be refused: {reply['refusal']}")
            return host
        if "refusal" in reply:
            return replace(host, status=job.REFUSED, problem=f"its repair needs the cluster, but {reply['refusal']}")
        self.shown["notes"] += filter(None, [config_map.warning(reply, host.kubelet_keys)])
        return replace(host, node=reply["node"], control_plane=host.control_plane or reply["control_plane"])

    def begin(self, host: Host) -> Host:
        """The record comes before the cordon, so that no cordon of ours is ever without one."""
        host = replace(host, status=job.IN_PROGRESS)
        try:
            return replace(host, mark=self._on_node("begin", host)["mark"]) if host.drains else host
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
            self._in_cluster("drain", host, mark=host.mark, drain_timeout=timeout, drain_options=options)
        except NodereadyError as error:
            return untouched(host, error)
        return host

    def switch(self, host: Host) -> Host:
        if host.problem:
            return host
        try:
            # File text is kept out of variables, so the edits are worked out again and held to the survey's.
            planned = self._examine(lambda node: self._plan(node, host.job.choices, host.job), host.job.choices)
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
            anyway = host.job.restart_anyway
            reply = self._on_node("switch", host, changes=planned.changes, backup=backup, restart_anyway=anyway)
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

    def confirm(self, host: Host) -> Host:
        if host.settled or not (host.problem or host.baseline):
            return host
        try:
            period = self.arguments["health_period"]
            reply = self._on_node("confirm", host, problem=host.problem, baseline=host.baseline, period=period)
        except NodereadyError as error:
            return abandoned(host, error)
        self.shown["changed"] = bool(reply)
        return sent_back(host, reply) if reply else host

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
        try:
            if not host.stuck:
                self._on_node("finish", host, keep=max(1, self.arguments["keep_backups"]))
        except NodereadyError as error:
            return abandoned(host, error)
        return host if host.problem else replace(host, status=job.UNDONE if self.undoes_run else job.REPAIRED)


def remediate(session: Session) -> dict[str, Any]:
    return HostSteps(session).perform()

"""The steps of the remediate role that look at all hosts together. They run on the controller."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._report.command import Invocation
from .._rollout import job, progress, runs, saved_plan
from .._rollout.capacity import Capacity
from .._rollout.job import Host
from .._rollout.next_step import failure
from .._rollout.schedule import batches_of, run_label
from .._rollout.words import listed, sentences

_SKIP = "To go on without it, add -e nodeready_skip_unavailable=true."


@dataclass(frozen=True)
class Rollout:
    hosts: Mapping[str, Host]
    arguments: Mapping[str, Any]
    invocation: Invocation
    check_mode: bool = False
    # With `serial`, the play's later hosts have not been asked yet.
    is_whole: bool = True

    def _failures(self, names: Iterable[str]) -> dict[str, str]:
        """The message with which each of these hosts fails, if it does."""
        failed = (name for name in names if self.hosts[name].problem)
        rollback = self.arguments["rollback"]
        return {name: failure(name, self.hosts[name], self.invocation, rollback=rollback) for name in failed}

    def schedule(self) -> dict[str, Any]:
        """Without batches, the role goes straight to its last task, in which the hosts that have a problem fail."""
        hosts, arguments, failures = self.hosts, self.arguments, self._failures(self.hosts)
        if arguments["rollback"] and not arguments["run"]:
            lines = [*progress.problems(hosts), *runs.listing(hosts, self.invocation)]
            listing = {"runs": runs.runs_of(hosts), "lines": lines, "failures": failures}
            return {"run": "", "batches": [], "stopped": bool(failures), **listing}
        if arguments["rollback"] and self.is_whole:
            runs.require_known(arguments["run"], hosts, self.invocation)
        follows_plan = bool(arguments["plan"]) and not arguments["rollback"]
        run = run_label(hosts, "" if follows_plan else arguments["run"])
        capacity = Capacity(hosts, arguments["max_unavailable"], after_repairs=True)
        batches = batches_of(hosts, arguments["canary"], arguments["batch_size"], capacity)
        lines = [*progress.plan_lines(hosts, run, batches), *self._will_be_held(batches, capacity)]
        if arguments["rollback"] and not batches and not failures and self.is_whole:
            lines.append("  That run is undone already.")
        if follows_plan and (absent := sum(host.status == job.NOT_IN_PLAN for host in hosts.values())):
            lines.append(f"  {absent} hosts are not in the plan, and are left alone.")
        if self.check_mode and arguments["save_plan"] and not follows_plan and not arguments["rollback"]:
            jobs = {name: host.job for name, host in hosts.items() if host.status == job.PLANNED}
            path = saved_plan.save(arguments["save_plan"], run, jobs)
            lines.append(
                f"The plan is saved. To apply exactly this, run again without --check and with -e nodeready_plan={path}"
            )
        stop = bool(failures) and not arguments["skip_unavailable"]
        if stop and not self.check_mode:
            lines.append("Nothing was changed.")
            failures = {name: f"{sentences(text)} {_SKIP}" if batches else text for name, text in failures.items()}
        going = [] if self.check_mode or stop else batches
        return {"run": run, "batches": going, "lines": lines, "stopped": stop, "failures": failures}

    def _held(self, names: Sequence[str], capacity: Capacity) -> dict[str, tuple[str, str]]:
        batch = [self.hosts[name] for name in names]
        return {name: why for name in names if (why := capacity.why_not(self.hosts[name], batch))}

    def _will_be_held(self, batches: Sequence[Sequence[str]], capacity: Capacity) -> list[str]:
        for number, names in enumerate(batches, 1):
            for reason, advice in self._held(names, capacity).values():
                return [f"  The run will stop before batch {number} ({listed(names)}): {sentences(reason)} {advice}"]
        return []

    def admit(self) -> dict[str, Any]:
        """Just before a batch, since nodes also fail by themselves."""
        names = self.arguments["batches"][self.arguments["number"] - 1]
        held = self._held(names, Capacity(self.hosts, self.arguments["max_unavailable"]))
        return {"held": {name: list(why) for name, why in held.items()}, "lines": [], "stopped": bool(held)}

    def report(self) -> dict[str, Any]:
        batches, number = self.arguments["batches"], self.arguments["number"]
        lines, failures = progress.batch_lines(self.hosts, batches, number), self._failures(batches[number - 1])
        if failures or number == len(batches):
            lines += [
                *(["Stopped at the first failure."] if failures else []),
                *progress.closing_lines(self.hosts, self.arguments["run"], self.invocation),
            ]
        return {"lines": lines, "stopped": bool(failures), "failures": failures}

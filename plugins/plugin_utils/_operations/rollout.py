"""The steps of the remediate role that look at all hosts together. They run on the controller."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import NodereadyError
from .._report.command import Invocation
from .._rollout import job, progress, saved_plan
from .._rollout.job import Host
from .._rollout.schedule import batches_of, run_label


def schedule(hosts: Mapping[str, Host], arguments: Mapping[str, Any], *, check_mode: bool) -> dict[str, Any]:
    """Without batches, the role goes straight to its last task, in which the hosts that have a problem fail."""
    runs = sorted({run for host in hosts.values() for run in host.runs}, reverse=True)
    if arguments["rollback"] and not arguments["run"]:
        raise NodereadyError(f"Name the run to undo in nodeready_run. These hosts have: {', '.join(runs) or 'none'}")
    follows_plan = bool(arguments["plan"]) and not arguments["rollback"]
    run = run_label(hosts, "" if follows_plan else arguments["run"])
    batches = batches_of(hosts, arguments["canary"], arguments["batch_size"])
    lines = progress.plan_lines(hosts, run, batches)
    if arguments["rollback"] and run not in runs:
        lines.append(f"  No host has a change of that run to undo. These hosts have: {', '.join(runs) or 'none'}")
    if follows_plan and (absent := sum(host.status == job.NOT_IN_PLAN for host in hosts.values())):
        lines.append(f"  {absent} hosts are not in the plan, and are left alone.")
    if check_mode and arguments["save_plan"] and not follows_plan and not arguments["rollback"]:
        jobs = {name: host.job for name, host in hosts.items() if host.status == job.PLANNED}
        path = saved_plan.save(arguments["save_plan"], run, jobs)
        lines.append(
            f"The plan is saved. To apply exactly this, run again without --check and with -e nodeready_plan={path}"
        )
    stop = any(host.status in job.BAD for host in hosts.values()) and not arguments["skip_unavailable"]
    if stop and not check_mode:
        lines.append("Nothing was changed. Leave those hosts out with --limit, or set nodeready_skip_unavailable=true.")
    return {"run": run, "batches": [] if check_mode or stop else batches, "lines": lines, "stopped": stop}


def report_batch(hosts: Mapping[str, Host], arguments: Mapping[str, Any], invocation: Invocation) -> dict[str, Any]:
    batches, number = arguments["batches"], arguments["number"]
    lines = progress.batch_lines(hosts, batches, number)
    stop = any(hosts[name].status in job.BAD for name in batches[number - 1])
    if stop or number == len(batches):
        lines += [
            *(["Stopped at the first failure."] if stop else []),
            *progress.closing_lines(hosts, arguments["run"], invocation),
        ]
    return {"lines": lines, "stopped": stop}

"""What the operator runs after a host has failed."""

from __future__ import annotations

from .._report.command import Invocation
from . import job
from .job import Host
from .words import sentences

_AGAIN = "run the same command again"


def failure(name: str, host: Host, invocation: Invocation, *, rollback: bool) -> str:
    """The problem, and then what to run."""
    return f"{sentences(host.problem)} Next: {next_step(name, host, invocation, rollback=rollback)}"


def next_step(name: str, host: Host, invocation: Invocation, *, rollback: bool) -> str:
    """`name` may be several, with commas. A command comes last and has no full stop, so that it can be copied."""
    audit = invocation.command_for("audit", name)
    if host.advice:
        return host.advice
    if host.status == job.UNREACHABLE:
        return f"When the connection works, {_AGAIN}." + (" It finishes this node first." if host.stuck else "")
    if host.status == job.ROLLED_BACK:
        return f"The node is back in service. Correct the change, then {_AGAIN} with --check --diff to review it."
    if host.stuck and rollback:
        repair = invocation.command_for("remediate", name, f"nodeready_allow_disruption={host.job.disruption}")
        return f"To finish the rollback, fix the cause and {_AGAIN}. To repair the node again and uncordon it: {repair}"
    if host.stuck:
        return f"Fix the cause and {_AGAIN}, which finishes this node and uncordons it. To find the cause: {audit}"
    return f"Fix that, then {_AGAIN}."

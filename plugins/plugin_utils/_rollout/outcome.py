"""What a problem in one step means for its host, and what the operator is told."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...module_utils._core.errors import NodereadyError
from . import job
from .job import Host
from .words import sentences


class Unreachable(NodereadyError):
    """The connection failed."""


def untouched(host: Host, error: NodereadyError) -> Host:
    """What an earlier run changed must stay on record, and cordoned."""
    if host.touched:
        return abandoned(host, error)
    return replace(host, status=job.FAILED, problem=sentences(error, "Nothing was changed on it"), settled=True)


def abandoned(host: Host, error: NodereadyError, state: str = "") -> Host:
    state = state or ("It may still be cordoned" if host.drains else "")
    status = job.UNREACHABLE if isinstance(error, Unreachable) else job.FAILED
    problem = sentences(host.problem, f"Then {error}" if host.problem else error, state)
    return replace(host, status=status, problem=problem, settled=True, stuck=True)


def sent_back(host: Host, reply: dict[str, Any]) -> Host:
    if not reply["stuck"]:
        status = job.ROLLED_BACK if reply["rolled_back"] else job.FAILED
        return replace(host, status=status, problem=sentences(reply["problem"]), settled=True)
    what = "Its files were rolled back, but it is still not well" if reply["rolled_back"] else "It is left as it is"
    problem = sentences(reply["problem"], f"{what}: {reply['stuck']}", "It stays cordoned" if host.drains else "")
    return replace(host, status=job.FAILED, problem=problem, settled=True, stuck=True)

"""Which hosts go when."""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import Mapping

from ...module_utils._core.errors import NodereadyError
from .job import PLANNED, Host


def size_of(option: str, given: object, total: int, *, least: int) -> int:
    """A number of hosts, or a percentage of `total`, rounded down but never to nothing."""
    match = re.fullmatch(r"(\d{1,9})(%?)", str(given).strip())
    if match is None or int(match[1]) < least:
        raise NodereadyError(f"{option} must be a number from {least} or a percentage such as 10%, not {given!r}")
    return max(1, total * int(match[1]) // 100) if match[2] and int(match[1]) else int(match[1])


def batches_of(hosts: Mapping[str, Host], canary: object, batch_size: object) -> list[list[str]]:
    """What an earlier run left unfinished, the canary, the other workers, then each control plane alone."""
    waiting = [name for name, host in hosts.items() if host.status == PLANNED]
    workers = [name for name in waiting if not hosts[name].control_plane]
    first = size_of("nodeready_canary", canary, len(workers), least=0)
    size = size_of("nodeready_batch_size", batch_size, len(workers), least=1)
    unfinished = [name for name in workers if hosts[name].unfinished]
    # A canary that only gets a file written would prove nothing about a drain.
    fresh = sorted((n for n in workers if not hosts[n].unfinished), key=lambda n: hosts[n].job.disruption != "drain")
    planes = sorted((name for name in waiting if hosts[name].control_plane), key=lambda n: not hosts[n].unfinished)
    batches = [
        *([name] for name in planes if hosts[name].unfinished),
        *(unfinished[at : at + size] for at in range(0, len(unfinished), size)),
        fresh[:first],
        *(fresh[at : at + size] for at in range(first, len(fresh), size)),
        *([name] for name in planes if not hosts[name].unfinished),
    ]
    return [batch for batch in batches if batch]


def run_label(hosts: Mapping[str, Host], given: str) -> str:
    """A run that finishes another keeps its label, so that one rollback undoes both."""
    label = given or next((host.run for host in hosts.values() if host.run), "")
    if label and not re.fullmatch(r"[A-Za-z0-9][\w.:-]{0,79}", label):
        raise NodereadyError("nodeready_run may have up to 80 letters, digits and the signs . _ : -")
    return label or f"run-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(2)}"

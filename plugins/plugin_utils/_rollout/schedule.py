"""Which hosts go when."""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from ...module_utils._core.errors import NodereadyError
from .capacity import Capacity
from .job import PLANNED, Host
from .words import size_of

_UNFINISHED, _DOWN, _CORDONED, _WORKING, _FILES_ONLY, _CONTROL_PLANES = range(6)


class _Turn(NamedTuple):
    """Hosts that may share a batch."""

    stage: int
    control_plane: bool


def batches_of(hosts: Mapping[str, Host], canary: object, batch_size: object, capacity: Capacity) -> list[list[str]]:
    """What an earlier run left unfinished, what is down, the working workers, then each control plane alone."""
    waiting = {name: host for name, host in hosts.items() if host.status == PLANNED}
    workers = sum(not host.control_plane for host in waiting.values())
    first = size_of("nodeready_canary", canary, workers, least=0)
    size = size_of("nodeready_batch_size", batch_size, workers, least=1)
    batches: list[list[str]] = []
    tried = False
    for turn, group in groupby(
        sorted(waiting, key=lambda name: _rank(waiting[name])), lambda name: _turn(waiting[name])
    ):
        names = list(group)
        room = min((capacity.room(waiting[name]) for name in names if waiting[name].uses_capacity), default=workers)
        most = 1 if turn.control_plane else max(1, room)
        # A repair that revives a dead node has not shown that it spares a working one, so each has its canary.
        has_canary = turn.stage != _UNFINISHED and not (turn.stage == _FILES_ONLY and tried)
        ahead, step = min(first, most) if has_canary else 0, min(size, most)
        batches += [names[:ahead], *(names[at : at + step] for at in range(ahead, len(names), step))]
        tried = tried or turn.stage == _WORKING
    return [batch for batch in batches if batch]


def _turn(host: Host) -> _Turn:
    if host.is_out_of_service:
        stage = _UNFINISHED if host.unfinished else _DOWN if host.down else _CORDONED
    elif host.control_plane:
        stage = _CONTROL_PLANES
    else:
        stage = _WORKING if host.job.disruption != "none" else _FILES_ONLY
    return _Turn(stage, host.control_plane)


def _rank(host: Host) -> tuple[int, bool, bool]:
    """A canary that is only restarted would prove nothing about a drain."""
    return _turn(host).stage, not host.control_plane, host.job.disruption != "drain"


def run_label(hosts: Mapping[str, Host], given: str) -> str:
    """A run that finishes another keeps its label, so that one rollback undoes both."""
    label = given or next((host.run for host in hosts.values() if host.run), "")
    if label and not re.fullmatch(r"[A-Za-z0-9][\w.:-]{0,79}", label):
        raise NodereadyError("nodeready_run may have up to 80 letters, digits and the signs . _ : -")
    return label or f"run-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(2)}"

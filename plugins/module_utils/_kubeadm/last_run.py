"""For the audit: whether this node's last bootstrap failed."""

from __future__ import annotations

from typing import TypedDict

from .._fs.source import Source
from .._logs.tail import tail
from . import record
from .logs import CLOUD_INIT_OUTPUT, GAVE_UP, KUBEADM_UNIT_PATH


class LastRun(TypedDict):
    what: str
    path: str
    causes: list[tuple[str, str]]  # id and message; none while kubeadm still runs


def last_run(files: Source, booted: bool) -> LastRun | None:
    """None unless a bootstrap is running, or has failed and nothing has joined the node since."""
    status = record.read_status(files)
    if not (status.state != record.SUCCEEDED if status else _may_have_failed(files, booted)):
        return None
    # Loading the diagnosis would cost every audit of a healthy node a fifth of a round trip.
    from .post_mortem import post_mortem

    return post_mortem(files, booted, status)


def _may_have_failed(files: Source, booted: bool) -> bool:
    if files.exists(record.KUBELET_CONF):
        return False
    return (booted and files.exists(KUBEADM_UNIT_PATH)) or any(
        GAVE_UP in line for line in tail(files, CLOUD_INIT_OUTPUT)
    )

"""The collector's reply, with what a rollout needs to know beside it."""

from __future__ import annotations

import os
import socket
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any, TypedDict

from .._apply.transaction import Transactions
from .._collect.collector import collect
from .._core.errors import NodereadyError
from .._host.gpus import runs_nvidia_containers
from .history import PastChange, Undoing, past_changes, undoing
from .record import RecordFile

# kubeadm's and OpenShift's static pods, then control planes that run as services.
_CONTROL_PLANE = (
    *(f"/etc/kubernetes/manifests/{name}{end}.yaml" for name in ("kube-apiserver", "etcd") for end in ("", "-pod")),
    *(f"/etc/systemd/system/multi-user.target.wants/{name}.service" for name in ("kube-apiserver", "etcd")),
)


class SwitchFacts(TypedDict):
    record: dict[str, Any] | None  # a Record
    past_changes: list[PastChange]
    undoing: Undoing
    control_plane: bool
    nvidia: bool
    hostname: str
    machine_id: str


def survey(request: dict[str, Any]) -> dict[str, Any]:
    """`undo` is the label of the run to undo, or empty."""
    transactions = Transactions(os.path.expanduser(request["root"]), request.get("sealed"))
    disk, file = transactions.disk, RecordFile(transactions.disk)
    # A step whose controller died may still be at work.
    with transactions.locked() if file.exists() else nullcontext():
        reply = collect(request)
        try:
            record, past = file.load(), past_changes(transactions.backups)
            undo = undoing(transactions, request["undo"]) if request["undo"] else Undoing(changes=[], problem="")
        except OSError as error:
            raise NodereadyError(f"{error.filename}: {error.strerror}; run with become") from None
    booted = reply["facts"]["booted"]
    reply["facts"]["switch"] = SwitchFacts(
        record=asdict(record) if record else None,
        past_changes=past,
        undoing=undo,
        control_plane=any(disk.exists(path) for path in _CONTROL_PLANE),
        nvidia=booted and runs_nvidia_containers(),
        hostname=socket.gethostname() if booted else "",
        machine_id=(disk.read_text("/etc/machine-id") or "").strip() if booted else "",
    )
    return reply

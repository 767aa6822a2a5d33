"""The collector's reply, with what a rollout needs to know beside it."""

from __future__ import annotations

import os
import socket
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

from .._apply.backups import APPLIED
from .._apply.rollback import roll_back
from .._apply.transaction import Transactions
from .._collect.collector import collect
from .._core.errors import NodereadyError
from .record import RecordFile
from .services import runs_nvidia_containers

# kubeadm's and OpenShift's static pods, then control planes that run as services.
_CONTROL_PLANE = (
    *(f"/etc/kubernetes/manifests/{name}{end}.yaml" for name in ("kube-apiserver", "etcd") for end in ("", "-pod")),
    *(f"/etc/systemd/system/multi-user.target.wants/{name}.service" for name in ("kube-apiserver", "etcd")),
)


def survey(request: dict[str, Any]) -> dict[str, Any]:
    """With `undo`, a run's label or "", it also says what undoing that run takes and which runs there are."""
    transactions = Transactions(os.path.expanduser(request["root"]))
    disk, file = transactions.disk, RecordFile(transactions.disk)
    # A step whose controller died may still be at work.
    with transactions.locked() if file.exists() else nullcontext():
        reply = collect(request)
        try:
            record = file.load()
            undo = None if request["undo"] is None else _undoing(transactions, request)
        except OSError as error:
            raise NodereadyError(f"{error.filename}: {error.strerror}; run with become") from None
    booted = reply["facts"]["booted"]
    reply["facts"]["switch"] = {
        "record": asdict(record) if record else None,
        "undo": undo,
        "control_plane": any(disk.exists(path) for path in _CONTROL_PLANE),
        "nvidia": booted and runs_nvidia_containers(),
        "hostname": socket.gethostname() if booted else "",
        "machine_id": (disk.read_text("/etc/machine-id") or "").strip() if booted else "",
    }
    return reply


def _undoing(transactions: Transactions, request: dict[str, Any]) -> dict[str, Any]:
    applied = [transactions.backups.load(each) for each in transactions.backups.ids(APPLIED)]
    runs = list(dict.fromkeys(backup.run for backup in applied if backup.run))
    if request["undo"] not in runs:
        return {"runs": runs, "files": [], "restart_required": [], "changes_driver": False}
    options = {"root": transactions.disk.root, "backup": None, "run": request["undo"], "allow_disruption": "drain"}
    preview = roll_back({**options, "daemon_reload": False}, check_mode=True, diff_mode=request["diff"])
    changes_driver = any(backup.changes_driver for backup in applied if backup.run == request["undo"])
    return {**preview, "runs": runs, "changes_driver": changes_driver}

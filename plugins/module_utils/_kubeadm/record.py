"""The status file, which the kubeadm module and the first-boot guard write and the audit reads."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass, fields

from .._core.errors import FileProblem
from .._fs.disk import DiskFiles
from .._fs.files import Files
from .._fs.source import Source

FORMAT = 1
STATUS_PATH = "/var/lib/nodeready/bootstrap.json"
LOG_PATH = "/var/log/nodeready/kubeadm.log"
LOCK_PATH = "/run/nodeready/kubeadm.lock"
KUBELET_CONF = "/etc/kubernetes/kubelet.conf"
RUNNING, OVERDUE, FAILED, SUCCEEDED = "running", "overdue", "failed", "succeeded"


@dataclass(frozen=True)
class Status:
    state: str = RUNNING
    command: str = ""
    source: str = "module"  # or guard
    started: int = 0  # seconds since the epoch
    pid: int = 0  # of whatever keeps the deadline
    boot_id: str = ""
    phase: str = ""
    timed_out: bool = False
    exit_code: int = 0
    cause: str = ""
    message: str = ""
    # kubelet.conf's time of modification at the end, or 0. Another value later means another bootstrap since.
    kubelet_conf: int = 0


def kubelet_conf_stamp(files: Files) -> int:
    entry = files.stat(KUBELET_CONF)
    return int(entry.mtime) if entry else 0


def boot_id(files: Files) -> str:
    return (files.read_text("/proc/sys/kernel/random/boot_id") or "").strip()


def is_in_progress(status: Status, files: Source) -> bool:
    if status.state not in (RUNNING, OVERDUE) or not files.is_live or status.boot_id != boot_id(files):
        return False
    return files.exists(f"/proc/{status.pid}")


def read_status(files: Files) -> Status | None:
    text = files.read_text(STATUS_PATH)
    if text is None:
        return None
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileProblem(STATUS_PATH, "it is not JSON; remove it", getattr(error, "lineno", None)) from None
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise FileProblem(STATUS_PATH, "it has no format version; remove it")
    if data["format"] > FORMAT:
        raise FileProblem(STATUS_PATH, f"its format {data['format']} is newer than {FORMAT}; upgrade nodeready.k8s")
    values = {each.name: data.get(each.name, each.default) for each in fields(Status)}
    for each in fields(Status):
        if type(values[each.name]) is not type(each.default):
            raise FileProblem(STATUS_PATH, f"{each.name} has a value of the wrong type; remove the file")
    return Status(**values)


def path_on(files: DiskFiles, path: str) -> str:
    return files.host_path(files.resolve(path))


def open_private(path: str) -> int:
    """An empty file that only its owner can read."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600)
    os.fchmod(descriptor, 0o600)
    return descriptor


def write_status(files: DiskFiles, status: Status) -> None:
    path = path_on(files, STATUS_PATH)
    with os.fdopen(open_private(path + ".new"), "w") as stream:
        stream.write(json.dumps({"format": FORMAT, **asdict(status)}, indent=2) + "\n")
        stream.flush()
        os.fsync(stream.fileno())
    os.replace(path + ".new", path)

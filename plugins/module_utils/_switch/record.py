"""The node's own note of a repair in progress, from which any later run can finish it."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from .._apply.atomic import Metadata, put
from .._apply.backups import STATE_FOLDER
from .._core.errors import FileProblem
from .._fs.change import Content
from .._fs.disk import DiskFiles
from .._host.daemons import KUBELET_ROOT

RECORD_PATH = STATE_FOLDER + "/rollout.json"
FORMAT_VERSION = 1
# In BEGUN the node may be cordoned, and nothing else has happened. The -ING stages have files or services in flux.
BEGUN, SWITCHING, SWITCHED, UNDOING, UNDONE = "begun", "switching", "switched", "undoing", "undone"


@dataclass(frozen=True)
class Cycle:
    """What makes a change take effect, and so also its undoing."""

    restart: list[str] = field(default_factory=list)  # units, in order
    start: list[str] = field(default_factory=list)  # the daemons that should run; other units stay stopped if they are
    watch: list[str] = field(default_factory=list)  # the daemons that must stay up
    reload: bool = False
    remove_pods: bool = False
    kubelet: str = ""  # its unit
    socket: str = ""  # empty when the runtime need not answer
    protocol: str = "cri"
    kubelet_root: str = KUBELET_ROOT
    # The kubelet's records of what its pods were given, which go with the pods.
    checkpoints: list[str] = field(default_factory=list)
    # The CRI socket on which a sandbox must start, and whether it must also get a pod's network.
    trial_socket: str = ""
    trial_network: bool = False


@dataclass(frozen=True)
class Record:
    run: str
    undoes_run: bool
    # Also on the Node object while the cordon is ours.
    mark: str
    # The run's backups from this id on belong to this attempt.
    first_backup: str
    disruption: str
    cycle: Cycle
    stage: str = BEGUN
    # Whether the switch followed a drain. `disruption` cannot tell: a later run may have raised it.
    drained: bool = False
    # Why it is being undone.
    problem: str = ""
    # The pods that were removed and should come back: name by uid.
    pods: dict[str, str] = field(default_factory=dict)
    # The backups of earlier changes that only this switch puts into effect, and so undoes if it fails.
    taken_up: list[str] = field(default_factory=list)

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> Record:
        return cls(**{**wire, "cycle": Cycle(**wire["cycle"])})


class RecordFile:
    def __init__(self, disk: DiskFiles) -> None:
        self._path = disk.host_path(disk.resolve(RECORD_PATH))

    def exists(self) -> bool:
        return os.path.exists(self._path)

    def load(self) -> Record | None:
        try:
            with open(self._path, "rb") as stream:
                stored = json.load(stream)
            version = stored.pop("format_version")
            if version != FORMAT_VERSION:
                raise FileProblem(RECORD_PATH, f"it has format version {version}; upgrade nodeready.k8s")
            return Record.from_wire(stored)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise FileProblem(RECORD_PATH, "it is damaged; check the node and its cordon, then delete it") from None

    def save(self, record: Record, **changes: Any) -> Record:
        record = replace(record, **changes)
        text = json.dumps({"format_version": FORMAT_VERSION, **asdict(record)}, indent=1)
        put(self._path, Content(text.encode()), Metadata(0o600))
        return record

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path)

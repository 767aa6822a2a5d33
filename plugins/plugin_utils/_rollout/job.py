"""What one host is to go through, and how far it has got. Neither holds any file's text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypedDict

from ...module_utils._switch.cluster import Peers
from ...module_utils._switch.record import Cycle

# What decides a plan, beside the node itself.
CHOICES = {
    "only": list,
    "skip": list,
    "allow_disruption": str,
    "use_cluster": bool,
    "versions": dict,
    "runtime": str,
    "waivers": list,
    "nameservers": list,
    "follow_dhcp": bool,
    "purpose": str,
}

UNCHANGED, NOT_IN_PLAN, PLANNED, IN_PROGRESS = "unchanged", "not_in_plan", "planned", "in_progress"
REPAIRED, UNDONE = "repaired", "undone"
ROLLED_BACK, FAILED, REFUSED, UNREACHABLE = "rolled_back", "failed", "refused", "unreachable"
BAD = (ROLLED_BACK, FAILED, REFUSED, UNREACHABLE)


class Run(TypedDict):
    """What one run did to one host."""

    label: str
    time: str
    files: list[str]
    undone: bool


class Before(TypedDict):
    """A booted node's readiness before its switch."""

    errors: list[str]  # the ids of those that the switch is not meant to cure
    in_files: list[str]  # those that the plan leaves in the files, each as ID@PATH
    links: dict[str, str]  # the state of each


@dataclass(frozen=True)
class Job:
    choices: dict[str, Any] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)  # finding ids
    files: dict[str, list[str]] = field(default_factory=dict)  # by path: the fingerprints before and after
    inputs: dict[str, str] = field(default_factory=dict)  # fingerprints of what it rests on; only for a saved plan
    disruption: str = "none"
    cycle: Cycle = field(default_factory=Cycle)
    # The files are right already, and the daemons have yet to take them up.
    restart_anyway: bool = False
    takes_up: list[str] = field(
        default_factory=list
    )  # the backups of earlier changes that the restarts put into effect
    # As the node was when the plan was made. A drain changes both, and must not change the plan.
    runs_pods: bool = False
    nvidia: bool = False

    @property
    def has_work(self) -> bool:
        return bool(self.files or self.restart_anyway)

    @classmethod
    def from_wire(cls, wire: Mapping[str, Any]) -> Job:
        return cls(**{**wire, "cycle": Cycle(**wire["cycle"])})


@dataclass(frozen=True)
class Host:
    """Each step takes this and returns it, so the role keeps it in one variable."""

    status: str = UNCHANGED
    problem: str = ""
    advice: str = ""  # what to run next, where the status does not tell
    job: Job = field(default_factory=Job)
    remaining: list[dict[str, Any]] = field(default_factory=list)  # findings, each with the reason why it stays
    unknown: list[dict[str, str]] = field(default_factory=list)
    control_plane: bool = False
    hands_over: bool = False  # its backups' old contents, since it may become an image
    root: str = "/"
    # The run that this host was left in the middle of, or that the saved plan names.
    run: str = ""
    unfinished: bool = False
    touched: bool = False  # whether that run got further than the drain
    replacing: dict[str, Any] | None = None  # the Holder of that run, which is gone
    # For a rollback: the runs that it has, and the findings that undoing this one would bring back.
    runs: list[Run] = field(default_factory=list)
    brings_back: list[dict[str, Any]] = field(default_factory=list)
    # Its Node's name; empty when the cluster is not involved.
    node: str = ""
    machine_id: str = ""
    # For the limit on unavailable nodes: its name, if it has joined; whether it serves no pods; the cluster's count.
    known_as: str = ""
    down: bool = False
    peers: Peers | None = None
    before: Before | None = None
    # For the comparison with the cluster's ConfigMap: its possible names, and a digest of each repaired key.
    config_maps: list[str] = field(default_factory=list)
    kubelet_keys: dict[str, str] = field(default_factory=dict)
    # An earlier run stopped the kubelet, so no pod can have come since its drain.
    drained: bool = False
    mark: str = ""
    baseline: dict[str, Any] | None = None
    # Whether the node has dealt with `problem`, and whether that left it unfit to be uncordoned.
    settled: bool = False
    stuck: bool = False

    @property
    def drains(self) -> bool:
        return bool(self.node) and self.job.disruption == "drain"

    @property
    def is_out_of_service(self) -> bool:
        return self.down or self.unfinished or bool(self.peers and self.known_as in self.peers["unavailable"])

    @property
    def uses_capacity(self) -> bool:
        """Any restart may put a working node out of service."""
        return bool(self.known_as and self.job.cycle.watch) and not self.is_out_of_service

    def to_wire(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_wire(cls, wire: Mapping[str, Any]) -> Host:
        """Ansible adds keys of its own to a result."""
        known = {each.name: wire[each.name] for each in fields(cls) if each.name in wire}
        return cls(**{**known, "job": Job.from_wire(wire["job"]) if "job" in wire else Job()})

"""What it takes to put a change into effect on a node that is in service."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from ...module_utils._core.errors import Refusal
from ...module_utils._core.findings import DISRUPTIONS
from ...module_utils._host.daemons import KUBELET_ROOT
from ...module_utils._switch.record import Cycle
from ...module_utils._switch.survey import SwitchFacts
from ...module_utils._systemd.manager import is_unit_path
from .._components.base.daemon import Daemon
from .._components.cni.model import STANDARD_PLUGINS
from .._components.node import Node
from .._plan.drains import checkpoints_of
from .._plan.plan import Plan, known

# A kubelet that keeps exiting has a process now and then.
_SETTLED_SECONDS = 30
_DOCKERSHIM = "/run/dockershim.sock"
# Others look the pod up in the cluster, or hand it something that a real pod needs.
_SERVE_ANY_SANDBOX = (STANDARD_PLUGINS | {"flannel"}) - {"dhcp", "host-device", "static"}


def facts_of(node: Node) -> SwitchFacts:
    return cast(SwitchFacts, node.facts["switch"])


@dataclass(frozen=True)
class Needs:
    disruption: str
    why: str
    cycle: Cycle

    def require(self, node: Node, choices: Mapping[str, Any]) -> None:
        """Raises Refusal when the user has not allowed this, or we cannot do it."""
        if self.disruption == "reboot":
            raise Refusal("it needs a reboot; run the module nodeready.k8s.node_repair, then reboot the node")
        if DISRUPTIONS.index(self.disruption) > DISRUPTIONS.index(choices["allow_disruption"]):
            raise Refusal(
                f"it needs a {self.disruption} ({self.why}); add -e nodeready_allow_disruption={self.disruption}"
            )
        if self.disruption == "drain" and node.kubelet.joined and not choices["use_cluster"]:
            raise Refusal(f"it needs a drain ({self.why}), and nodeready_use_cluster is false")
        if self.cycle.remove_pods and node.kubelet.embedded:
            raise Refusal(
                f"its pods must be removed ({self.why}), and {node.provisioner.name} cannot stop its kubelet alone"
            )


def needs_of(plan: Plan, restarts: Sequence[str], *, harm: str, use_cluster: bool) -> Needs:
    """`harm` says why running pods would not survive the change itself, if they would not."""
    node = plan.before
    if not node.booted:
        return Needs("none", "", Cycle())
    daemons = {daemon.unit.name: daemon for daemon in node.daemons}
    restarts = [unit for unit in restarts if unit not in daemons or _should_run(node, daemons[unit])]
    outdated = any(running.as_loaded for unit in restarts if (running := node.running(unit)))
    reload = outdated or any(map(is_unit_path, plan.changed_paths))
    harm = harm or _harm_to_pods(node, restarts, reload=reload)
    kubelet = node.kubelet.unit.name
    # The scheduler may send a pod to an empty node at any moment.
    drain = harm and (node.runs_pods or (node.kubelet.joined and use_cluster))
    remove_pods = bool(harm and (drain or restarts))
    if remove_pods and kubelet in daemons:
        restarts = [*restarts, kubelet]
    ordered = [unit for unit in restarts if unit not in daemons] + [unit for unit in daemons if unit in restarts]
    watch = [unit for unit, daemon in daemons.items() if ordered and _must_stay_up(node, daemon, unit in ordered)]
    runtime = node.known_runtime
    answers = runtime and runtime.unit.name in watch and known(lambda: runtime.socket)
    runs_pods = kubelet in watch and (node.kubelet.joined or node.runs_pods)
    trial_socket = (answers if runtime and runtime.protocol == "cri" else _DOCKERSHIM) if answers and runs_pods else ""
    sides = (plan.before, plan.after)
    cycle = Cycle(
        restart=list(dict.fromkeys(ordered)),
        start=[unit for unit, daemon in daemons.items() if unit in ordered and _should_run(node, daemon)],
        watch=watch,
        reload=reload,
        remove_pods=remove_pods,
        kubelet=kubelet if kubelet in daemons else "",
        socket=answers or "",
        protocol=runtime.protocol if runtime else "cri",
        kubelet_root=known(lambda: node.kubelet.root_dir) or KUBELET_ROOT,
        # With no pod left they say nothing that is true, and a kubelet with other settings refuses them.
        checkpoints=sorted({path for side in sides for path in checkpoints_of(side)}) if remove_pods else [],
        trial_socket=trial_socket or "",
        trial_network=bool(trial_socket) and all(known(partial(_serves_any_sandbox, side)) for side in sides),
    )
    if drain:
        return Needs("drain", harm, cycle)
    return Needs("restart" if ordered else "none", f"of {', '.join(cycle.restart)}", cycle)


def _serves_any_sandbox(node: Node) -> bool:
    network = node.pod_network
    return bool(network and network.chosen and all(each.type in _SERVE_ANY_SANDBOX for each in network.plugins))


def _is_started(daemon: Daemon) -> bool:
    return daemon.running is None or daemon.running.state != "inactive"


def _should_run(node: Node, daemon: Daemon) -> bool:
    """On a node that has not joined, what is stopped stays stopped."""
    return node.kubelet.joined or _is_started(daemon)


def _must_stay_up(node: Node, daemon: Daemon, restarted: bool) -> bool:
    if node.kubelet.joined:
        return restarted or _is_started(daemon)
    if daemon is not node.kubelet:
        return _is_started(daemon)
    # Before a join the kubelet exits again and again by design, unless it runs static pods on its own.
    running, now = daemon.running, node.live["now"] if node.live else 0
    return bool(running and running.pid and (node.runs_pods or now - running.started > _SETTLED_SECONDS))


def _harm_to_pods(node: Node, restarts: Collection[str], *, reload: bool) -> str:
    runtime = node.known_runtime
    # NVIDIA/nvidia-container-toolkit#48: a reload rewrites the containers' device rules without the GPUs.
    if reload and facts_of(node)["nvidia"]:
        return "reloading systemd would cut the running containers off from their NVIDIA GPUs"
    if runtime is None or runtime.unit.name not in restarts:
        return ""
    if runtime.key == "docker" and known(lambda: _keeps_containers(runtime.settings)) is not True:
        return "without live-restore, restarting Docker stops every container"
    if runtime.key == "containerd" and runtime.unit.value("Service", "KillMode") not in ("process", "none"):
        return f"without KillMode=process, restarting {runtime.unit.name} kills every container's shim"
    return ""


def _keeps_containers(settings: Mapping[str, Any]) -> bool:
    return "live-restore" in settings and settings["live-restore"].value in (True, "true", None)


def merged(old: Cycle, new: Cycle) -> Cycle:
    """An unfinished cycle and a new one, as one. The kubelet stays last."""
    kubelet = new.kubelet or old.kubelet
    return Cycle(
        restart=sorted(dict.fromkeys([*old.restart, *new.restart]), key=lambda unit: unit == kubelet),
        start=list(dict.fromkeys([*old.start, *new.start])),
        watch=list(dict.fromkeys([*old.watch, *new.watch])),
        reload=old.reload or new.reload,
        remove_pods=old.remove_pods or new.remove_pods,
        kubelet=kubelet,
        socket=new.socket or old.socket,
        protocol=new.protocol if new.socket else old.protocol,
        kubelet_root=new.kubelet_root,
        checkpoints=sorted({*old.checkpoints, *new.checkpoints}),
        trial_socket=new.trial_socket or old.trial_socket,
        trial_network=new.trial_network if new.trial_socket else old.trial_network,
    )

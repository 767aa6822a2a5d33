"""What a report draws beside the findings: the order of the boot, and the files behind each side."""

from __future__ import annotations

from collections import deque
from typing import Any

from ...module_utils._systemd.cycles import find_cycles
from ...module_utils._systemd.graph import BootGraph, Edge
from .._boot.edits import KUBEADM_UNIT
from .._boot.gate import GATE_UNIT
from .._components.base.daemon import Daemon
from .._components.host.cloud_init import FINAL_STAGE
from .._components.node import Node
from .._plan.plan import known

# Every host's result stays in the controller's memory until the report is written.
MAX_CYCLES = 3
MAX_CYCLE_UNITS = 30
MAX_FILES = 30


def _units_that_matter(node: Node) -> list[str]:
    early = ("cloud-init-local.service", node.cloud_init.network_stage, "cloud-config.service")
    names = (*early, *(daemon.unit.name for daemon in node.daemons), GATE_UNIT, FINAL_STAGE, KUBEADM_UNIT)
    return list(dict.fromkeys(node.units.canonical(name) for name in names if node.boot.starts(name)))


def _waits_for(graph: BootGraph, unit: str, shown: set[str], skipped: set[Edge]) -> dict[str, list[Edge]]:
    """The nearest shown units that `unit` starts after, each with the shortest chain of edges to it."""
    reached: dict[str, Edge] = {}
    waiting = deque([unit])
    while waiting:
        for edge in graph.edges[waiting.popleft()].values():
            if edge.after not in reached and edge.after != unit and edge not in skipped:
                reached[edge.after] = edge
                waiting += [] if edge.after in shown else [edge.after]
    chains = {name: [edge] for name, edge in reached.items() if name in shown}
    for chain in chains.values():
        while chain[0].unit != unit:
            chain.insert(0, reached[chain[0].unit])
    return chains


def _reaches(order: dict[str, dict[str, list[Edge]]], starts: set[str], goal: str) -> bool:
    seen, waiting = set(starts), list(starts)
    while waiting and goal not in seen:
        fresh = order[waiting.pop()].keys() - seen
        seen |= fresh
        waiting += fresh
    return goal in seen


def _edge(chain: list[Edge], cycle: bool) -> dict[str, Any]:
    return {
        "unit": chain[0].unit,
        "after": chain[-1].after,
        "origin": str(chain[0].origin),
        "via": [edge.after for edge in chain[:-1]][:MAX_CYCLE_UNITS],
        "cycle": cycle,
    }


def describe_boot_order(node: Node) -> dict[str, Any]:
    """Edges that others imply are left out. Each cycle begins with the edge that its finding blames."""
    cycles = find_cycles(node.boot)[:MAX_CYCLES]
    units = _units_that_matter(node)
    units = list(dict.fromkeys([*units, *(edge.unit for cycle in cycles for edge in cycle[:MAX_CYCLE_UNITS])]))
    # A longer cycle ends in one edge that stands for all the rest.
    cut = MAX_CYCLE_UNITS - 1
    looped = [chain for cycle in cycles for chain in (*([edge] for edge in cycle[:cut]), cycle[cut:]) if chain]
    in_cycles = {edge for cycle in cycles for edge in cycle}
    order = {unit: _waits_for(node.boot, unit, set(units), in_cycles) for unit in units}
    drawn = {(chain[0].unit, chain[-1].after) for chain in looped}
    for unit, chains in order.items():
        for after in list(chains):
            if (unit, after) in drawn or _reaches(order, chains.keys() - {after}, after):
                del chains[after]
    edges = [_edge(chain, cycle=True) for chain in looped]
    edges += [_edge(chain, cycle=False) for chains in order.values() for chain in chains.values()]
    return {"units": units, "edges": edges}


def _files_of(daemon: Daemon) -> list[dict[str, str]]:
    if daemon.unit.state != "loaded":
        return []
    unit, *dropins = (file.path for file in daemon.unit.files)
    roles = {
        "unit": [unit],
        "drop-in": dropins,
        "environment": known(lambda: [f.path for f in daemon.service.environment_files if daemon.files.glob(f.path)]),
        "config": known(lambda: [path for path in daemon.sources if daemon.files.exists(path)]),
    }
    return [{"role": role, "path": path} for role, paths in roles.items() for path in (paths or [])[:MAX_FILES]]


def describe_reads(node: Node) -> dict[str, list[dict[str, str]]]:
    return {
        "runtime": known(lambda: _files_of(node.runtime)) or [],
        "kubelet": known(lambda: _files_of(node.kubelet)) or [],
    }

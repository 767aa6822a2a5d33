"""Eviction thresholds, reservations, and the managers that pin pods to processors and memory."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ...._formats.document import dotted
from ...._formats.go_values import FALSE, TRUE, cpu_set, quantity, seconds
from .values import Refused, Refuses, Rule, Values, needs_gate, one_of

_SIGNAL = re.compile(r"(?:memory|allocatableMemory|pid)\.available|(?:node|image)fs\.(?:available|inodesFree)")
_CONTAINER_SIGNALS, _CONTAINER_SIGNALS_FROM = ("containerfs.available", "containerfs.inodesFree"), (1, 29)
_RESOURCES = ("cpu", "memory", "ephemeral-storage", "pid")
_RESERVATIONS = ("kubeReserved", "systemReserved")
_SWITCHED_OFF = ("0%", "100%")
# Each option of the static policy: the release that brought it, and those in which it became beta and stable.
_CPU_OPTIONS = {
    "full-pcpus-only": (22, 23, 33),
    "distribute-cpus-across-numa": (23, 33, 99),
    "align-by-socket": (25, 99, 99),
    "distribute-cpus-across-cores": (31, 99, 99),
    "strict-cpu-reservation": (32, 33, 35),
    "prefer-align-cpus-by-uncorecache": (32, 34, 36),
}
_TOPOLOGY_OPTIONS = {"prefer-closest-numa-nodes": (26, 28, 32), "max-allowable-numa-nodes": (31, 31, 35)}
_OPTIONS_READ_THROUGH = (1, 34)


def _percentage(text: str) -> float | None:
    return float(text.rstrip("%")) if re.fullmatch(r"[-+]?(?:\d++\.?\d*+|\.\d++)%++", text) else None


def _why_no_amount(key: str, text: str) -> str | None:
    if key == "evictionSoftGracePeriod":
        time = seconds(text)
        return "is not a duration such as 90s" if time is None or time < 0 else None
    is_reclaim = key == "evictionMinimumReclaim"
    if text.endswith("%"):
        share = _percentage(text)
        fits = share is not None and (share > 0 if is_reclaim else 0 <= share <= 100)
        return None if fits else f"must be a percentage {'above 0' if is_reclaim else 'from 0 to 100'}"
    amount = quantity(text)
    if amount is None:
        return "is not a quantity such as 500Mi"
    return "must be above 0" if amount < 0 or (amount == 0 and not is_reclaim) else None


def _eviction(key: str) -> Rule:
    def rule(values: Values) -> Iterator[Refused]:
        for name, text, origin in values.members(key):
            is_new = name in _CONTAINER_SIGNALS and values.version >= _CONTAINER_SIGNALS_FROM
            known = is_new or _SIGNAL.fullmatch(name)
            if cause := _why_no_amount(key, text) if known else "is no eviction signal, such as memory.available":
                yield Refused(dotted((key, name[:60])), cause, origin)

    return rule


def _grace_periods(values: Values) -> Iterator[Refused]:
    for name, text, origin in values.members("evictionSoft"):
        if text not in _SWITCHED_OFF and name not in (values["evictionSoftGracePeriod"] or ()):
            yield Refused(dotted(("evictionSoft", name[:60])), "has no entry in evictionSoftGracePeriod", origin)


def _reservation(key: str) -> Rule:
    def rule(values: Values) -> Iterator[Refused]:
        for name, text, origin in values.members(key):
            # OpenShift fills the flag from a file that the boot writes.
            amount = 0 if not text and values.is_flag(key) else quantity(text)
            if name not in _RESOURCES:
                yield Refused(dotted((key, name[:60])), f"is none of {', '.join(_RESOURCES)}", origin)
            elif amount is None or amount < 0:
                yield Refused(dotted((key, name)), "is not a quantity such as 500Mi", origin)

    return rule


def _reserved(values: Values, resource: str) -> float:
    return sum(quantity(str((values[key] or {}).get(resource))) or 0 for key in _RESERVATIONS)


def _enforcements(values: Values) -> list[str]:
    kinds = ("", "-compressible") if values.version >= (1, 32) else ("",)
    return ["pods", *(f"{who}-reserved{kind}" for who in ("system", "kube") for kind in kinds)]


def _enforced(who: str) -> Iterator[Rule]:
    name, both = "enforceNodeAllocatable", {f"{who}-reserved", f"{who}-reserved-compressible"}
    cgroup = f"{who}ReservedCgroup"
    yield Refuses(name, f"has {who}-reserved, which needs {cgroup}", lambda v, s: both & set(s) and not v[cgroup])
    yield Refuses(name, f"can have only one of {' and '.join(sorted(both))}", lambda _, items: both <= set(items))
    yield Refuses("reservedSystemCPUs", f"cannot be set beside {cgroup}", lambda v, cpus: cpus and v[cgroup])


def _memory_limits(values: Values) -> list[tuple[Any, str, float | None]]:
    """The NUMA node, resource and amount of each reservation. A flag has 0:memory=1Gi,hugepages-1Gi=2Gi;1:..."""
    limits: list[tuple[Any, ...]] = []
    if values.is_flag("reservedMemory"):
        text = ";".join(flag.value or "" for flag in values.kubelet.flags.every("reserved-memory"))
        for node, _, items in (each.partition(":") for each in text.split(";") if each):
            limits += [(node, *item.partition("=")[::2]) for item in items.split(",")]
    else:
        for each in filter(None, values["reservedMemory"] or ()):
            limits += [(each.get("numaNode") or 0, *item) for item in (each.get("limits") or {}).items()]
    return [(node, str(resource), quantity(str(text))) for node, resource, text in limits]


def _has_bad_memory_limit(values: Values, _: Any) -> bool:
    limits = _memory_limits(values)
    is_repeated = len({limit[:2] for limit in limits}) < len(limits)
    return is_repeated or not all(size and re.match("memory$|hugepages-", name) for _, name, size in limits)


def _is_memory_unbalanced(values: Values, policy: str) -> bool:
    if policy != "Static" or values.lacks("MemoryManager"):
        return False
    given = values["evictionHard"]
    merges = given is None or (values.version >= (1, 33) and values["mergeDefaultEvictionSettings"])
    threshold = str((given or {}).get("memory.available", "100Mi" if merges else "0"))
    pinned = sum(size or 0 for _, name, size in _memory_limits(values) if name == "memory")
    if threshold.endswith("%"):  # A share of memory that only the running node knows.
        return not pinned
    return not pinned or abs(pinned - _reserved(values, "memory") - (quantity(threshold) or 0)) >= 1


def _options(key: str, stages: dict[str, tuple[int, int, int]], gates: str) -> Rule:
    def rule(values: Values) -> Iterator[Refused]:
        policy = key.removesuffix("Options")
        if not values.given(key) or values.version[:2] > _OPTIONS_READ_THROUGH or values.lacks(f"{gates}Options"):
            return
        for name, text, origin in values.members(key) if values[policy] != "none" else ():
            born, beta, stable = stages.get(name, (99, 99, 99))
            gate = f"{gates}{'Beta' if values.version.minor >= beta else 'Alpha'}Options"
            fits = text.isdecimal() and float(text) >= 8 if name.startswith("max-") else text in TRUE + FALSE
            if values.version.minor < born:
                yield Refused(dotted((key, name[:60])), "is no option of this release", origin)
            elif values.version.minor < stable and values.lacks(gate):
                yield Refused(dotted((key, name)), f"needs the feature gate {gate}", origin)
            elif not fits:
                wanted = "at least 8" if name.startswith("max-") else '"true" or "false"'
                yield Refused(dotted((key, name)), f"must be {wanted}", origin)

    return rule


RULES: tuple[Rule, ...] = (
    *map(_eviction, ("evictionHard", "evictionSoft", "evictionSoftGracePeriod", "evictionMinimumReclaim")),
    _grace_periods,
    *map(_reservation, _RESERVATIONS),
    Refuses(
        "qosReserved",
        "takes only memory, with a percentage from 0% to 100%",
        lambda _, given: not all(k == "memory" and re.fullmatch(r"0*(100|\d?\d)%", str(v)) for k, v in given.items()),
    ),
    Refuses(
        "enforceNodeAllocatable",
        "takes none alone, or pods, system-reserved and kube-reserved",
        lambda v, items: items != ["none"] and not set(items) <= set(_enforcements(v)),
    ),
    Refuses("enforceNodeAllocatable", "has an item twice", lambda _, items: len(set(items)) < len(items), (1, 31)),
    Refuses(
        "cgroupsPerQOS",
        "can be false only with an empty enforceNodeAllocatable",
        lambda v, on: not on and v["enforceNodeAllocatable"] not in ([], *([["none"]] if v.version >= (1, 31) else [])),
    ),
    *_enforced("system"),
    *_enforced("kube"),
    Refuses("reservedSystemCPUs", "is not a list of processors such as 0-1,8", lambda _, text: cpu_set(text) is None),
    one_of("cpuManagerPolicy", "none static", "CPUManager"),
    Refuses(
        "cpuManagerPolicy",
        "static needs reservedSystemCPUs, or cpu in kubeReserved or systemReserved",
        lambda v, policy: (
            policy == "static" and not (v.lacks("CPUManager") or v["reservedSystemCPUs"] or _reserved(v, "cpu"))
        ),
    ),
    needs_gate("cpuManagerPolicyOptions", "CPUManagerPolicyOptions"),
    Refuses(
        "cpuManagerPolicyOptions",
        "needs cpuManagerPolicy: static",
        lambda v, options: options and v["cpuManagerPolicy"] == "none",
    ),
    _options("cpuManagerPolicyOptions", _CPU_OPTIONS, "CPUManagerPolicy"),
    one_of("memoryManagerPolicy", "None Static", "MemoryManager"),
    Refuses(
        "reservedMemory",
        "takes memory and hugepages-SIZE, each above 0 and once for a NUMA node",
        _has_bad_memory_limit,
    ),
    Refuses(
        "memoryManagerPolicy",
        "Static needs reservedMemory that adds up to the memory of kubeReserved, systemReserved and evictionHard",
        _is_memory_unbalanced,
    ),
    one_of("topologyManagerPolicy", "none best-effort restricted single-numa-node"),
    one_of("topologyManagerScope", "container pod"),
    needs_gate("topologyManagerPolicy", "TopologyManager", harmless="none"),
    needs_gate("topologyManagerScope", "TopologyManager", harmless="container"),
    needs_gate("topologyManagerPolicyOptions", "TopologyManagerPolicyOptions"),
    _options("topologyManagerPolicyOptions", _TOPOLOGY_OPTIONS, "TopologyManagerPolicy"),
)

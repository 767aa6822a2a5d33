"""A set of edits, with what it takes for them to have effect."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from ...module_utils._core.errors import NodereadyError, Refusal
from ...module_utils._core.findings import DISRUPTIONS, Finding
from ...module_utils._fs.snapshot import Snapshot
from .._boot.edits import oom_score
from .._checks.runner import Verdict, run_checks
from .._components.base.daemon import Daemon
from .._components.base.runtime import Runtime
from .._components.node import Node
from .._components.systemd.dropin import Overruled
from .drains import DrainReason, drain_reasons

T = TypeVar("T")


class Withheld(Refusal):
    """A change that running pods do not survive, such as one of the cgroup driver."""


def known(value: Callable[[], T]) -> T | None:
    try:
        return value()
    except NodereadyError:
        return None


def drivers_of(node: Node) -> dict[str, str | None]:
    """By side, and by handler beside the default one."""
    handlers = known(lambda: node.handler_drivers) or {}
    return {
        "runtime": known(lambda: node.runtime.cgroup_driver.value),
        "kubelet": known(lambda: node.kubelet_driver.value),
        **{f"handler {name}": setting.value for name, setting in handlers.items()},
    }


def running_drivers(node: Node) -> dict[str, str | None]:
    sides = {"runtime": node.known_runtime, "kubelet": node.kubelet}
    return {side: each.running.cgroup_driver if each and each.running else None for side, each in sides.items()}


def _inputs(daemon: Daemon) -> object:
    """Everything a daemon takes in at its start."""
    return (
        known(lambda: [word.text for word in daemon.service.argv]),
        known(lambda: len(daemon.service.commands)),
        known(lambda: {name: variable.value.text for name, variable in daemon.service.variables.items()}),
        known(lambda: [(path, daemon.files.read_bytes(path)) for path in daemon.inputs]),
        oom_score(daemon).value if isinstance(daemon, Runtime) else None,
    )


def _require_one_name(files: Snapshot, path: str) -> None:
    """A file is replaced, not written into, so that a crash leaves no half of it. That would split a hard link."""
    entry = files.base.entry(path)
    if entry and entry.kind == "file" and entry.links > 1 and files.entry(path):
        quoted, copy = shlex.quote(path), shlex.quote(f"{path}.new")
        raise Refusal(
            f"{path} is a hard link, and its other names would keep the old contents. Find them with "
            f"`find / -xdev -samefile {quoted}` and make them symbolic links, or separate this one with "
            f"`cp -p {quoted} {copy} && mv {copy} {quoted}`"
        )


@dataclass(frozen=True)
class Plan:
    before: Node
    after: Node
    notes: tuple[str, ...] = ()
    # What the fixes asked for, beside what is worked out from the edits.
    extra_restarts: tuple[str, ...] = ()
    least_disruption: str = "none"
    # Lines that still win over what the edit wrote.
    overruled: tuple[Overruled, ...] = ()
    # What the edit's module returns, beside the keys that every changing module has.
    returns: Mapping[str, Any] = field(default_factory=dict)
    # It is not for the node's disk but for the tool that writes these files, so they may be regenerated ones.
    at_source: bool = False

    def then(self, edit: Edit) -> Plan:
        """This plan and a further edit on its result, as one."""
        step = edit(self.after)
        return Plan(
            self.before,
            step.after,
            (*self.notes, *step.notes),
            tuple(dict.fromkeys([*self.extra_restarts, *step.extra_restarts])),
            max(self.least_disruption, step.least_disruption, key=DISRUPTIONS.index),
            (*self.overruled, *step.overruled),
        )

    @property
    def files(self) -> Snapshot:
        return self.after.files

    @cached_property
    def changed_paths(self) -> list[str]:
        return [change.path for change in self.files.changes()]

    @cached_property
    def verdict(self) -> Verdict:
        """On the files as they will be."""
        return run_checks(self.after, running=False)

    @cached_property
    def changes_driver(self) -> bool:
        """Whether the edits give a side another driver than it runs with, or, if it does not run, than it had."""
        if not self.changed_paths:
            return False
        old, now, new = drivers_of(self.before), running_drivers(self.before), drivers_of(self.after)
        return any(
            new[side] not in (None, old.get(side), now.get(side)) and (now.get(side) or old.get(side)) for side in new
        )

    @cached_property
    def drain_reasons(self) -> list[DrainReason]:
        return drain_reasons(self.before, self.after) if self.edited_units else []

    @property
    def needs_drain(self) -> bool:
        return self.changes_driver or bool(self.drain_reasons)

    @cached_property
    def edited_units(self) -> frozenset[str]:
        """The daemons to which the edits give something else to start with."""
        if not self.changed_paths:
            return frozenset()
        old = {daemon.unit.name: daemon for daemon in known(lambda: self.before.daemons) or ()}
        return frozenset(
            daemon.unit.name
            for daemon in known(lambda: self.after.daemons) or ()
            if daemon.unit.name not in old or _inputs(daemon) != _inputs(old[daemon.unit.name])
        )

    @cached_property
    def restart_required(self) -> list[str]:
        """Units, in the order to restart them. A daemon that runs with a driver its files no longer give counts too."""
        if known(lambda: self.after.daemons) is None:
            return list(self.extra_restarts)
        after, stale = self.after, set(self.edited_units)
        new = drivers_of(after)
        for side, driver in running_drivers(after).items():
            if new[side] and (driver or drivers_of(self.before)[side]) != new[side]:
                stale.add(after.kubelet.unit.name)
                stale.update([after.runtime.unit.name] if side == "runtime" else [])
        if after.known_runtime and after.runtime.unit.name in stale:
            stale.update(daemon.unit.name for daemon in after.runtime.daemons)
        ordered = [daemon.unit.name for daemon in after.daemons if daemon.unit.name in {*stale, *self.extra_restarts}]
        return list(dict.fromkeys([*(unit for unit in self.extra_restarts if unit not in ordered), *ordered]))

    @property
    def disruption(self) -> str:
        needed = "drain" if self.needs_drain else "restart" if self.restart_required else "none"
        return max(needed, self.least_disruption, key=DISRUPTIONS.index)

    def new_errors(self, baseline: Verdict) -> list[Finding]:
        """Errors that the edits bring. An error may move to another line or file, but not multiply."""
        old = [(finding.id, finding.subject) for finding in baseline.errors()]
        return [finding for finding in self.verdict.errors() if (finding.id, finding.subject) not in old]

    def new_warnings(self, baseline: Verdict) -> list[Finding]:
        old = {(finding.id, finding.subject) for finding in baseline.findings}
        warnings = (finding for finding in self.verdict.findings if finding.severity == "warning")
        return [finding for finding in warnings if (finding.id, finding.subject) not in old]

    def require_allowed(self, allow_disruption: str) -> None:
        """Raises Refusal for an edit that would not last, or that running pods would not survive."""
        for path in self.changed_paths:
            _require_one_name(self.files, path)
            regenerated = self.before.provisioner.regenerates(path)
            if regenerated and not regenerated.editable and not self.at_source:
                raise Refusal(regenerated.explain(path).removesuffix("."))
        if not self.before.runs_pods or DISRUPTIONS.index(allow_disruption) >= DISRUPTIONS.index("drain"):
            return
        if self.changes_driver:
            raise Withheld(
                "this node runs pods, and once the file is changed any restart switches the cgroup driver, even an "
                "unplanned one; drain the node, then set `allow_disruption: drain`"
            )
        for reason in self.drain_reasons:
            raise Withheld(
                f"this node runs pods, and at any restart, even an unplanned one, a change of {reason.setting} "
                f"{reason.why}; drain the node, then set `allow_disruption: drain`"
            )

    def with_notes(self, notes: Iterable[str] = ()) -> Plan:
        """Adds these, and a note for each edited file that a provisioner will write again."""
        regenerated = ((path, self.before.provisioner.regenerates(path)) for path in self.changed_paths)
        every = (*self.notes, *notes, *(each.explain(path) for path, each in regenerated if each))
        return replace(self, notes=tuple(dict.fromkeys(every)))


Edit = Callable[[Node], Plan]


def judge(plan: Plan, allow_disruption: str = "none") -> Plan:
    """What every edit that a user asks for goes through before it is written.

    A new error is refused. A new warning may be intended, so it becomes a note.
    """
    notes = [each.message for each in plan.overruled]
    if not plan.changed_paths:
        return plan.with_notes(notes)
    plan.require_allowed(allow_disruption)
    stale = dict.fromkeys(path for each in plan.drain_reasons for path in each.checkpoints if plan.files.exists(path))
    notes += [f"Stop the kubelet and delete {path} before it starts again; remediate does so." for path in stale]
    if any(each.severity != "info" for each in plan.verdict.findings):
        baseline = run_checks(plan.before, running=False)
        for error in plan.new_errors(baseline):
            raise Refusal(f"this would leave the node broken ({error.id}): {error.message.removesuffix('.')}")
        notes += [f"New warning {each.id}: {each.message}" for each in plan.new_warnings(baseline)]
    return plan.with_notes(notes)


def plan_of(node: Node, edit: Callable[[Snapshot], Iterable[str] | None]) -> Plan:
    """`edit` changes the snapshot it is given, and may return notes for the user."""
    files = node.files.copy()
    notes = tuple(edit(files) or ())
    return Plan(node, node.on(files), notes)

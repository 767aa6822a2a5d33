"""One task's conversation with one node: collect, work out, apply."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

from ...module_utils._apply.transaction import Stale
from ...module_utils._collect.probes import INTERRUPTED, OLD_CONTENTS
from ...module_utils._core.errors import NodereadyError, Refusal
from ...module_utils._fs.snapshot import Snapshot
from .._checks.catalog import usual_paths
from .._components.base.options import Options
from .._components.base.provisioner import known_daemons
from .._components.node import Node
from .._components.releases import as_installed, upgrade_label
from .._input.arguments import require_meant
from .._plan.plan import Plan
from .._secrets.diff import diff_of
from .._secrets.modes import protect_secrets
from .._sources.recording import Recording
from .held_backups import backup_choices, exchange
from .verdicts import Verdicts

T = TypeVar("T")
# Takes `_collect` or `_apply` and a request; gives the module's reply.
Transport = Callable[[str, dict[str, Any]], dict[str, Any]]

MAX_ROUND_TRIPS = 12
MAX_REPLANS = 3
# Those that callers tell apart, and that are made from their text alone.
_ERRORS = {kind.__name__: kind for kind in (Stale, Refusal)}


def _as_installed(work: Callable[[Node], T], node: Node) -> T:
    node = as_installed(node)
    try:
        return work(node)
    except Refusal as refusal:
        if not upgrade_label(node):
            raise
        raise type(refusal)(
            f"{str(refusal).removesuffix('.')}. An edit must suit the installed releases. "
            f"If this one is for {upgrade_label(node)}, make it as a step of the upgrade."
        ) from None


@dataclass
class Session:
    transport: Transport
    module: str
    arguments: Mapping[str, Any]
    check_mode: bool = False
    diff_mode: bool = False
    _fetch: set[tuple[str, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        require_meant(self.arguments)

    def call(self, module: str, **request: Any) -> dict[str, Any]:
        reply = exchange(self.transport, module, {"root": self.arguments.get("root", "/"), **request})
        if "error" in reply:
            raise _ERRORS.get(reply["error_type"], NodereadyError)(reply["error"])
        return reply

    @cached_property
    def verdicts(self) -> Verdicts:
        """Nothing in another root or in a source is ever executed."""
        is_own = self.arguments.get("root", "/") == "/" and not self.arguments.get("source")
        return Verdicts(partial(self.call, "_verdict") if is_own else None)

    def examine(self, work: Callable[[Node], T], *, evidence: bool = False, backups: bool = False) -> T:
        """Gives `work(node)`, which must be pure and leave nothing lazy: it is repeated when it needs further files.

        The node has the releases that are installed, whatever `versions` previews.
        With `evidence`, a booted node also gives what proves its readiness: logs, conditions and answers.
        With `backups`, it says which of them hold old contents, as an image always does.
        """
        options = Options.from_arguments(self.arguments)
        wanted = asdict(options) | {"evidence": evidence, "backups": backups or options.purpose == "image"}
        for _ in range(MAX_ROUND_TRIPS):
            usual = {"paths": usual_paths(), "daemons": known_daemons()}
            reply = self.call("_collect", **usual, fetch=sorted(self._fetch), options=wanted)
            recording = Recording(reply["files"])
            try:
                result = _as_installed(work, Node(Snapshot(recording), reply["facts"], options))
            except Exception:  # Files that were not recorded seem absent or empty, which can fail in any way.
                if recording.is_whole:
                    raise
            if recording.is_whole:
                return result
            self._fetch |= recording.missing
        raise NodereadyError(f"the configuration names further files more than {MAX_ROUND_TRIPS} levels deep")

    def change(
        self, decide: Callable[[Node], tuple[Plan, dict[str, Any]]], *, evidence: bool = False
    ) -> dict[str, Any]:
        """Applies the plan that `decide` makes; gives its result with the keys that every changing module has."""
        recovered: list[str] = []
        for attempt in range(MAX_REPLANS):
            request, result = self.examine(lambda node: self._prepare(node, decide), evidence=evidence, backups=True)
            if self.check_mode or request is None:
                break
            given = {
                name: self.arguments[name] for name in ("daemon_reload", "allow_disruption") if name in self.arguments
            }
            try:
                reply = self.call("_apply", **given, **request)
            except Stale:
                if attempt == MAX_REPLANS - 1:
                    raise
                continue
            recovered += reply["recovered"]
            if request:
                result.update(backup=reply["backup"], reloaded=reply["reloaded"])
                result["notes"] += reply["notes"]
                if reply["sealed"] and not reply["backup"]:
                    result["changed"] = True
                    result["notes"].append("An earlier change's backup was moved from this disk to the controller.")
                break
        else:
            raise NodereadyError("an interrupted change could not be undone")
        if recovered:
            result["changed"] = True
            result["notes"].append(f"An interrupted change to {', '.join(recovered)} was undone first.")
        return result

    def _prepare(
        self, node: Node, decide: Callable[[Node], tuple[Plan, dict[str, Any]]]
    ) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        """The request for `_apply`: None when there is nothing to do, and empty when it must first recover."""
        if node.known_fact(INTERRUPTED) and not self.check_mode:
            return {}, {}
        plan, details = decide(node)
        verdicts, doubts = self.verdicts.require_accepted(plan)
        notes = [*plan.notes, *doubts, *protect_secrets(plan.files)]
        result = {
            "changed": bool(plan.changed_paths),
            "files": plan.changed_paths,
            "restart_required": plan.restart_required,
            "disruption": plan.disruption,
            "notes": notes,
            "backup": None,
            "reloaded": False,
            **({"verdicts": verdicts} if verdicts else {}),
            **({"diff": diff_of(plan.files)} if self.diff_mode and plan.changed_paths else {}),
            **details,
        }
        choices = backup_choices(node, self.module, self.arguments)
        if not plan.changed_paths:
            # A lost connection may have cut an earlier hand-over short.
            left = choices["hand_over"] and any((node.known_fact(OLD_CONTENTS) or {}).values())
            return (choices if left else None), result
        base = node.files.base
        record = {
            "module": self.module,
            "run": self.arguments.get("run") or "",
            "inputs": base.inputs() if isinstance(base, Recording) else {},
            "restarts": plan.restart_required,
            "changes_driver": plan.changes_driver,
            "disruption": plan.disruption,
        }
        changes = [change.to_wire() for change in plan.files.changes()]
        return {"changes": changes, "record": record, **choices}, result

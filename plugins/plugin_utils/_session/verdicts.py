"""The verdict of a node's own kubelet and runtime on their configuration."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ...module_utils._core.errors import NodereadyError, Refusal
from ...module_utils._systemd.launch import locate
from ...module_utils._verdict.attempt import Attempt, Request
from .._components.base.daemon import Daemon
from .._components.base.dry_run import Answer
from .._components.base.references import SYSTEMD_PATH
from .._plan.plan import Plan, known
from .._sources.recording import Recording

# Unlike a word of a sentence, a name or value has a digit, a mark or a capital inside it.
_NAME = re.compile(r"\w[\w./-]*[\dA-Z_./-][\w./-]*\w")


def _request(daemon: Daemon) -> Request | None:
    dry_run = daemon.dry_run
    if dry_run is None or daemon.embedded or (daemon.version or (0,)) < dry_run.since:
        return None
    launch = daemon.launch
    program = locate(daemon.files, launch.program)
    if program is None:
        return None
    return Request(
        argv=[program, *(word.text for word in launch.arguments), *dry_run.arguments],
        environment={
            "PATH": ":".join(SYSTEMD_PATH),
            **{name: each.value.text for name, each in launch.variables.items()},
        },
        folder="/" + daemon.unit.value("Service", "WorkingDirectory").lstrip("-/~"),
        files={path: base64.b64encode(data).decode() for path, data in daemon.start_files.items()},
        folders=daemon.start_folders,
        accepted=dry_run.accepted,
        complaint=dry_run.complaint,
    )


def _names(request: Request | None) -> set[str]:
    if request is None:
        return set()
    texts = (base64.b64decode(data).decode(errors="replace") for data in request["files"].values())
    return set(_NAME.findall(" ".join((*request["argv"], *texts))))


class Verdicts:
    """`call` runs the module `_verdict`, and is None for a root in which nothing may be executed."""

    def __init__(self, call: Callable[..., dict[str, Any]] | None) -> None:
        self._call = call
        self._attempts: dict[str, Attempt] = {}

    def ask(self, daemons: Sequence[Daemon]) -> list[tuple[Daemon, Answer]]:
        """The answers of those that can be asked. It is safe inside `Session.examine`, which may repeat it."""
        asked = [(each, request) for each in daemons if self._call and (request := known(partial(_request, each)))]
        bases = (daemon.files.base for daemon, _ in asked)
        if self._call is None or any(isinstance(base, Recording) and base.missing for base in bases):
            return []
        if new := {key: request for _, request in asked if (key := json.dumps(request)) not in self._attempts}:
            try:
                attempts = self._call(attempts=[*new.values()])["attempts"]
            except NodereadyError as error:
                attempts = [Attempt(obstacle=str(error), passed=False, complaints=[])] * len(new)
            self._attempts.update(zip(new, attempts, strict=True))
        return [
            (daemon, daemon.dry_run.answer(self._attempts[json.dumps(request)], is_whole=daemon.is_configured))
            for daemon, request in asked
            if daemon.dry_run
        ]

    def require_accepted(self, plan: Plan) -> tuple[list[dict[str, str]], list[str]]:
        """Raises Refusal when a program refuses what the plan brings. Gives the `verdicts` of a result, and notes."""
        rows, notes = [], []
        units = plan.edited_units if self._call else ()
        edited = [each for each in plan.after.daemons if each.unit.name in units] if units else []
        for daemon, answer in self.ask(edited):
            if answer.state == "refused":
                if self._is_new(answer, daemon, daemon.on(plan.before.files)):
                    raise Refusal(f"this node's own {daemon.name} refuses the new configuration: {answer.words}")
                notes.append(f"This node's {daemon.name} has a fault that this change does not fix: {answer.words}")
            rows.append({"program": daemon.name, "answer": answer.state, "detail": answer.words})
        return rows, notes

    def _is_new(self, refusal: Answer, after: Daemon, before: Daemon) -> bool:
        """A program names its first fault only, so mending one can bring out another that was there all along."""
        earlier = next((answer for _, answer in self.ask([before])), Answer("unknown"))
        if earlier.state == "accepted":
            return True
        brought = _names(_request(after)) - _names(known(lambda: _request(before))) - set(_NAME.findall(earlier.words))
        return not brought.isdisjoint(_NAME.findall(refusal.words))

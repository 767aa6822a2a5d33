"""Stands in for the `_collect` module: runs the collector over what sh has brought, and fetches what that lacked."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from ...module_utils._collect.collector import collect_from
from ...module_utils._collect.live import Live, observe
from ...module_utils._collect.probes import LIVE, PROBES, Context, Probe
from ...module_utils._core import wire
from ...module_utils._core.errors import NodereadyError
from ...module_utils._fs.layouts import is_sysroot, with_extensions
from .answers import Answers, Call
from .files import ShellFiles
from .script import first_calls, script
from .system import ShellSystem

_MAX_ROUND_TRIPS = 24
_NEEDS_PYTHON = (
    "this root holds ostree deployments or system extensions, and reading those needs Python on the host. "
    "Give the disk image as `source` (nodeready_source), or audit the booted machine."
)


class ShellCollector:
    """For one task. `run` takes a script, and gives what it printed on the node."""

    def __init__(self, run: Callable[[str], str]) -> None:
        self._run = run
        self._answers = Answers()
        self._round_trips = 0

    def __call__(self, request: dict[str, Any]) -> dict[str, Any]:
        """The first reply may be provisional, so that one round trip fetches what the collector and the checks miss."""
        return wire.unpack(wire.answer(self._collect, wire.pack(request)))

    def _collect(self, request: dict[str, Any]) -> dict[str, Any]:
        answers = self._answers
        if not self._round_trips:
            self._ask(request["root"], first_calls(request))
            reply = self._replay(request)
            reply["files"]["provisional"] = bool(answers.pending)
            return reply
        while True:
            if answers.pending:
                self._ask(request["root"], [*sorted(answers.pending), *_fetching(request["fetch"])])
            reply = self._replay(request)
            if not answers.pending:
                return reply

    def _replay(self, request: dict[str, Any]) -> dict[str, Any]:
        system = ShellSystem(self._answers)
        if request.get("as_booted") and not system.files.is_live and _is_put_together_at_boot(system.files):
            raise NodereadyError(_NEEDS_PYTHON)
        return collect_from(system.files, request, _probes(system))

    def _ask(self, root: str, wanted: Iterable[Call]) -> None:
        answers, mark = self._answers, secrets.token_hex(16)
        self._round_trips += 1
        if self._round_trips > _MAX_ROUND_TRIPS:
            raise NodereadyError(f"the configuration names further files more than {_MAX_ROUND_TRIPS} levels deep")
        calls = [call for call in dict.fromkeys(wanted) if call not in answers.made]
        answers.take(self._run(script(root, mark, calls)), mark)
        if ("no_root",) in answers.told:
            raise NodereadyError(f"root {root!r} is not a directory")
        answers.made.update(calls)
        answers.pending.clear()


def _is_put_together_at_boot(files: ShellFiles) -> bool:
    """The script masks secrets by their paths, which differ in such a root."""

    def refuse(*_: object) -> NoReturn:
        raise NodereadyError(_NEEDS_PYTHON)

    return is_sysroot(files) or with_extensions(files, refuse) is not files


def _probes(system: ShellSystem) -> list[Probe[Any]]:
    def live(context: Context) -> Live | None:
        if not context.booted:
            return LIVE.observe(context)
        return observe(context.units, context.daemons, context.options, system)

    return [Probe(LIVE.name, live) if probe is LIVE else probe for probe in PROBES]


def _fetching(pairs: Iterable[tuple[str, str]]) -> list[Call]:
    """Whatever a file that the checks asked for names is likely to be asked for next."""
    return [("read_and_follow" if operation == "read" else f"want_{operation}", path) for operation, path in pairs]

"""A repair's steps on the node. Each is one module run under the lock, and outlives the controller."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, Callable

from .._apply import backups
from .._apply.retention import hand_over, prune
from .._apply.transaction import Transactions
from .._core.errors import NodereadyError, Refusal
from .._fs.change import Change
from . import health
from .record import BEGUN, SWITCHED, SWITCHING, UNDOING, UNDONE, Cycle, Record, RecordFile
from .services import Services

# A disk can fill up or turn read-only after the kubelet was stopped.
_FAULTS = (NodereadyError, OSError)


class Steps:
    def __init__(self, request: dict[str, Any], services: Callable[[Cycle, float], Services] = Services) -> None:
        self.request = request
        self.transactions = Transactions(os.path.expanduser(request["root"]), request.get("sealed"))
        self.file = RecordFile(self.transactions.disk)
        self._make_services = services

    def _services(self, record: Record) -> Services:
        return self._make_services(record.cycle, self.request["timeout"])

    def perform(self) -> dict[str, Any]:
        steps = {"begin": self.begin, "switch": self.switch, "confirm": self.confirm, "finish": self.finish}
        with self.transactions.locked():
            return steps[self.request["step"]]()

    def _open(self) -> Record:
        """An unfinished record hands on its cordon, its stage and the pods that it owes."""
        run, undoes_run, old = self.request["run"], self.request["undoes_run"], self.file.load()
        wanted = {"disruption": self.request["disruption"], "cycle": Cycle(**self.request["cycle"])}
        first_backup = self.transactions.backups.next_id()
        if old is None:
            return self.file.save(Record(run, undoes_run, run, first_backup, **wanted))
        if old.undoes_run or undoes_run:
            stage = SWITCHING if old.stage == UNDOING else old.stage
            return self.file.save(old, run=run, undoes_run=undoes_run, first_backup=first_backup, stage=stage, **wanted)
        return self.file.save(old, **wanted)

    def begin(self) -> dict[str, Any]:
        return {"mark": self._open().mark}

    def switch(self) -> dict[str, Any]:
        """Writes, restarts and waits for health; without health it goes back at once."""
        record = self._open()
        if record.stage == UNDOING:
            return self._go_back(record, record.problem)
        changes = [Change.from_wire(wire) for wire in self.request["changes"]]
        undone = self._backups(record, since="0") if record.undoes_run else []
        self.transactions.require_undoable(undone)

        def write() -> None:
            self.transactions.recover()
            self.transactions.undo(undone)
            if changes:
                self.transactions.apply(changes, run=record.run, **self.request["backup"])

        try:
            kept = {} if record.undoes_run else health.pods_to_keep(self._services(record))
            if changes or undone or self.request["restart_anyway"] or record.stage == SWITCHING:
                taken_up = sorted({*record.taken_up, *self.request["takes_up"]})
                record = self.file.save(
                    record, stage=SWITCHING, drained=record.disruption == "drain", taken_up=taken_up
                )
                record = self._cycle(record, write)
                record = self.file.save(record, stage=SWITCHED)
            return {"baseline": self._wait_for_health(record, kept)}
        except _FAULTS as error:
            return self._go_back(self.file.load() or record, _explain(error))

    def confirm(self) -> dict[str, Any]:
        """Watches for the rest of the period. A `problem` that was seen elsewhere sends the node back too."""
        record, problem = self.file.load(), self.request["problem"]
        if record is None:
            raise Refusal("another run has finished this node's repair meanwhile")
        if not problem and self.request["baseline"]:
            try:
                baseline = health.Baseline(**self.request["baseline"])
                health.watch(self._services(record), baseline, record.pods, self.request["period"])
            except NodereadyError as error:
                problem = str(error)
        return self._go_back(record, problem) if problem else {}

    def finish(self) -> dict[str, Any]:
        self.file.delete()
        pruned = prune(self.transactions.backups, self.request["keep"])
        return {"pruned": pruned, "sealed": hand_over(self.transactions.backups) if self.request["hand_over"] else {}}

    def _backups(self, record: Record, since: str) -> list[backups.Backup]:
        store = self.transactions.backups
        applied = (store.load(each) for each in store.ids(backups.APPLIED) if int(each) >= int(since))
        return [backup for backup in applied if backup.run == record.run]

    def _to_undo(self, record: Record) -> list[backups.Backup]:
        """Newest first. What the switch took up is left if someone has edited it since."""
        store, ours = self.transactions.backups, self._backups(record, record.first_backup)
        self.transactions.require_undoable(ours)
        with suppress(NodereadyError):
            every = [*ours, *(store.load(each) for each in store.ids(backups.APPLIED) if each in record.taken_up)]
            self.transactions.require_undoable(every)
            return every
        return ours

    def _cycle(self, record: Record, write: Callable[[], None]) -> Record:
        cycle, services = record.cycle, self._services(record)
        pods_left = cycle.remove_pods and bool(cycle.socket)
        if cycle.remove_pods:
            services.stop_kubelet()
        if pods_left and services.runtime_answers():
            if record.stage != UNDOING:
                running = {sandbox.uid: sandbox.name for sandbox in services.sandboxes() if sandbox.ready}
                record = self.file.save(record, pods={**record.pods, **running})
            try:
                services.remove_pods()
                pods_left = False
            except NodereadyError:
                # The way back must not end at a runtime that our change has crippled.
                if record.stage != UNDOING:
                    raise
        write()
        if cycle.reload:
            services.reload()
        for unit in cycle.restart:
            if unit != cycle.kubelet:
                services.restart(unit)
        if cycle.kubelet in cycle.restart:
            if cycle.watch != [cycle.kubelet]:  # A unit that carries both starts its runtime itself.
                services.wait_for_runtime()
            try:
                if pods_left and services.has_pod_processes():  # They outlived a runtime that was down.
                    services.remove_pods()
            except NodereadyError:
                if record.stage != UNDOING:
                    raise
            if cycle.remove_pods:
                services.remove_checkpoints()
            services.restart(cycle.kubelet)
        return record

    def _wait_for_health(self, record: Record, kept: dict[str, int]) -> dict[str, Any] | None:
        if not record.cycle.watch:
            return None
        return asdict(health.wait_for_health(self._services(record), record.pods, kept))

    def _go_back(self, record: Record, problem: str) -> dict[str, Any]:
        """`stuck` says why the node is not well afterwards either."""
        reply = {"problem": problem, "rolled_back": False, "stuck": ""}
        if record.stage == BEGUN:
            return reply
        if record.undoes_run and record.stage == SWITCHED:
            return {**reply, "stuck": "its files are as they were before the run, and a rollback is not undone"}
        try:
            if record.stage != UNDONE:
                ours = [] if record.undoes_run else self._to_undo(record)
                goes_back = bool(ours) or record.stage == UNDOING
                if record.stage == SWITCHED and not goes_back:
                    return {
                        **reply,
                        "stuck": "its files were edited by other means, so there is no backup to go back to",
                    }
                record = self._note(record, stage=UNDOING, problem=problem)

                def write() -> None:
                    self.transactions.recover()
                    self.transactions.undo(ours)
                    reply["rolled_back"] = goes_back

                try:
                    self._cycle(record, write)
                except _FAULTS:
                    # With the old files back and no restart possible, the next run must be free to try a repair.
                    with suppress(*_FAULTS):
                        if not self._backups(record, record.first_backup):
                            self.file.save(record, stage=SWITCHING)
                    raise
                record = self._note(record, stage=UNDONE)
            self._wait_for_health(record, kept={})
        except _FAULTS as error:
            reply["stuck"] = _explain(error)
        return reply

    def _note(self, record: Record, **changes: Any) -> Record:
        """The way back matters more than its record."""
        record = replace(record, **changes)
        with suppress(OSError):
            self.file.save(record)
        return record


def _explain(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or backups.STATE_FOLDER}: {error.strerror}"
    return str(error)

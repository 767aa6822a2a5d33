"""The whole job: see where the node stands, wait for the runtime, run kubeadm, retry what may pass, diagnose."""

from __future__ import annotations

import fcntl
import os
import shlex
import shutil
import time
from contextlib import contextmanager, suppress
from typing import Any, Iterator

from .._core.errors import NodereadyError
from .._core.findings import Finding
from .._core.origin import Origin
from .._core.process import run as run_program
from .._core.version import parse_version
from .._cri import probe
from .._cri.transport import Deadline
from .._fs.disk import DiskFiles
from .._systemd.launch import BINARY_FOLDERS
from . import endpoints, record, rules
from .attempt import Recorder, run_attempt
from .diagnosis import diagnose, may_pass
from .evidence import Evidence
from .investigation import investigate
from .membership import FRESH, HALF_JOINED, JOINED, MANIFESTS, Membership, assess, from_files
from .request import Request, render_documents
from .signatures import HARMLESS_PHASES, RESET, RUNTIME, STARTUP
from .supervisor import Interrupted, Report, supervised

CONFIG_PATH = "/run/nodeready/kubeadm.yaml"
# Enough for every step and error. From 8 on, kubeadm prints request bodies, in which a token cannot be recognised.
_VERBOSITY = "--v=5"
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 2, 30
# Long enough for a restart with another configuration, which is all that ends a disabled CRI.
_DISABLED_CRI_SECONDS = 10
_POLL_SECONDS = 0.2
_WRAP_UP_SECONDS = 60


def run_job(request: Request, check_mode: bool = False, root: str = "/") -> dict[str, Any]:
    """The module's result. It has failed if it has findings."""
    job = _Job(request, root)
    if check_mode and not job.outwait_another():
        return job.still_running()
    if check_mode or not job.another_is_running():
        membership = job.membership()
        verdict = job.verdict(membership)
        if verdict or check_mode:
            return verdict or job.result(membership.state, changed=True)
    return supervised(job.run, job.deadline.left + _WRAP_UP_SECONDS)


class _Job:
    def __init__(self, request: Request, root: str) -> None:
        self._request, self._root = request, root
        self.deadline = Deadline(request.timeout)
        self._began = time.monotonic()
        self._attempts = 0
        self._state_before = FRESH
        self._has_reset = False
        self._sockets: list[probe.Endpoint] = []

    @property
    def _files(self) -> DiskFiles:
        return DiskFiles(self._root)

    def another_is_running(self) -> bool:
        status = record.read_status(self._files)
        return status is not None and record.is_in_progress(status, self._files)

    def outwait_another(self) -> bool:
        """Until it has ended, its files say nothing about the node."""
        while self.another_is_running():
            if not self.deadline.left:
                return False
            time.sleep(_POLL_SECONDS)
        return True

    def still_running(self) -> dict[str, Any]:
        message = f"An earlier kubeadm is still running; see {record.STATUS_PATH}."
        return self.result(HALF_JOINED, [rules.TIMED_OUT.found(message)], timed_out=True, left_running=True)

    def membership(self) -> Membership:
        return assess(self._files, record.read_status(self._files), endpoints.init_finished)

    def verdict(self, membership: Membership) -> dict[str, Any] | None:
        """The result, where kubeadm is not to be run."""
        self._state_before = membership.state
        if membership.state == JOINED:
            return self.result(JOINED, server=membership.server, notes=self._other_cluster(membership))
        if membership.state == FRESH or (self._request.reset and not membership.protected):
            return None
        message = f"This node is half-joined: {membership.reason}."
        if membership.protected:
            message += " It holds etcd data and no failure is on record, so `reset: true` does not apply to it."
        return self.result(HALF_JOINED, [rules.LEFTOVERS.found(message, Origin("/etc/kubernetes"))])

    def _other_cluster(self, membership: Membership) -> list[str]:
        """Only for a worker: a control plane's kubelet often talks to its own API server."""
        asked, joined = self._request.endpoint, (membership.server or "").rpartition("://")[2].rstrip("/")
        if not asked or joined in (asked, f"{asked}:{endpoints.API_PORT}") or self._files.exists(MANIFESTS[0]):
            return []
        return [f"This node has joined through {joined}, not {asked}. It was left as it is."]

    def result(self, state: str, findings: list[Finding] | None = None, **more: Any) -> dict[str, Any]:
        return {
            "changed": False,
            "state": state,
            "state_before": self._state_before,
            "timed_out": False,
            "left_running": False,
            "phase": None,
            "exit_code": None,
            "runs": self._attempts,
            "elapsed": round(time.monotonic() - self._began, 1),
            "last_lines": [],
            "findings": [finding.as_dict() for finding in findings or []],
            **more,
        }

    def run(self, report: Report) -> None:
        with self._turn() as has_turn:
            if has_turn:
                membership = self.membership()
                result = self.verdict(membership) or self._bootstrap(membership, report)
            else:
                result = self.still_running()
        report(result)

    @contextmanager
    def _turn(self) -> Iterator[bool]:
        """Waits for an earlier run, such as one whose SSH connection dropped, or the first-boot guard's."""
        with os.fdopen(record.open_private(record.path_on(self._files, record.LOCK_PATH)), "w") as lock:
            has_turn = False
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    has_turn = not self.another_is_running()
                if has_turn or not self.deadline.left:
                    break
                time.sleep(_POLL_SECONDS)
            yield has_turn

    def _bootstrap(self, membership: Membership, report: Report) -> dict[str, Any]:
        program = self._program()
        named = self._request.socket
        self._sockets = (
            [probe.endpoint_for(named)] if named else [probe.Endpoint(*each) for each in self._request.runtimes]
        )
        with self._arguments(program) as arguments:
            recorder = Recorder(self._root, self._request)
            try:
                failure = self._await_runtime(recorder, RESET if membership.state == HALF_JOINED else RUNTIME)
                if not failure and membership.state == HALF_JOINED:
                    failure = self._reset(program, recorder)
                return failure or self._persist([program, *arguments], recorder, report)
            except Interrupted:
                return self._fail(recorder, [rules.INTERRUPTED.found(rules.INTERRUPTED.cause)], None)
            except NodereadyError as error:
                return self._fail(recorder, [rules.FAILED.found(str(error))], None)

    def _program(self) -> str:
        folders = os.pathsep.join([*os.get_exec_path(), *BINARY_FOLDERS])
        program = shutil.which(self._request.executable, path=folders)
        if program is None:
            raise NodereadyError(f"{self._request.executable} is not installed, or not executable")
        return program

    @contextmanager
    def _arguments(self, program: str) -> Iterator[list[str]]:
        request, path = self._request, record.path_on(self._files, CONFIG_PATH)
        text = request.config_text
        if request.documents:
            version = parse_version(run_program(program, "version", "--output=short", timeout=20).stdout.strip())
            if version is None:
                raise NodereadyError(f"{program} version did not print a version")
            text = render_documents(request.documents, version)
        try:
            if text is not None:
                with os.fdopen(record.open_private(path), "wb") as stream:
                    stream.write(text.encode("utf-8", "surrogateescape"))
            yield [request.command, *request.args, *([] if text is None else [f"--config={path}"]), _VERBOSITY]
        finally:
            with suppress(FileNotFoundError):
                os.unlink(path)

    def _await_runtime(self, recorder: Recorder, phase: str) -> dict[str, Any] | None:
        """Before a reset the wait counts as part of it, so that the record still shows a half-joined node."""
        if not self._request.wait_for_runtime:
            return None
        patience = Deadline(_DISABLED_CRI_SECONDS)
        answer = probe.wait_for_any(
            self._sockets, self.deadline.left, lambda last: last.state == probe.CRI_DISABLED and not patience.left
        )
        if answer.ready:
            return None
        timed_out = not self.deadline.left
        recorder.begin(phase, f"waited for {answer}")
        findings = diagnose(Evidence(self._request.command, recorder.progress, timed_out, runtime=answer))
        return self._fail(recorder, findings, None, timed_out)

    def _reset(self, program: str, recorder: Recorder) -> dict[str, Any] | None:
        argv = [
            program,
            "reset",
            "--force",
            *([f"--cri-socket={self._request.socket}"] if self._request.socket else []),
        ]
        recorder.begin(RESET, shlex.join(argv))
        self._has_reset = True
        code = run_attempt(argv, recorder, self.deadline, lambda _pid: None)
        return None if code == 0 else self._fail(recorder, self._diagnose(recorder, code is None), code, code is None)

    def _persist(self, argv: list[str], recorder: Recorder, report: Report) -> dict[str, Any]:
        def report_overdue(pid: int) -> None:
            findings = self._diagnose(recorder, timed_out=True, left_running=True)
            report({**self._fail(recorder, findings, None, True, record.OVERDUE), "left_running": True, "pid": pid})

        pause, time_to_fail = _FIRST_PAUSE_SECONDS, 0.0
        earlier: list[Finding] = []
        while True:
            self._attempts += 1
            recorder.begin(STARTUP, f"attempt {self._attempts}: {shlex.join(argv)}")
            began = time.monotonic()
            code = run_attempt(argv, recorder, self.deadline, report_overdue)
            took = time.monotonic() - began
            if code == 0:
                recorder.succeed()
                return self.result(JOINED, changed=True, exit_code=0, log=record.LOG_PATH)
            findings = self._diagnose(recorder, timed_out=code is None)
            is_harmless = recorder.progress.phase in HARMLESS_PHASES and self._is_fresh()
            cut_short = findings[0].id in (rules.TIMED_OUT.id, rules.IMAGE_PULL_STALLED.id) and took < time_to_fail
            if code is None:
                # A retry that had no time to fail says less than the attempt before it.
                return self._fail(recorder, earlier if is_harmless and cut_short else findings, None, True)
            if not (is_harmless and may_pass(findings) and self.deadline.left > pause):
                return self._fail(recorder, findings, code)
            time.sleep(pause)
            pause, earlier, time_to_fail = min(2 * pause, _LONGEST_PAUSE_SECONDS), findings, 2 * took + 5

    def _is_fresh(self) -> bool:
        return from_files(self._files).state == FRESH

    def _diagnose(self, recorder: Recorder, timed_out: bool, left_running: bool = False) -> list[Finding]:
        seen = Evidence(self._request.command, recorder.progress, timed_out, left_running)
        return diagnose(investigate(seen, self._request, self._sockets, self._files, recorder.status.started))

    def _fail(
        self,
        recorder: Recorder,
        findings: list[Finding],
        code: int | None,
        timed_out: bool = False,
        state: str = record.FAILED,
    ) -> dict[str, Any]:
        cause, phase = findings[0], recorder.progress.phase
        with suppress(OSError):  # The result matters more than its record.
            recorder.update(
                state=state, timed_out=timed_out, exit_code=code or 0, cause=cause.id, message=cause.message
            )
        return self.result(
            FRESH if self._is_fresh() else HALF_JOINED,
            findings,
            changed=self._has_reset or phase not in HARMLESS_PHASES,
            timed_out=timed_out,
            phase=phase,
            exit_code=code,
            last_lines=recorder.progress.last_lines(),
            log=record.LOG_PATH,
        )

"""Why this node's last bootstrap failed, from what it left behind. It asks nothing over the network."""

from __future__ import annotations

import re
from typing import Iterable

from .._core.findings import Finding
from .._fs.source import Source
from .._logs.lines import entries
from .._logs.tail import tail
from .._secrets.tokens import mask
from . import record, rules
from .diagnosis import diagnose
from .evidence import Evidence, crashed_pods, kubelet_journal
from .last_run import LastRun
from .logs import CLOUD_INIT_OUTPUT, GAVE_UP, KUBEADM_UNIT_PATH
from .membership import failure_stands
from .progress import Progress
from .signatures import KUBELET_PHASES, STARTUP

_VAGUE = ("", *rules.VAGUE)
_KUBEADM_GAVE_UP = re.compile(f"(error: )?{GAVE_UP}")
_KUBEADM_BEGAN = re.compile(r"\[preflight\] Running pre-flight checks$")


def post_mortem(files: Source, booted: bool, status: record.Status | None) -> LastRun | None:
    if status is None:
        return _unguarded(files, booted)
    if record.is_in_progress(status, files) and status.state == record.RUNNING:
        return {"what": f"kubeadm {status.command} is running", "path": record.STATUS_PATH, "causes": []}
    if not failure_stands(status, files):
        return None
    causes = {status.cause: status.message} if status.cause in rules.CAUSES else {}
    phase = status.phase
    # The module's diagnosis had probes to go by. The guard's is one line, and an interrupted run has none.
    if status.source == "guard" or not causes:
        progress = _progress(tail(files, record.LOG_PATH))
        found = _diagnose(files, booted, progress, status)
        phase = phase if progress.phase == STARTUP else progress.phase
        known = {finding.id: finding.message for finding in found if finding.id not in _VAGUE}
        causes = known if known and status.cause in _VAGUE else {**causes, **known}
    ending = "timed out" if status.timed_out else "stopped" if status.state == record.RUNNING else "failed"
    causes = causes or {rules.INTERRUPTED.id: rules.INTERRUPTED.cause}
    return _summary(f"kubeadm {status.command} {ending} in phase {phase}", record.STATUS_PATH, causes)


def _unguarded(files: Source, booted: bool) -> LastRun | None:
    """Without the guard there is still kubeadm's own output, if it gave up by itself."""
    outputs = {CLOUD_INIT_OUTPUT: tail(files, CLOUD_INIT_OUTPUT)}
    if booted and files.exists(KUBEADM_UNIT_PATH):
        outputs[KUBEADM_UNIT_PATH] = [text for _, _, text in reversed(entries("kubeadm.service", 600, files.run))]
    for path, lines in outputs.items():
        starts = [at for at, line in enumerate(lines) if _KUBEADM_BEGAN.match(line)]
        lines = lines[starts[-1] if starts else 0 :]
        if any(_KUBEADM_GAVE_UP.match(line) for line in lines):
            progress = _progress(lines)
            causes = {finding.id: finding.message for finding in _diagnose(files, booted, progress, record.Status())}
            return _summary(f"kubeadm failed in phase {progress.phase}", path, causes)
    return None


def _progress(lines: Iterable[str]) -> Progress:
    return Progress(lines=(mask(line[:4096]) for line in lines))


def _diagnose(files: Source, booted: bool, progress: Progress, status: record.Status) -> list[Finding]:
    kubelet_ran = progress.phase in KUBELET_PHASES
    return diagnose(
        Evidence(
            status.command,
            progress,
            status.timed_out,
            kubelet_journal=kubelet_journal(files, status.started) if booted and kubelet_ran else (),
            crashes=crashed_pods(files, status.started) if kubelet_ran else (),
        )
    )


def _summary(what: str, path: str, causes: dict[str, str]) -> LastRun:
    return {"what": what, "path": path, "causes": [(cause, mask(message)) for cause, message in causes.items()]}

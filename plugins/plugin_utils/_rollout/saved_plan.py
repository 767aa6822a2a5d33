"""The plan that check mode saves, and that a later run is held to."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from ...module_utils._apply import atomic
from ...module_utils._core.errors import FileProblem, Refusal
from ...module_utils._core.findings import DISRUPTIONS
from ...module_utils._fs.change import Content, fingerprint
from ...module_utils._fs.files import Files
from .job import CHOICES, Host, Job

KIND = "nodeready.k8s/plan"
FORMAT_VERSION = 1


def save(path: str, run: str, jobs: Mapping[str, Job]) -> str:
    """Gives the absolute path."""
    hosts = {name: asdict(job) for name, job in jobs.items()}
    text = json.dumps({"kind": KIND, "format_version": FORMAT_VERSION, "run": run, "hosts": hosts}, indent=1)
    target = Path(path).expanduser().resolve()
    try:
        if target.exists() and KIND.encode() not in target.read_bytes()[:200]:
            raise FileProblem(path, "it exists and is not a plan, so it was not overwritten")
    except OSError as error:
        raise FileProblem(path, f"the plan cannot be saved: {error.strerror}") from None
    atomic.save(str(target), text.encode() + b"\n", 0o600)
    return str(target)


def load(path: str, host: str) -> tuple[str, Job | None]:
    """The run's label, and this host's job if it has one."""
    try:
        stored = json.loads(Path(os.path.expanduser(path)).read_bytes())
        if stored["kind"] != KIND:
            raise KeyError("kind")
        if stored["format_version"] != FORMAT_VERSION:
            raise FileProblem(path, f"it has format version {stored['format_version']}; upgrade nodeready.k8s")
        job = Job.from_wire(stored["hosts"][host]) if host in stored["hosts"] else None
        if job and not _is_sound(job):
            raise KeyError("choices")
        return str(stored["run"]), job
    except OSError as error:
        raise FileProblem(path, f"the plan cannot be read: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise FileProblem(path, f"the plan is not JSON: {error.msg}", error.lineno) from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise FileProblem(path, "it is not a plan that the remediate role saved") from None


def _is_sound(job: Job) -> bool:
    """A plan is a text file, so someone may have edited it."""
    return (
        {key: type(value) for key, value in job.choices.items()} == CHOICES
        and job.choices["allow_disruption"] in DISRUPTIONS
        and all(isinstance(each, str) for key in ("only", "skip", "nameservers") for each in job.choices[key])
        and all(len(pair) == 2 for pair in job.files.values())
    )


def require_same(planned: Job, host: Host, files: Files) -> None:
    """Raises Refusal unless the host's job does exactly what was planned, or that has been done."""
    now = host.job
    if _is_done(planned, now, files):
        return
    seen = {**now.inputs, **{path: pair[0] for path, pair in now.files.items()}}
    expected = {**planned.inputs, **{path: pair[0] for path, pair in planned.files.items()}}
    for path in sorted(expected):
        if (seen.get(path) or _fingerprint(files, path)) != expected[path]:
            raise Refusal(f"{path} has changed since the plan was made")
    if now.files != planned.files:
        paths = sorted(path for path in {*now.files, *planned.files} if now.files.get(path) != planned.files.get(path))
        raise Refusal(f"the node has changed since the plan was made, and {paths[0]} would now get a different edit")
    require_same_restarts(planned, host)


def require_same_restarts(planned: Job, host: Host) -> None:
    """An unfinished host also owes its earlier restarts."""
    before, now = ((j.disruption, j.restart_anyway, j.cycle.restart, j.cycle.remove_pods) for j in (planned, host.job))
    if before != now and not host.unfinished:
        raise Refusal("the node has changed since the plan was made, and would now need other restarts")


def _is_done(planned: Job, now: Job, files: Files) -> bool:
    if not planned.files:
        return not now.has_work
    return not now.files and all(_fingerprint(files, path) == after for path, (_, after) in planned.files.items())


def _fingerprint(files: Files, path: str) -> str:
    entry = files.entry(path)
    if entry is None or entry.kind == "link":
        return fingerprint(Content(link=entry.target) if entry else None)
    return fingerprint(Content(files.content(path)))

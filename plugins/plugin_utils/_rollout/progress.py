"""What the operator reads while a rollout goes on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from .._report.command import Invocation
from . import job
from .job import Host
from .words import listed

_WORDS = {
    job.PLANNED: "not started",
    job.IN_PROGRESS: "unfinished",
    job.UNCHANGED: "left as they are",
    job.NOT_IN_PLAN: "not in the plan",
    job.ROLLED_BACK: "rolled back",
}
_EFFECTS = {"none": "files only", "restart": "restart", "drain": "drain"}


def _grouped(hosts: Mapping[str, Host], texts: Callable[[Host], Iterable[str]]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name, host in hosts.items():
        for text in dict.fromkeys(texts(host)):
            groups.setdefault(text, []).append(name)
    return [f"  {listed(names)}: {text}" for text, names in groups.items()]


def _work(host: Host) -> list[str]:
    if host.status != job.PLANNED:
        return []
    what = ", ".join(host.job.repairs) or (f"restore {', '.join(host.job.files)}" if host.job.files else "")
    parts = ["finish an earlier run" if host.unfinished else "", what]
    effect = f"{_EFFECTS[host.job.disruption]}{'; it is down, so it goes first' if host.down else ''}"
    return [f"{'; '.join(filter(None, parts))} ({effect})"]


def _brought_back(host: Host) -> list[str]:
    return [f"brings back the {each['severity']} {each['id']}: {each['message']}" for each in host.brings_back]


def _left(host: Host) -> list[str]:
    skipped = [f"skipped {each['id']}: {each['reason']}" for each in host.remaining]
    return skipped + ([f"not checked: {', '.join(each['check'] for each in host.unknown)}"] if host.unknown else [])


def problems(hosts: Mapping[str, Host]) -> list[str]:
    return _grouped(hosts, lambda h: [f"{_WORDS.get(h.status, h.status)}: {h.problem}"] if h.status in job.BAD else [])


def tally(hosts: Mapping[str, Host]) -> str:
    statuses = [host.status for host in hosts.values()]
    return ", ".join(f"{statuses.count(each)} {_WORDS.get(each, each)}" for each in dict.fromkeys(statuses))


def plan_lines(hosts: Mapping[str, Host], run: str, batches: Sequence[Sequence[str]]) -> list[str]:
    head = f"{run}: {sum(map(len, batches))} of {len(hosts)} hosts to change."
    order = [f"  Batch {number}: {listed(batch)}" for number, batch in enumerate(batches[:20], 1)]
    more = [f"  ... and {len(batches) - 20} more batches"] if len(batches) > 20 else []
    said = [line for texts in (_work, _brought_back, _left) for line in _grouped(hosts, texts)]
    return [head, *said, *problems(hosts), *order, *more]


def batch_lines(hosts: Mapping[str, Host], batches: Sequence[Sequence[str]], number: int) -> list[str]:
    batch = {name: hosts[name] for name in batches[number - 1]}
    so_far = sum(map(len, batches[:number]))
    head = f"Batch {number} of {len(batches)} ({listed(list(batch))}): {tally(batch)}."
    return [f"{head} {so_far} of {sum(map(len, batches))} hosts have had their turn.", *problems(batch)]


def closing_lines(hosts: Mapping[str, Host], run: str, invocation: Invocation) -> list[str]:
    levels: dict[str, list[str]] = {}
    for host in hosts.values():
        if host.status == job.REPAIRED and (host.job.files or host.unfinished):
            # A host's backups keep the label under which its repair began.
            levels.setdefault((host.unfinished and host.run) or run, []).append(host.job.disruption)
    commands = (invocation.undo_command(label, max(each, key=list(_EFFECTS).index)) for label, each in levels.items())
    return [f"{run}: {tally(hosts)}.", *_grouped(hosts, _left), *(f"To undo it: {each}" for each in commands)]

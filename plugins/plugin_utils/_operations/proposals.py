"""What an audit proposes: the whole repair of a node, and the change that each root cause alone would get."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from .._plan.repair import Repair, in_file
from .._report.causes import chains
from .._report.host import REPEATED, Row
from .._secrets.diff import diff_of

# Each costs a trial of its own.
MAX_CAUSES = 20


def _describe(trial: Repair) -> dict[str, Any]:
    plan = trial.plan
    return {
        "files": plan.changed_paths,
        "diff": "".join(each["prepared"] for each in diff_of(plan.files)),
        "disruption": plan.disruption if plan.changed_paths else "none",
        "restart_required": plan.restart_required if plan.changed_paths else [],
        "notes": list(plan.notes),
    }


def _selectors_by_cause(findings: Sequence[Row]) -> dict[tuple[str, str | None], list[str]]:
    found: dict[tuple[str, str | None], list[str]] = {}
    for chain in chains(findings):
        for each in (each for each in chain if each["repairable"]):
            selectors = found.setdefault((chain[0]["id"], chain[0]["path"]), [])
            selectors += {in_file(each["id"], each["path"])} - {*selectors}
    return found


def _by_cause(findings: Sequence[Row], try_only: Callable[[Sequence[str]], Repair]) -> Iterator[dict[str, Any]]:
    for (rule, path), only in list(_selectors_by_cause(findings).items())[:MAX_CAUSES]:
        trial = try_only(only)
        refused = next((reason for _, reason in trial.refused), None)
        yield {"id": rule, "path": path, "only": only, **_describe(trial), "refused": refused}


def describe_proposal(
    whole: Repair,
    findings: Sequence[Row],
    try_only: Callable[[Sequence[str]], Repair],
    arguments: Mapping[str, Any],
) -> dict[str, Any]:
    """The `repair` of a result. `try_only` plans the repair of the findings that its selectors name."""
    causes = list(_by_cause(findings, try_only))
    repeated = {name: arguments[name] for name in REPEATED if arguments.get(name) is not None}
    can_follow = causes and whole.plan.before.facts["can_write"]
    # A waiver's date may be one of YAML's.
    audited_with = json.loads(json.dumps(repeated, default=str)) if can_follow else None
    return {**_describe(whole), "causes": causes, "audited_with": audited_with}

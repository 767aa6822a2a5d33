"""Whether a node's readiness has come through its switch. The node itself watches its processes and pods."""

from __future__ import annotations

from dataclasses import replace

from .._checks.links import link_of
from .._checks.runner import Verdict, run_checks
from .._components.node import Node
from .._plan.plan import Plan
from .._plan.repair import in_file, selection_of
from .._readiness.chain import readiness
from .catch_up import CURED_BY_RESTART
from .job import Before, Job


def before_the_switch(node: Node, verdict: Verdict, plan: Plan, *, touched: bool) -> Before:
    """What runs on a node that an unfinished run has `touched` may be that run's doing, so it excuses nothing."""
    staying = plan.verdict.errors()
    left = {in_file(each.id, each.path) for each in staying if each.id not in CURED_BY_RESTART}
    if not touched:
        in_files = {finding.id for finding in run_checks(node, running=False).errors()}
        staying += [finding for finding in verdict.errors() if finding.id not in in_files]
    links = {} if touched else {each.link: str(each.state) for each in readiness(node, verdict)}
    return Before(errors=sorted({finding.id for finding in staying}), in_files=sorted(left), links=links)


def complaint(node: Node, job: Job, before: Before) -> str:
    """Empty when no link is worse than it was. A fault that the node had before is no reason to undo a repair."""
    verdict, selection, was = run_checks(node), selection_of(job.choices), before["links"]
    verdict = replace(verdict, findings=tuple(each for each in verdict.findings if not selection.is_waived(each)))
    excused = set(before["errors"]) - set(job.repairs)
    # A repair in one file may leave an error of the same id in another.
    for error in (each for each in verdict.errors() if in_file(each.id, each.path) not in before["in_files"]):
        # On a link that could not be seen before, an error may be as old as the node.
        if error.id not in excused and (was.get(link_of(error)) != "unknown" or error.id in job.repairs):
            return f"its {link_of(error)} link has failed ({error.id}): {error.message}"
    for each in readiness(node, verdict):
        if each.state == "unknown" and was.get(each.link) == "proved":
            return f"its {each.link} link can no longer be proved: {each.evidence}"
    return ""

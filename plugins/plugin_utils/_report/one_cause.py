"""What a report's repair command refers to: the hosts of one cause, and the change that the report shows for each."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ...module_utils._core.errors import FileProblem, NodereadyError
from .._input.arguments import require_root
from .._input.spelling import shown
from .slices import from_files


class Shown(NamedTuple):
    """For one host."""

    arguments: Mapping[str, Any]
    diff: str


def hosts_of(report: str, cause: str) -> Mapping[str, Shown]:
    if not report.strip() or not cause.strip():
        raise NodereadyError(
            "nodeready_from_report and nodeready_cause go together, and neither may be empty. "
            "Copy the whole repair command from the report."
        )
    return _read(os.path.abspath(os.path.expanduser(report)), cause)


# The playbook asks before Ansible starts its workers, which then need not each read a large report again.
@lru_cache(maxsize=1)
def _read(path: str, cause: str) -> Mapping[str, Shown]:
    groups = (group for report in from_files([path]) for each in report.causes for group in each.groups)
    group = next((each for each in groups if each.key == cause and each.can_be_repaired), None)
    if group is None:
        raise FileProblem(
            path,
            f"it has no cause {shown(cause)}. A later audit may have replaced the report: open it again, "
            "and copy the command from there",
        )
    return {
        case.host.name: Shown({**case.host.audited_with, "only": case.change["only"]}, case.change["diff"])
        for case in group.cases
    }


def as_audited(arguments: Mapping[str, Any], host: Shown | None, typed: Collection[str]) -> dict[str, Any]:
    """The arguments of a repair, with those of the audit in their place. `typed` names the variables from -e.

    `reported` is the change that the report shows, or None for a host without this cause.
    """
    if host is None:
        return {**arguments, "reported": None}
    for name, value in host.arguments.items():
        contradicts = arguments[name] if name == "only" else f"nodeready_{name}" in typed and arguments[name] != value
        if contradicts and name != "waivers":
            raise NodereadyError(
                f"nodeready_{name} cannot be used with nodeready_from_report, which decides what is repaired. "
                f"Leave it out, or audit again with it."
            )
    require_root(host.arguments)
    # A waiver holds a repair back, whenever it was written.
    waivers = [*host.arguments.get("waivers", ())]
    waivers += [each for each in arguments["waivers"] if each not in waivers]
    return {**arguments, **host.arguments, "waivers": waivers, "reported": host.diff}

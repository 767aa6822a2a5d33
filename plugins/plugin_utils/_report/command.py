"""The command lines that follow from a run: the repair of an audit's findings, and the undoing of a repair."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .causes import Group

# The report itself holds what each host was audited with, wherever that was set.
CARRIED_VARIABLES = ("nodeready_become",)

# The extra variables by which a repair reached its nodes and their cluster.
UNDO_VARIABLES = tuple(
    f"nodeready_{name}"
    for name in """hosts become root versions runtime use_cluster node_name kubectl_host kubectl_become kubectl
    kubeconfig kube_context max_unavailable drain_unmanaged_pods drain_emptydir_pods""".split()
)
MAX_LIMIT = 20  # More names than this would make a command that nobody can read.


def host_pattern(name: str) -> str:
    """Ansible reads a comma, a colon, a star and more as parts of a pattern. In an escaped expression they are text."""
    if re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
        return name
    return "~" + re.sub(r"\W", lambda found: f"\\U{ord(found[0]):08x}", name, flags=re.ASCII) + "$"


@dataclass(frozen=True)
class Invocation:
    """How a playbook was started, as far as the next one must repeat it."""

    inventory: tuple[str, ...] = ()
    # None when merged reports disagree on them.
    variables: Mapping[str, Any] | None = field(default_factory=dict)
    limit: str = ""

    def as_dict(self) -> dict[str, Any]:
        return {"inventory": list(self.inventory), "variables": self.variables}

    def aimed_at(self, roots: Mapping[str, str]) -> Invocation:
        """A root from a role's parameter or from a report is in no variable, and the next command needs it too."""
        shared = set(roots.values())
        if len(shared) != 1 or shared == {"/"} or "nodeready_root" in (self.variables or {}):
            return self
        limit = ",".join(map(host_pattern, roots)) if len(roots) <= MAX_LIMIT else self.limit
        return replace(self, variables={**(self.variables or {}), "nodeready_root": shared.pop()}, limit=limit)

    def repair_command(self, group: Group, report: str) -> str | None:
        if not group.can_be_repaired or self.variables is None:
            return None
        # Ansible splits `name=value` at a space, and takes quotes and backslashes out of it.
        is_plain = shlex.quote(report) == report
        source = f"nodeready_from_report={report}" if is_plain else json.dumps({"nodeready_from_report": report})
        # The rollout never reboots: it says which hosts need that.
        allowed = "drain" if group.disruption == "reboot" else group.disruption
        permission = [f"nodeready_allow_disruption={allowed}"] if allowed != "none" else []
        return self.command_for("remediate", "", source, f"nodeready_cause={group.key}", *permission)

    def undo_command(self, run: str, allowed: str) -> str:
        return self.command_for("rollback", self.limit, f"nodeready_run={run}", f"nodeready_allow_disruption={allowed}")

    def command_for(self, playbook: str, limit: str, *variables: str) -> str:
        words = [*self._start(playbook), *(word for each in variables for word in ("-e", each))]
        return shlex.join(words + (["--limit", limit] if limit else []))

    def _start(self, playbook: str) -> list[str]:
        words = ["ansible-playbook", f"nodeready.k8s.{playbook}"]
        words += [word for source in self.inventory for word in ("-i", source)]
        return words + (["-e", json.dumps(self.variables)] if self.variables else [])

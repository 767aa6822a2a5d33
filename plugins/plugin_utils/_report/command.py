"""The command lines that follow from a run: the repair of an audit's findings, and the undoing of a repair."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .causes import Group

# Extra variables that chose what the audit looked at. Without `nodeready_root`, a repair would miss the audited disk.
CARRIED_VARIABLES = tuple(
    f"nodeready_{name}" for name in "hosts become root versions runtime purpose nameservers follow_dhcp waivers".split()
)

# And those by which a repair reached its nodes and their cluster.
UNDO_VARIABLES = tuple(
    f"nodeready_{name}"
    for name in """hosts become root versions runtime use_cluster node_name kubectl_host kubectl_become kubectl
    kubeconfig kube_context max_unavailable drain_unmanaged_pods drain_emptydir_pods""".split()
)


@dataclass(frozen=True)
class Invocation:
    """How a playbook was started, as far as the next one must repeat it."""

    inventory: tuple[str, ...] = ()
    # None when merged reports disagree on them.
    variables: Mapping[str, Any] | None = field(default_factory=dict)
    limit: str = ""

    def as_dict(self) -> dict[str, Any]:
        return {"inventory": list(self.inventory), "variables": self.variables}

    def repair_command(self, group: Group) -> str | None:
        if not group.repairable_ids or self.variables is None:
            return None
        words = [*self._start("remediate"), "-e", f"nodeready_only={','.join(group.repairable_ids)}"]
        # The rollout never reboots: it says which hosts need that.
        allowed = "drain" if group.disruption == "reboot" else group.disruption
        words += ["-e", f"nodeready_allow_disruption={allowed}"] if allowed != "none" else []
        return shlex.join([*words, "--limit", ",".join(group.hosts)])

    def undo_command(self, run: str, allowed: str) -> str:
        return self.command_for("rollback", self.limit, f"nodeready_run={run}", f"nodeready_allow_disruption={allowed}")

    def command_for(self, playbook: str, limit: str, *variables: str) -> str:
        words = [*self._start(playbook), *(word for each in variables for word in ("-e", each))]
        return shlex.join(words + (["--limit", limit] if limit else []))

    def _start(self, playbook: str) -> list[str]:
        words = ["ansible-playbook", f"nodeready.k8s.{playbook}"]
        words += [word for source in self.inventory for word in ("-i", source)]
        return words + (["-e", json.dumps(self.variables)] if self.variables else [])

# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._core.errors import NodereadyError
from ..modules._rollout import DOCUMENTATION
from ..plugin_utils._ansible.arguments import argument_spec
from ..plugin_utils._ansible.internals import strategy_of
from ..plugin_utils._ansible.playbook import invocation_of, plain
from ..plugin_utils._operations.rollout import Rollout
from ..plugin_utils._report.command import UNDO_VARIABLES
from ..plugin_utils._rollout.job import FAILED, Host

_STATE = "nodeready_remediation"
_SPEC = argument_spec(DOCUMENTATION)


class ActionModule(ActionBase):
    _supports_check_mode = True
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        arguments = plain(self.validate_argument_spec(_SPEC)[1])
        variables = task_vars or {}
        hosts, invocation = self._hosts(variables), invocation_of(self, variables, UNDO_VARIABLES)
        invocation = invocation.aimed_at({name: host.root for name, host in hosts.items() if host.job.has_work})
        is_whole = len(hosts) == len(variables["ansible_play_hosts_all"])
        try:
            self._require_lockstep()
            rollout = Rollout(hosts, arguments, invocation, bool(self._task.check_mode), is_whole)
            result = getattr(rollout, arguments["step"])()
        except NodereadyError as error:
            return {"changed": False, "failed": True, "msg": str(error)}
        if result["lines"]:
            Display().display("\n".join(result["lines"]) + "\n", color="red" if result["stopped"] else "cyan")
        return {"changed": False, **result}

    @staticmethod
    def _hosts(task_vars: dict[str, Any]) -> dict[str, Host]:
        """With `serial`, the hosts of the play's earlier rounds too, so that the saved plan is whole."""
        states = {name: task_vars["hostvars"][name].get(_STATE) for name in task_vars["ansible_play_hosts_all"]}
        lost = Host(FAILED, "a task failed; see above")
        return {
            str(name): Host.from_wire(plain(state)) if "status" in state else lost
            for name, state in states.items()
            if state
        }

    def _require_lockstep(self) -> None:
        strategy = strategy_of(self)
        if strategy.endswith(("free", "host_pinned")):
            raise NodereadyError(f"the strategy {strategy} would let batches overlap; use `strategy: linear`")

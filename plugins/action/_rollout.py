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
from ..plugin_utils._operations.rollout import report_batch, schedule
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
        hosts = self._hosts(task_vars or {})
        try:
            if arguments["step"] == "report":
                result = report_batch(hosts, arguments, invocation_of(self, task_vars or {}, UNDO_VARIABLES))
            else:
                self._require_lockstep()
                result = schedule(hosts, arguments, check_mode=bool(self._task.check_mode))
        except NodereadyError as error:
            return {"changed": False, "failed": True, "msg": str(error)}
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

# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._core.errors import NodereadyError
from ..modules._variables import DOCUMENTATION
from ..plugin_utils._ansible.arguments import argument_spec
from ..plugin_utils._ansible.internals import extra_variables, untemplated_variables
from ..plugin_utils._input.arguments import require_root
from ..plugin_utils._input.spelling import shown
from ..plugin_utils._input.variables import require_effect, require_no_near_miss, unknown

_SPEC = argument_spec(DOCUMENTATION)


class ActionModule(ActionBase):
    _supports_check_mode = True
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        arguments, variables = self.validate_argument_spec(_SPEC)[1], task_vars or {}
        try:
            typed = extra_variables(self)
            require_root({"root": variables.get("nodeready_root", "/")})
            require_effect(typed, arguments["unused"])
            require_no_near_miss(variables, typed)
            # The task runs once, and another host may have variables of its own.
            for host in variables["ansible_play_batch"]:
                require_no_near_miss(untemplated_variables(variables, host))
        except NodereadyError as error:
            return {"changed": False, "failed": True, "msg": str(error)}
        for name in unknown(typed):
            Display().warning(f"{shown(name)} is not a variable of nodeready.k8s.")
        return {"changed": False}

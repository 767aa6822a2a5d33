# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ..module_utils._core.errors import NodereadyError
from ..modules._remediate import DOCUMENTATION
from ..plugin_utils._ansible.arguments import argument_spec
from ..plugin_utils._ansible.declared import DeclaringAction
from ..plugin_utils._ansible.internals import abandon_temporary_files, extra_variables
from ..plugin_utils._operations.remediate import remediate
from ..plugin_utils._report.one_cause import as_audited, hosts_of
from ..plugin_utils._rollout.outcome import Unreachable


class ActionModule(DeclaringAction):
    SPEC = argument_spec(DOCUMENTATION)
    perform = staticmethod(remediate)

    def completed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        report, cause = arguments["from_report"], arguments["cause"]
        typed = list(extra_variables(self)) if arguments["plan"] or report else []
        if (report or cause) and not arguments["rollback"]:
            arguments = as_audited(arguments, hosts_of(report, cause).get(arguments["name"]), typed)
        return super().completed(arguments) | {"typed": typed}

    def _transport(self, module: str, request: dict[str, Any]) -> dict[str, Any]:
        """Ansible would drop an unreachable host from the play, and go on to the next batch without it."""
        try:
            return super()._transport(module, request)
        except AnsibleConnectionFailure as error:
            abandon_temporary_files(self)
            said = " ".join(str(error).split())[-300:]
            raise Unreachable(f"the connection to {self._task.delegate_to or 'it'} failed: {said}") from None
        except AnsibleError as error:  # Such as a missing sudo password.
            raise NodereadyError(str(error)) from None

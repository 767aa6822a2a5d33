# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ..modules.node_rollback import DOCUMENTATION
from ..plugin_utils._ansible.action import NodeAction
from ..plugin_utils._ansible.arguments import argument_spec
from ..plugin_utils._operations.rollback import node_rollback


class ActionModule(NodeAction):
    SPEC = argument_spec(DOCUMENTATION)
    perform = staticmethod(node_rollback)

    def completed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A null option names no change, and an absent one means the last. Only the task tells them apart."""
        return arguments | {name: arguments[name] or "" for name in ("backup", "run") if name in self._task.args}

# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Tells the module the sockets of the runtimes that provisioners carry, which only the controller knows."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import normal

from ..plugin_utils._components.base.provisioner import carried_sockets


class ActionModule(normal.ActionModule):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        self._task.args.setdefault("carried_sockets", carried_sockets())
        result: dict[str, Any] = super().run(tmp, task_vars)
        return result

# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Sends the secret options as one string each: Ansible blanks every leaf of a no_log mapping out of the result."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._core.errors import NodereadyError
from ..plugin_utils._ansible.internals import temporary_files
from ..plugin_utils._input.arguments import require_root


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        arguments = dict(self._task.args)
        release = arguments.get("ignition_version")
        if isinstance(release, float) and len(str(release).partition(".")[2]) == 1:
            message = f"YAML drops a number's last zero, so write ignition_version in full: {release}.0 or {release}0.0"
            return {**result, "failed": True, "msg": message}
        for name in ("content", "sources"):
            if isinstance(arguments.get(name), (Mapping, list)):
                arguments[name] = json.dumps(arguments[name], indent=2, default=str)
        # An empty mapping would blank each {} in the result.
        if arguments.get("sources") == "{}":
            del arguments["sources"]
        try:
            require_root(arguments)
            with temporary_files(self):
                return result | self._execute_module("nodeready.k8s.ignition_check", arguments, task_vars=task_vars)  # type: ignore[no-any-return]
        except NodereadyError as error:
            return {**result, "failed": True, "msg": str(error)}

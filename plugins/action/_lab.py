# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import json
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...lab import LabError, molecule, progress
from ..modules._lab import DOCUMENTATION
from ..plugin_utils._ansible.arguments import argument_spec


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        arguments = json.loads(json.dumps(self.validate_argument_spec(argument_spec(DOCUMENTATION))[1]))
        progress.say = Display().display
        try:
            if arguments["state"] == "absent":
                molecule.destroy()
            else:
                Display().display("\n".join(molecule.create(arguments["nodes"])))
        except LabError as error:
            return {"failed": True, "msg": str(error)}
        return {"changed": True}

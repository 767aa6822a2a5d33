# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from ..modules.cri_wait import DOCUMENTATION
from ..plugin_utils._ansible.action import NodeAction
from ..plugin_utils._ansible.arguments import argument_spec
from ..plugin_utils._operations.cri_wait import cri_wait


class ActionModule(NodeAction):
    SPEC = argument_spec(DOCUMENTATION)
    perform = staticmethod(cri_wait)

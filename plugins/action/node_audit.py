# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from ..modules.node_audit import DOCUMENTATION
from ..plugin_utils._ansible.arguments import argument_spec
from ..plugin_utils._ansible.declared import DeclaringAction
from ..plugin_utils._operations.audit import audit
from ..plugin_utils._session.reading import reading


class ActionModule(DeclaringAction):
    SPEC = argument_spec(DOCUMENTATION)
    perform = staticmethod(reading(audit))

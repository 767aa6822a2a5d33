# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from ..modules._image_check import DOCUMENTATION
from ..plugin_utils._ansible.arguments import argument_spec
from ..plugin_utils._ansible.declared import DeclaringAction
from ..plugin_utils._operations.image_check import image_check
from ..plugin_utils._session.reading import reading


class ActionModule(DeclaringAction):
    SPEC = argument_spec(DOCUMENTATION)
    perform = staticmethod(reading(image_check))

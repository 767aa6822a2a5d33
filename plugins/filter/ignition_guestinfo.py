# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: ignition_guestinfo
short_description: Encode an Ignition config as VMware guestinfo properties
version_added: 1.0.0
author: The nodeready.k8s maintainers (@nodeready)
description:
  - Gives the two properties that Ignition reads on VMware. The same config always gives the same values.
  - Warns above 64 KiB, the lowest limit reported for one value. Use P(nodeready.k8s.ignition_pointer#filter) then.
  - A config that Ignition would reject, or that is already encoded, is an error.
  - The result holds the config's secrets, so use C(no_log) on the task that takes it.
options:
  _input:
    description: The config, as text or as a mapping.
    type: raw
    required: true
  compress:
    description: Use the encoding C(gzip+base64) instead of C(base64).
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Encode the config for a virtual machine's advanced settings
  ansible.builtin.set_fact:
    advanced_settings: "{{ pointer | nodeready.k8s.ignition_guestinfo | dict2items }}"
  no_log: true
"""

RETURN = r"""
_value:
  description: The values of C(guestinfo.ignition.config.data) and C(guestinfo.ignition.config.data.encoding).
  type: dict
"""

from typing import Any

from ansible.utils.display import Display

from ..plugin_utils._ansible.filters import as_bool, as_config, reported
from ..plugin_utils._ignition.wrap import GUESTINFO_KEY, GUESTINFO_WARNING_BYTES, guestinfo


def ignition_guestinfo(config: Any, *, compress: Any = True) -> dict[str, str]:
    with reported("ignition_guestinfo"):
        properties = guestinfo(as_config(config), as_bool("compress", compress))
    size = len(properties[GUESTINFO_KEY])
    if size > GUESTINFO_WARNING_BYTES:
        Display().warning(
            f"{GUESTINFO_KEY} has {size} bytes, and vSphere may refuse more than {GUESTINFO_WARNING_BYTES};"
            " serve the config over HTTP and use nodeready.k8s.ignition_pointer"
        )
    return properties


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"ignition_guestinfo": ignition_guestinfo}

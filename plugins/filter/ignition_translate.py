# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: ignition_translate
short_description: Translate an Ignition config to another spec
version_added: 1.0.0
author: The nodeready.k8s maintainers (@nodeready)
description:
  - The translation of M(nodeready.k8s.ignition_config), for a config in a variable.
  - What cannot be translated is an error that names its JSON path.
  - The result holds the config's secrets, so use C(no_log) on the task that takes it.
positional: spec
options:
  _input:
    description: The config, as text or as a mapping.
    type: raw
    required: true
  spec:
    description: The spec to write, from V(3.0.0) to V(3.6.0).
    type: str
    required: true
  filesystems:
    description: Mount points by name, for the filesystems other than C(root) that a spec 2 config writes to.
    type: dict
"""

EXAMPLES = r"""
- name: Translate a config
  ansible.builtin.set_fact:
    user_data: "{{ lookup('ansible.builtin.file', 'pointer.ign') | nodeready.k8s.ignition_translate('3.2.0') }}"
  no_log: true
"""

RETURN = r"""
_value:
  description: The translated config.
  type: dict
"""

import json
from typing import Any

from ansible.utils.display import Display

from ..module_utils._ignition.specs import Spec, chosen_spec
from ..module_utils._ignition.translate import translate
from ..plugin_utils._ansible.filters import as_config, as_text_mapping, reported


def ignition_translate(config: Any, spec: Any, filesystems: Any = None) -> Any:
    with reported("ignition_translate"):
        target = chosen_spec(spec, oldest=Spec(3, 0))
        translation = translate("the config", as_config(config), target, as_text_mapping("filesystems", filesystems))
    for note in translation.notes:
        Display().warning(note)
    return json.loads(translation.data)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"ignition_translate": ignition_translate}

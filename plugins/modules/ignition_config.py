# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ignition_config
short_description: Translate an Ignition config to another spec
version_added: 1.0.0
author: The nodeready.k8s maintainers (@nodeready)
description:
  - Translates spec 2.x to any 3.x, and between 3.x specs where nothing is lost.
  - Configs embedded in data URLs are translated too, and their hashes computed again. Nothing is fetched.
  - What cannot be translated fails the task, named by its JSON path, and nothing is written.
  - The diff hides contents, password hashes, keys, header values and URL credentials.
extends_documentation_fragment:
  - nodeready.k8s.common
options:
  src:
    description: The config, as a file on the host that the task runs on.
    type: path
    required: true
  dest:
    description: Where to write the translation, with mode 0600. It may be O(src) itself.
    type: path
    required: true
  spec:
    description: The spec to write, from V(3.0.0) to V(3.6.0). The last C(.0) may be left out.
    type: str
    required: true
  filesystems:
    description: Mount points by name, for the filesystems other than C(root) that a spec 2 config writes to.
    type: dict
    default: {}
seealso:
  - module: nodeready.k8s.ignition_check
  - plugin: nodeready.k8s.ignition_translate
    plugin_type: filter
"""

EXAMPLES = r"""
- name: Translate the pointer config for an image that reads only spec 3
  nodeready.k8s.ignition_config:
    src: pointer.ign
    dest: pointer-3.ign
    spec: 3.2.0
"""

RETURN = r"""
dest:
  description: The file that holds the translation.
  returned: success
  type: str
source_spec:
  description: The spec of O(src).
  returned: success
  type: str
  sample: 2.1.0
hash:
  description: The hash of the translation, as the C(verification.hash) of a pointer to it needs it.
  returned: success
  type: str
  sample: sha512-9b71d224bd62f378...
notes:
  description: What to look at, such as a remote config that needs translating too. Each is also a warning.
  returned: success
  type: list
  elements: str
"""

import os
import stat
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._apply.atomic import save
from ..module_utils._core.errors import NodereadyError
from ..module_utils._ignition.redact import redacted_diff
from ..module_utils._ignition.resources import digest, read_file
from ..module_utils._ignition.specs import Spec, chosen_spec
from ..module_utils._ignition.translate import translate

MODE = 0o600


def run(params: dict[str, Any], *, check_mode: bool, diff: bool) -> dict[str, Any]:
    src, dest = params["src"], params["dest"]
    spec = chosen_spec(params["spec"], oldest=Spec(3, 0))
    translation = translate(src, read_file(src), spec, params["filesystems"])
    before, mode = (read_file(dest), stat.S_IMODE(os.stat(dest).st_mode)) if os.path.exists(dest) else (None, None)
    result: dict[str, Any] = {
        "changed": (before, mode) != (translation.data, MODE),
        "dest": dest,
        "source_spec": str(translation.source_spec),
        "hash": digest("sha512", translation.data),
        "notes": list(translation.notes),
    }
    if result["changed"] and diff:
        result["diff"] = {
            **redacted_diff(before, translation.data),
            "before_header": dest if mode is None else f"{dest} (mode {mode:04o})",
            "after_header": f"{dest} (mode {MODE:04o})",
        }
    if result["changed"] and not check_mode:
        save(dest, translation.data, MODE)
    return result


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "src": {"type": "path", "required": True},
            "dest": {"type": "path", "required": True},
            "spec": {"type": "str", "required": True},
            "filesystems": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
    )
    try:
        result = run(module.params, check_mode=module.check_mode, diff=module._diff)
    except NodereadyError as error:
        module.fail_json(msg=str(error))
    for note in result["notes"]:
        module.warn(note)
    module.exit_json(**result)


if __name__ == "__main__":
    main()

# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: ignition_check
short_description: Check an Ignition config against the image that will boot it
version_added: 1.0.0
author: The nodeready.k8s maintainers (@nodeready)
description:
  - Finds what would stop the first boot or silently lose a setting, in specs 2.0 to 2.4 and 3.0 to 3.6.
  - Follows C(merge), C(append) and C(replace), and checks the merged result too.
  - A finding never fails the task. No result holds file contents, password hashes, URL credentials or header values.
extends_documentation_fragment:
  - nodeready.k8s.common
attributes:
  diff_mode:
    support: none
options:
  src:
    description: The config, as a file on the host that the task runs on.
    type: path
  content:
    description: The config, as text or as a mapping. It is kept out of logs.
    type: raw
  ignition_version:
    description: The release of the Ignition program in the boot image, such as V(2.14.0). This is not the spec.
    type: str
  os:
    description:
      - The boot image, as V(fcos), V(rhcos), V(scos) or V(flatcar) followed by its release.
      - For example V(fcos 39.20240128.3.0), V(rhcos 4.14) or V(flatcar 3602.2.0).
    type: str
  root:
    description:
      - The boot image's root directory, mounted on the host. Nothing in it is executed.
      - Paths that already exist there are checked against C(overwrite).
      - It also tells the Ignition release, unless O(ignition_version) or O(os) does.
    type: path
  sources:
    description:
      - A mapping from URLs, exactly as the config writes them, to files on the host that stand in for them.
      - It is kept out of logs, since a URL can hold credentials.
    type: raw
  fetch:
    description:
      - Fetch HTTP and HTTPS sources that O(sources) lacks, with the config's authorities, headers and proxy.
      - Without it nothing is sent, and remote sources are listed in RV(unknown).
    type: bool
    default: false
  timeout:
    description: Seconds for all fetches together.
    type: int
    default: 30
seealso:
  - module: nodeready.k8s.ignition_config
"""

EXAMPLES = r"""
- name: Check the pointer config and the config behind it
  nodeready.k8s.ignition_check:
    src: pointer.ign
    os: rhcos 4.14
    sources:
      http://192.0.2.1/worker.ign: worker.ign
  register: ignition
  failed_when: ignition is failed or 'error' in ignition.findings | map(attribute='severity')
"""

RETURN = r"""
findings:
  description: What is wrong, errors first.
  returned: success
  type: list
  elements: dict
  contains:
    id:
      description: The kind of fault, such as C(ignition.unsupported_version).
      type: str
    severity:
      description: V(error), V(warning) or V(info).
      type: str
    message:
      description: What Ignition does with this config.
      type: str
    path:
      description: The file or URL, or C(content).
      type: str
    line:
      description: The line in it. For a config inside a data URL, the line of that URL.
      type: int
    json_path:
      description: The value's place. C(A > B) is B in the config embedded at A.
      type: str
    remedy:
      description: What to do.
      type: str
    repairable:
      description: Always false here.
      type: bool
    disruption:
      description: Always V(none) here.
      type: str
unknown:
  description: What could not be checked, each as C(check) and C(reason).
  returned: success
  type: list
  elements: dict
"""

import json
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.errors import NodereadyError
from ..module_utils._fs.disk import DiskFiles
from ..module_utils._ignition.check import check
from ..module_utils._ignition.image import choose_image
from ..module_utils._ignition.resources import read_file


def local_copies(option: Any) -> dict[str, str]:
    """The action plugin sends the mapping as JSON text."""
    try:
        sources = json.loads(option) if isinstance(option, str) else option or {}
    except ValueError:
        sources = None
    if not isinstance(sources, dict) or not all(isinstance(path, str) for path in sources.values()):
        raise NodereadyError("sources must map URLs to file names")
    return sources


def run(params: dict[str, Any]) -> dict[str, Any]:
    if params["timeout"] < 1:
        raise NodereadyError("timeout must be at least 1 second")
    if params["src"] is None and not isinstance(params["content"], str):
        raise NodereadyError("content must be text or a mapping")
    root = DiskFiles(params["root"]) if params["root"] is not None else None
    return check(
        params["src"] or "content",
        params["content"].encode("utf-8", "surrogatepass") if params["src"] is None else read_file(params["src"]),
        choose_image(params["ignition_version"], params["os"], root),
        root=root,
        sources=local_copies(params["sources"]),
        fetch_seconds=params["timeout"] if params["fetch"] else None,
    ).as_dict()


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "src": {"type": "path"},
            "content": {"type": "raw", "no_log": True},
            "ignition_version": {"type": "str"},
            "os": {"type": "str"},
            "root": {"type": "path"},
            "sources": {"type": "raw", "no_log": True},
            "fetch": {"type": "bool", "default": False},
            "timeout": {"type": "int", "default": 30},
        },
        required_one_of=[("src", "content")],
        mutually_exclusive=[("src", "content"), ("ignition_version", "os")],
        supports_check_mode=True,
    )
    try:
        module.exit_json(changed=False, **run(module.params))
    except NodereadyError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()

#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: crio_config
short_description: Change CRI-O's settings so that they take effect
version_added: 0.1.0
description:
  - Changes each setting where it is decided, which is a flag, a C(CONTAINER_*) variable, or the last file that has it.
    A new setting goes to C(crio.conf.d/99-nodeready.conf).
  - A change is refused when it would alter another setting, stop CRI-O, or cause a driver mismatch.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.change
  - nodeready.k8s.common.reload
options:
  settings:
    description:
      - Settings by their keys under C([crio]) in C(crio.conf).
      - Mappings are merged, lists are replaced, and V(null) removes a setting or a whole table from every file.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Use our pause image and the default limit on processes
  nodeready.k8s.crio_config:
    settings:
      image:
        pause_image: registry.example.com/pause:3.10
      runtime:
        pids_limit: null
"""

RETURN = r"""
files:
  description: The paths that changed.
  type: list
  elements: str
  returned: success
restart_required:
  description: The units to restart, in this order, for the files to take effect.
  type: list
  elements: str
  returned: success
  sample: [crio.service, kubelet.service]
disruption:
  description: What the change needs to take effect safely, one of V(none), V(restart), V(drain) and V(reboot).
  type: str
  returned: success
notes:
  description: What was left alone and why, and edits that another tool will overwrite. Also shown as warnings.
  type: list
  elements: str
  returned: success
backup:
  description: The id of the backup, for M(nodeready.k8s.node_rollback); null when nothing was written.
  type: str
  returned: success
verdicts:
  description:
    - What the node's own kubelet or runtime said of the new configuration, before it was written.
    - Each item has C(program), C(answer) and C(detail). The answer is V(accepted), V(unknown), or V(refused) for a
      fault that was there before. A new fault fails the task.
  type: list
  elements: dict
  returned: when O(root) is / and a daemon's configuration changes
reloaded:
  description: Whether systemd was reloaded.
  type: bool
  returned: success
"""

#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: node_rollback
short_description: Undo the last change that this collection made to a node
version_added: 0.1.0
description:
  - Restores every byte, owner, mode and link from the backup under C(/var/lib/nodeready). Nothing is restarted.
  - Where the old contents were kept off an image, it takes them from the machine's C(/run) or from the controller.
  - It refuses, and undoes nothing, when one of the files has changed since it was written.
  - When the change is already undone, or there is none, it succeeds without a change.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.reload
options:
  backup:
    description:
      - Undo the change with this id, as the module that made it returned in C(backup), instead of the last.
      - A null or empty value, which a task that changed nothing returns, undoes nothing.
    type: str
  run:
    description:
      - Undo every change that was made with this C(run) label, the newest first.
      - A null or empty value undoes nothing.
    type: str
  allow_disruption:
    description: While the node runs pods, a change of cgroup driver is undone only when this is V(drain) or V(reboot).
    type: str
    choices: [none, restart, drain, reboot]
    default: none
"""

EXAMPLES = r"""
- name: Undo the last repair
  nodeready.k8s.node_rollback:

- name: Undo what one task changed, if it changed anything
  nodeready.k8s.node_rollback:
    backup: "{{ repair.backup }}"
"""

RETURN = r"""
backups:
  description: The ids of the changes that were undone.
  type: list
  elements: str
  returned: success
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
  sample: [containerd.service, kubelet.service]
disruption:
  description: What the change needs to take effect safely, one of V(none), V(restart), V(drain) and V(reboot).
  type: str
  returned: success
reloaded:
  description: Whether systemd was reloaded.
  type: bool
  returned: success
"""

#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: cgroup_driver
short_description: Put the runtime and the kubelet on one cgroup driver
version_added: 0.1.0
description:
  - Finds the runtime that this kubelet talks to and the driver that each side ends up with, and changes the place
    that wins. Everything else is kept.
  - On an image that has not joined, the driver becomes a kubelet flag, so that it holds whatever kubeadm writes
    later. A kubelet that learns the driver from its runtime needs no flag and gets none.
  - On a node that runs pods it fails and writes nothing, unless O(allow_disruption=drain).
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.runtime
  - nodeready.k8s.common.change
  - nodeready.k8s.common.reload
options:
  driver:
    description: The driver for both sides. V(auto) is systemd, unless the node's provisioner chooses at first boot.
    type: str
    choices: [auto, systemd, cgroupfs]
    default: auto
"""

EXAMPLES = r"""
- name: Align the drivers
  nodeready.k8s.cgroup_driver:
  register: drivers

- name: Restart what needs it
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: restarted
  loop: "{{ drivers.restart_required }}"
"""

RETURN = r"""
before:
  description:
    - C(runtime) and C(kubelet), as in the C(node) that M(nodeready.k8s.node_audit) returns, before the change.
  type: dict
  returned: success
after:
  description:
    - The same, after it.
  type: dict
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

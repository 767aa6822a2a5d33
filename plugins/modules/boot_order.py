#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: boot_order
short_description: Make whatever runs kubeadm wait until the runtime answers
version_added: 0.1.0
description:
  - Installs C(nodeready-gate.service), which polls the runtime until it gives a real answer or the deadline passes.
    cloud-init's final stage and Cluster API's C(kubeadm.service) wait for it.
  - Also starts the kubelet after the runtime and protects the runtime from the OOM killer, unless the units already
    do.
  - It never enables cloud-init, refuses a result with an ordering cycle, and leaves alone a provisioner that starts
    the runtime late on purpose.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.runtime
  - nodeready.k8s.common.reload
options:
  state:
    description: V(absent) removes the gate and every drop-in that this module writes.
    type: str
    choices: [present, absent]
    default: present
  timeout:
    description: Seconds for which the gate waits. After that the boot goes on, and the journal says why.
    type: int
    default: 120
  after_write_files:
    description:
      - Also start the runtime after cloud-init's C(write_files), where the units do not already ensure it.
      - A blocking C(systemctl start) or C(restart) of the runtime in C(bootcmd) then waits for ever.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Wait up to five minutes for the runtime at first boot
  nodeready.k8s.boot_order:
    timeout: 300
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

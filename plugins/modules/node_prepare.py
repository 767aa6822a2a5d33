#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: node_prepare
short_description: Align the cgroup drivers and order the boot in one step
version_added: 0.1.0
description:
  - Does the work of M(nodeready.k8s.cgroup_driver) and M(nodeready.k8s.boot_order), and chosen repairs, with one
    read of the node and one transaction. The role C(image_prepare) is built on it.
  - Errors that remain are shown as warnings.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.runtime
  - nodeready.k8s.common.settings
  - nodeready.k8s.common.dns
  - nodeready.k8s.common.change
  - nodeready.k8s.common.reload
options:
  driver:
    description: The driver for both sides. V(auto) is systemd, unless the node's provisioner chooses at first boot.
    type: str
    choices: [auto, systemd, cgroupfs]
    default: auto
  boot_order:
    description: Whether to install the gate and the drop-ins.
    type: bool
    default: true
  gate_timeout:
    description: Seconds for which the gate waits. After that the boot goes on, and the journal says why.
    type: int
    default: 120
  after_write_files:
    description:
      - Also start the runtime after cloud-init's C(write_files), where the units do not already ensure it.
      - A blocking C(systemctl start) or C(restart) of the runtime in C(bootcmd) then waits for ever.
    type: bool
    default: false
  kubeadm_guard:
    description:
      - Install a C(kubeadm) on PATH with a deadline for C(init) and C(join) under cloud-init and C(kubeadm.service),
        and reports why they failed. V(false) removes it; when not set, it is left as it is.
    type: bool
  kubeadm_guard_timeout:
    description: Seconds that the guard allows, with its wait for the runtime.
    type: int
    default: 600
  kubeadm_guard_folder:
    description: Where the guard's link goes. It must come before kubeadm's own folder on PATH.
    type: str
    default: /usr/local/sbin
  kernel_prerequisites:
    description:
      - Whether to load C(overlay) and C(br_netfilter) and turn on IPv4 forwarding and bridge filtering at each boot.
      - What the node's files already ensure is left alone.
    type: bool
    default: true
  repair:
    description: Ids or families of findings to repair first.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Prepare a mounted image
  nodeready.k8s.node_prepare:
    root: /mnt/image
"""

RETURN = r"""
before:
  description:
    - C(runtime) and C(kubelet), as in the C(node) that M(nodeready.k8s.node_audit) returns, before the change.
  type: dict
  returned: success
node:
  description:
    - The node after the change, as M(nodeready.k8s.node_audit) describes it.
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

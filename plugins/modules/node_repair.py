#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: node_repair
short_description: Fix what the audit finds, with the smallest edits
version_added: 0.1.0
description:
  - Fixes the repairable errors and warnings in one transaction with a backup, and returns the rest with the reason.
  - A fix is kept only when it removes its finding and leaves no new error. Nothing is restarted.
  - On a booted node that runs pods, the C(dns), C(accounts) and C(host) families are repaired only when named in
    O(only).
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.runtime
  - nodeready.k8s.common.settings
  - nodeready.k8s.common.purpose
  - nodeready.k8s.common.dns
  - nodeready.k8s.common.lookups
  - nodeready.k8s.common.waivers
  - nodeready.k8s.common.change
  - nodeready.k8s.common.reload
options:
  only:
    description:
      - Ids or families to repair; all when empty. Advice is followed only if you give its id here.
      - An error that one of these fixes uncovers is fixed too, unless it is in O(skip).
    type: list
    elements: str
    default: []
  skip:
    description: Ids or families to leave alone.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Repair everything but the boot order
  nodeready.k8s.node_repair:
    skip: [boot]
  register: repair
"""

RETURN = r"""
repaired:
  description:
    - The findings that were fixed.
  type: list
  elements: dict
  returned: success
remaining:
  description:
    - The other findings, each with the C(reason) why it was left.
  type: list
  elements: dict
  returned: success
unknown:
  description:
    - What could not be checked, each with C(check) and C(reason). Unknown is not healthy.
  type: list
  elements: dict
  returned: success
node:
  description:
    - The node with the repairs, as M(nodeready.k8s.node_audit) describes it.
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

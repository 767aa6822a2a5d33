#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: systemd_dropin
short_description: Write one systemd drop-in from structured settings
version_added: 0.1.0
description:
  - Writes C(/etc/systemd/system/<unit>.d/<name>.conf), with each directive in the section where it works.
  - It refuses, and writes nothing, when the result would be an ordering cycle in the boot, and names the file behind
    each edge of the cycle. Implicit dependencies and cloud-init's generator count.
  - Like every other edit, it is refused when the node would have a new error, such as two cgroup drivers that differ.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.change
  - nodeready.k8s.common.reload
options:
  unit:
    description: The unit's name with its suffix. It need not exist yet.
    type: str
    required: true
  name:
    description: The drop-in's file name, with or without C(.conf).
    type: str
    required: true
  settings:
    description:
      - Directives by name. One that the module does not know can be nested under its section's name.
      - A list adds to what earlier files set. Start it with an empty string, or give V(null), to reset the directive
        first. Dependencies such as C(After) cannot be reset, nor can some single values such as C(Restart).
      - Put a mode such as C(UMask) in quotes, and also the word C(null) for C(StandardOutput).
      - The module resets C(ExecStart) for you, except for a C(Type=oneshot) service.
      - A command given as text is in systemd's syntax, with its quotes and C($VARIABLES). A list inside the list is
        one command's words, each passed exactly as given.
      - C(Environment) takes a mapping or C(NAME=value) items, and quotes them.
      - C(WantedBy), C(RequiredBy) and C(UpheldBy) also make their links, so they need no C(systemctl enable).
    type: dict
  specifiers:
    description: Whether C(%) starts a systemd specifier such as C(%n). By default it is an ordinary character.
    type: bool
    default: false
  state:
    description: V(absent) removes the drop-in and the links that it made.
    type: str
    choices: [present, absent]
    default: present
"""

EXAMPLES = r"""
- name: Give containerd a proxy and a mount to wait for
  nodeready.k8s.systemd_dropin:
    unit: containerd.service
    name: 20-site
    settings:
      RequiresMountsFor: /var/lib/containerd
      Environment:
        HTTPS_PROXY: http://proxy.example:3128
      LimitNOFILE: 1048576
"""

RETURN = r"""
path:
  description: The drop-in's path on the node.
  type: str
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
  description: Other drop-ins that override this one, and new warnings of the audit. Also shown as warnings.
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

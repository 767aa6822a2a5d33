#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: containerd_config
short_description: Change containerd's settings so that they take effect
version_added: 0.1.0
description:
  - Writes each setting in the file and table that this release of containerd really reads it from, following
    C(imports) and the C(version) line, and keeps comments and everything else.
  - A change is refused when it would alter another setting, stop containerd or its CRI, or cause a driver mismatch.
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
      - Settings by their keys in C(config.toml).
      - Put the CRI's settings under the key C(cri), named as in config version 2. They are moved to the tables of
        version 1, 3 or 4 as needed. The same holds for C(grpc), C(ttrpc), C(debug) and C(metrics).
      - Other plugins go under C(plugins), by their long names. Keys there are not checked against those we know.
      - Mappings are merged, lists are replaced, and V(null) removes a setting or a whole table.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Use our pause image and registry hosts, on any containerd
  nodeready.k8s.containerd_config:
    settings:
      oom_score: -999
      cri:
        sandbox_image: registry.example.com/pause:3.10
        registry:
          config_path: /etc/containerd/certs.d
          mirrors: null

- name: Add a GPU handler beside runc
  nodeready.k8s.containerd_config:
    settings:
      cri:
        containerd:
          runtimes:
            nvidia:
              runtime_type: io.containerd.runc.v2
              options:
                BinaryName: /usr/bin/nvidia-container-runtime
                SystemdCgroup: true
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

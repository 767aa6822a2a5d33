#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: containerd_registry
short_description: Set one registry's mirrors, certificates and credentials for containerd
version_added: 0.2.0
description:
  - Edits the registry's C(hosts.toml), and keeps its comments and every key that you do not name.
  - Sets C(config_path) so that containerd reads the file. The older C(mirrors) and C(tls) settings of every registry
    would then stop the CRI, so they are moved from C(config.toml) to their own C(hosts.toml) files.
  - An option that is left out stays as it is on the node. An empty text removes it.
  - It needs containerd 1.5 or later. A node with CRI-O or Docker is refused.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.change
  - nodeready.k8s.common.reload
options:
  registry:
    description:
      - The host name at the start of its images' names, such as V(docker.io) or V(registry.example:5000).
      - V(_default) stands for every registry that has no folder of its own.
    type: str
    required: true
  mirrors:
    description:
      - The mirrors, in the order to try them. Others are removed. The registry itself is tried last.
      - Each is a URL, or a mapping with C(url) and any of C(capabilities), C(ca), C(client_cert), C(client_key),
        C(skip_verify), C(username), C(password), C(header) and C(override_path).
      - containerd adds C(/v2) to the URL's path, unless it ends with that or C(override_path) is true.
    type: list
    elements: raw
  capabilities:
    description: What each mirror is used for, unless its entry says. A new mirror gets V(pull) and V(resolve).
    type: list
    elements: str
    choices: [pull, resolve, push]
  server:
    description: The URL of the registry itself, when it is not C(https://) and its name.
    type: str
  ca:
    description:
      - A certificate authority to trust beside the system's, as a path on the node or as PEM text.
      - It is used for the registry, and for each of O(mirrors) that has none of its own.
    type: str
  client_cert:
    description: The path on the node of a client certificate for the registry itself.
    type: str
  client_key:
    description: The path on the node of its key, when that is in another file.
    type: str
  skip_verify:
    description: Whether to accept any certificate from the registry itself.
    type: bool
  username:
    description:
      - The account at the registry itself. It is stored in containerd's configuration, which only root may then read.
      - A pod's own pull secret comes first.
    type: str
  password:
    description: Its password or token. It is never shown.
    type: str
  state:
    description: V(absent) removes the registry's C(hosts.toml) and its own credentials.
    type: str
    choices: [present, absent]
    default: present
"""

EXAMPLES = r"""
- name: Pull from Docker Hub through our mirror
  nodeready.k8s.containerd_registry:
    registry: docker.io
    mirrors: ["https://mirror.example"]

- name: Use a mirror that has a private CA and needs a login
  nodeready.k8s.containerd_registry:
    registry: registry.k8s.io
    mirrors:
      - url: https://harbor.example/v2/k8s
        override_path: true
        ca: "{{ lookup('ansible.builtin.file', 'harbor-ca.pem') }}"
        username: nodes
        password: "{{ vault_harbor_password }}"
"""

RETURN = r"""
path:
  description: The path of the registry's C(hosts.toml); null when only credentials were given.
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

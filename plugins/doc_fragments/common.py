# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Documentation that several modules share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode and predict its result without changing the target.
    support: full
  diff_mode:
    description: In diff mode, returns what changed or would change, with secrets hidden.
    support: full
"""

    REQUEST = r"""
options:
  request:
    description: An opaque request from an action plugin. The result has an equally opaque C(reply).
    type: str
    required: true
"""

    ROOT = r"""
options:
  root:
    description:
      - The node's root directory on the target, such as a mounted disk that has never booted.
      - Links resolve inside it, and nothing in it is executed.
    type: path
    default: /
"""

    SOURCE = r"""
options:
  source:
    description:
      - A file or folder on the controller, to read in place of the target and of O(root). It may be a raw, qcow2, vmdk,
        VHD or OVA disk, a tar archive, a saved container image, a sos report or an EKS log bundle.
      - It is read without root, a mount or a boot. Nothing is written to it, and nothing in it is run.
      - Disks need the dissect libraries (AGPL-3.0-or-later) on the controller. Without them, the task gives the command
        that installs them.
      - A relative path starts at the folder in which Ansible was started.
    type: str
"""

    VERSIONS = r"""
options:
  versions:
    description:
      - Versions to assume instead of those in the package database or the binaries.
      - The keys are C(kubelet), C(containerd), C(docker), C(cri_dockerd), C(crio), C(systemd) and C(cloud_init).
      - Quote the values, because YAML reads C(1.30) as C(1.3).
    type: dict
    default: {}
requirements:
  - tomlkit on the controller, to edit TOML
"""

    RUNTIME = r"""
options:
  runtime:
    description:
      - The kubelet's runtime. V(auto) reads the kubelet's endpoint, and on an image chooses as kubeadm will.
      - Name one, such as V(containerd), V(docker) or V(crio), for an image that has several runtimes enabled.
    type: str
    default: auto
"""

    PURPOSE = r"""
options:
  purpose:
    description:
      - What this machine or disk is for.
      - An V(image) will be cloned, so a machine id or node credentials in it are findings. On a V(node) they are not.
    type: str
    choices: [node, image]
    default: node
"""

    DNS = r"""
options:
  nameservers:
    description:
      - The nameservers that this node should use. Any other that DHCP did not offer is a stray.
      - A repair replaces a stray nameserver with these.
    type: list
    elements: str
    default: []
  follow_dhcp:
    description:
      - Whether a repair replaces a stray nameserver with what DHCP offered, rather than with O(nameservers).
      - With neither, a stray nameserver is reported and left in place.
    type: bool
    default: false
"""

    LOOKUPS = r"""
options:
  resolve_names:
    description:
      - Up to 32 full host names or URLs, such as the registry's and the API server's, to ask each nameserver for.
      - Without any, no DNS query is sent. It needs a running node.
    type: list
    elements: str
    default: []
  dns_timeout:
    description: Seconds to wait for all the answers to O(resolve_names), at most 60.
    type: float
    default: 4
"""

    RELOAD = r"""
options:
  daemon_reload:
    description:
      - Whether to run C(systemctl daemon-reload) after a unit file changed on a booted node.
      - A reload can cut containers off from NVIDIA GPUs, so it is skipped while one uses a GPU, unless
        the module has C(allow_disruption) and that is V(drain).
    type: bool
    default: true
"""

    CHANGE = r"""
options:
  allow_disruption:
    description:
      - What you have prepared this node for. No module restarts, drains or reboots anything itself.
      - Once a file is changed, any restart puts it into effect, even an unplanned one. So while the node runs pods, a
        change that they would not survive, such as a new cgroup driver, needs V(drain) or V(reboot).
    type: str
    choices: [none, restart, drain, reboot]
    default: none
  run:
    description: A label for the backup, by which M(nodeready.k8s.node_rollback) can undo several changes together.
    type: str
  backup_on:
    description:
      - Where the old contents of the changed files are kept.
      - V(auto) keeps them off a machine that may become an image, which is one that runs no pods and has not joined,
        or is being prepared as an image. Any other node keeps its own.
      - The controller gets a copy that only the node can open, and keeps it for 30 days in
        C(~/.ansible/nodeready/backups), or in the folder that E(NODEREADY_BACKUP_DIR) names.
    type: str
    choices: [auto, node, controller]
    default: auto
  keep_backups:
    description: How many of the modules' backups the node keeps, at least 1. One C(run) stays or goes together.
    type: int
    default: 10
"""

    SETTINGS = r"""
options:
  settings:
    description:
      - Your own settings, as in the roles' variable C(nodeready_settings). Each item is one module's name and its
        arguments, such as M(nodeready.k8s.kubelet_config) or M(nodeready.k8s.systemd_dropin).
      - The list may also be JSON or YAML text, or the name of a file on the controller that holds it.
      - The items are made together or not at all. An audit warns of each one that the node does not have.
    type: raw
"""

    WAIVERS = r"""
options:
  waivers:
    description: Findings that you accept. They are returned separately and are not repaired.
    type: list
    elements: dict
    default: []
    suboptions:
      id:
        description: The finding's id.
        type: str
        required: true
      reason:
        description: Why it is acceptable.
        type: str
        required: true
      expires:
        description: The last day on which the waiver holds, as C(YYYY-MM-DD).
        type: str
        required: true
      path:
        description: Limits the waiver to findings in this file.
        type: str
"""

#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: node_audit
short_description: Say what keeps a node or disk from booting, joining or running pods
version_added: 0.1.0
description:
  - Works out what systemd, the runtime and the kubelet each end up with, and reports what is wrong with the file
    and line that decided it.
  - On a booted node it also proves each link between the boot and a running pod, and quotes the program that failed.
  - It changes nothing and does not fail on a finding. Unless asked for more, its only network call is that of
    O(ask_api_server).
  - On a node without Python it collects through C(sh), and gives the same result.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.source
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.runtime
  - nodeready.k8s.common.settings
  - nodeready.k8s.common.purpose
  - nodeready.k8s.common.dns
  - nodeready.k8s.common.lookups
  - nodeready.k8s.common.waivers
options:
  ask_api_server:
    description:
      - Whether a booted node that has joined asks its own API server for its Node and the server's version.
      - The requests only read. They use the running kubelet's kubeconfig and proxy settings, and end after 3 seconds.
        A credential plugin is never run.
      - When false, the links C(identity) and C(cluster) are judged by the files and the kubelet's log.
    type: bool
    default: true
  user_data:
    description:
      - Judges the node as it will be after a first boot with this user data. It may be cloud-config, with or without
        a Jinja header, a script, a multipart message or an Ignition config, also in base64 or base64 and gzip.
      - Nothing in it is run or rendered, and commands that are not understood are listed in RV(unknown).
      - It stays on the controller. The node learns only the paths that it names.
      - Without it, a node that has not joined or never finished its boot is explained from the user data that
        cloud-init kept.
    type: raw
  user_data_file:
    description:
      - A file on the controller to use as O(user_data). It may be gzip, and Ansible does not template it.
      - A relative path starts at the folder in which Ansible was started.
    type: str
"""

EXAMPLES = r"""
- name: Audit the node
  nodeready.k8s.node_audit:
  register: audit

- name: Audit a mounted disk, accepting one finding for now
  nodeready.k8s.node_audit:
    root: /mnt/image
    waivers:
      - id: boot.no_oom_protection
        reason: The next base image sets it.
        expires: "2030-01-31"

- name: Audit a disk image on the controller, without mounting it
  nodeready.k8s.node_audit:
    source: output/worker.qcow2
    purpose: image

- name: See what an upgrade would break
  nodeready.k8s.node_audit:
    versions: {kubelet: "1.35", containerd: "2.1"}

- name: Judge an image with the user data that it will boot with
  nodeready.k8s.node_audit:
    root: /mnt/image
    user_data_file: worker-user-data.yaml
"""

RETURN = r"""
node:
  description:
    - C(runtime) has C(name), C(socket), C(protocol) and C(sandbox_image), which has a C(value) and an C(origin).
      It and C(kubelet) have C(version), C(unit), C(state) and
      C(cgroup_driver). A driver has C(value), C(origin), C(path), C(line) and C(overridden), and on a booted node
      also C(running), C(after_restart) and C(after_reboot). A value that cannot be known is null. Beside them are
      C(os), C(layout), C(joined), C(booted), C(runs_pods) and C(cgroup_mode).
    - C(dns) has the C(writer) of /etc/resolv.conf, the C(pod_resolv_conf) that the kubelet hands to pods, the
      C(nameservers) in use and those that DHCP C(offered).
  type: dict
  returned: success
readiness:
  description:
    - One entry for each link that applies to this node, with C(link), C(state) and C(evidence). The links are
      C(boot), C(runtime), C(storage), C(images), C(pod_network), C(kubelet), C(identity), C(cluster) and
      C(control_plane).
    - The state is C(proved) on a running node, C(predicted) from files, C(failed), C(later) for what a first boot or
      an add-on supplies, or C(unknown). A node is healthy only when no link is C(failed) or C(unknown).
      For a failed link, C(finding) is the id of the finding that breaks it.
  type: list
  elements: dict
  returned: success
findings:
  description:
    - Each has C(id), C(severity), C(message), C(path), C(line), C(remedy), C(repairable), C(disruption) and
      C(caused_by). Root causes come first, and each symptom follows the finding whose id is its C(caused_by).
    - C(link) is the link of RV(readiness) that it is about. C(quote) is the error that the program itself gave, with
      secrets hidden, or null.
  type: list
  elements: dict
  returned: success
waived:
  description:
    - Findings that a waiver covers, with its C(reason) and C(expires).
  type: list
  elements: dict
  returned: success
unknown:
  description:
    - What could not be checked, each with C(check) and C(reason). Unknown is not healthy.
  type: list
  elements: dict
  returned: success
repair:
  description:
    - What M(nodeready.k8s.node_repair) would do once the node is drained, as C(files), C(diff) with secrets hidden,
      C(disruption), C(restart_required) and C(notes).
    - C(causes) has the same keys for the repair of each root cause alone, for up to 20 of them. Each also has the
      cause's C(id) and C(path), the value of C(only) that selects it, and C(refused), the reason why it cannot be
      repaired alone. C(audited_with) holds the arguments that such a repair must repeat.
    - Where Ignition or the Machine Config Operator owns the files, also C(snippet). Its C(text) is the Butane config
      or MachineConfig that would make the repair, as its C(format) says, and its C(notes) name what it leaves out.
  type: dict
  returned: success
boot_order:
  description:
    - The C(units) of cloud-init, the runtime, the kubelet and any cycle, and the C(edges) between them. An edge has
      C(unit), C(after), C(origin), C(via) for the units in between, and C(cycle). Null when the boot cannot be read.
  type: dict
  returned: success
reads:
  description:
    - For C(runtime) and C(kubelet), the files that decide its settings, in the order they apply, each with C(role)
      and C(path).
  type: dict
  returned: success
"""

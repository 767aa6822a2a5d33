#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: kubeadm
short_description: Run kubeadm init or join under a deadline, and say why it failed
version_added: 0.1.0
author: The nodeready.k8s maintainers (@nodeready)
description:
  - Waits for the container runtime, then runs kubeadm verbosely into C(/var/log/nodeready/kubeadm.log).
    At the deadline it ends kubeadm and its children. The deadline holds on the node even if the connection drops.
  - A failure comes with its phase and findings, from kubeadm's output, this boot's journal, the audit, and
    short probes of the API endpoint and the registry that O(config) or O(args) name.
  - Image pulls and discovery are tried again, with backoff, when the fault may be temporary. Nothing else is.
  - Once a control plane has begun to add its etcd member, ending kubeadm could cost the cluster its quorum.
    There the task fails at the deadline and leaves kubeadm running.
  - A node that has joined is left alone. One that is half-joined fails, unless O(reset=true).
extends_documentation_fragment:
  - nodeready.k8s.common
attributes:
  check_mode:
    details: Reports RV(state), and a change for a node on which kubeadm would run. It waits for a run in progress.
  diff_mode:
    details: Shows the change of RV(state).
options:
  command:
    description: The kubeadm command.
    type: str
    choices: [init, join]
    required: true
  config:
    description:
      - kubeadm's configuration, as an absolute path on the node, as YAML text, or as one document or a list of them.
      - A kubeadm document without C(apiVersion) gets the newest that the node's kubeadm has. The kubelet's and
        kube-proxy's get their own.
    type: raw
  args:
    description:
      - What follows C(kubeadm init) or C(kubeadm join), as a list or as one string.
      - With O(config), or a token or key in any option, flags that kubeadm refuses beside C(--config) are moved into
        a copy of the configuration, and so is join's endpoint. They replace its values, but names for the API
        server's certificate and feature gates are added.
    type: raw
  token:
    description: The bootstrap token. It reaches kubeadm in a root-only file under C(/run), which is then removed.
    type: str
  certificate_key:
    description: The key for C(--upload-certs) or for a control plane's join. It is handled as O(token) is.
    type: str
  timeout:
    description: Seconds for the whole job, with the wait for the runtime and every retry.
    type: int
    default: 600
  executable:
    description: The name or path of kubeadm.
    type: str
    default: kubeadm
  wait_for_runtime:
    description: Wait for a CRI answer first. A runtime whose CRI is disabled is given 10 seconds.
    type: bool
    default: true
  reset:
    description:
      - On a half-joined node, run C(kubeadm reset) first. That empties C(/etc/kubernetes/pki), even of a CA that you
        supplied, and deletes local etcd data.
      - It never applies to a node that has joined, nor to one with etcd data and no recorded failed bootstrap.
    type: bool
    default: false
notes:
  - kubeadm inherits the task's C(environment), so that is the place for C(HTTPS_PROXY) and C(NO_PROXY).
  - It returns no token. Make one with C(kubeadm token create), or use the role C(nodeready.k8s.bootstrap).
"""

EXAMPLES = r"""
- name: Create a cluster
  nodeready.k8s.kubeadm:
    command: init
    config: /etc/kubernetes/kubeadm.yaml
    timeout: 300

- name: Join a worker, with the token off the command line
  nodeready.k8s.kubeadm:
    command: join
    args: 192.0.2.10:6443 --discovery-token-ca-cert-hash {{ ca_hash }}
    token: "{{ join_token }}"
    timeout: 120
"""

RETURN = r"""
state:
  description: Where the node stands at the end. In check mode, where it stands now.
  type: str
  choices: [fresh, half_joined, joined]
  returned: unless the options are wrong
timed_out:
  description: Whether the deadline was reached.
  type: bool
  returned: with RV(state)
left_running:
  description: Whether kubeadm is still running. C(/var/lib/nodeready/bootstrap.json) gets its outcome.
  type: bool
  returned: with RV(state)
pid:
  description: The process that was left running.
  type: int
  returned: when an etcd join was still running at the deadline
phase:
  description: How far it got, such as V(runtime), V(preflight), V(image-pull), V(discovery) or V(etcd-join).
  type: str
  returned: failure
cause:
  description: The id of the first of RV(findings).
  type: str
  returned: failure
  sample: kubeadm.image_pull_stalled
findings:
  description: The causes, the likeliest first, then the audit's errors, in the form of M(nodeready.k8s.node_audit).
  type: list
  elements: dict
  returned: with RV(state)
unknown:
  description: What the audit could not check, each with its C(check) and C(reason).
  type: list
  elements: dict
  returned: failure
last_lines:
  description: kubeadm's last distinct lines, without stack traces, warnings and secrets.
  type: list
  elements: str
  returned: failure
exit_code:
  description: kubeadm's exit code, or null if it did not exit by itself.
  type: int
  returned: with RV(state)
runs:
  description: How often kubeadm was started.
  type: int
  returned: with RV(state)
elapsed:
  description: Seconds spent on the node.
  type: float
  returned: with RV(state)
log:
  description: The log's path on the node. The one before it ends in C(.1).
  type: str
  returned: when kubeadm was to be run
notes:
  description: Says when a worker has joined through another endpoint than the one asked for. Also shown as a warning.
  type: list
  elements: str
  returned: when the node had joined already
server:
  description: The API server in kubelet.conf.
  type: str
  returned: when the node had joined already
"""

#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: node_baseline
short_description: Record what decides a node's boot, or say what has changed since
version_added: 0.1.0
description:
  - A baseline holds the versions, the files that each program reads, its effective settings with the file that
    decides each, the boot order and the cgroup mode. Comments, formatting and line numbers are not part of it.
  - It is sorted JSON that you can commit. A value that is not known to be harmless is stored as C(********), so a
    change from one such value to another is not seen. Node names, addresses and labels are left out.
  - It never changes the node, and does not fail on a finding.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common
  - nodeready.k8s.common.root
  - nodeready.k8s.common.source
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.runtime
  - nodeready.k8s.common.waivers
options:
  path:
    description:
      - The baseline file on the controller. A relative path starts at the folder in which Ansible was started.
      - A file that is not a baseline, or has a newer format, is neither read nor replaced.
    type: path
    required: true
  state:
    description: V(recorded) writes the file, and V(compared) only reads it.
    type: str
    choices: [recorded, compared]
    default: recorded
  missing:
    description: What V(compared) does when there is no file. V(unknown) says so in RV(unknown) and goes on.
    type: str
    choices: [fail, unknown]
    default: fail
"""

EXAMPLES = r"""
- name: Record a good image
  nodeready.k8s.node_baseline:
    path: baselines/worker.json

- name: Record a disk image on the controller, without booting it
  nodeready.k8s.node_baseline:
    source: output/worker.qcow2
    path: baselines/worker.json

- name: Compare the next one with it
  nodeready.k8s.node_baseline:
    path: baselines/worker.json
    state: compared
    waivers:
      - id: drift.version
        reason: The move to containerd 2.1 is planned.
        expires: "2030-01-31"
  register: drift
  failed_when: drift is failed or drift.findings | length > 0
"""

RETURN = r"""
path:
  description: The baseline's absolute path.
  type: str
  returned: success
compared:
  description: Whether the file was there before.
  type: bool
  returned: success
findings:
  description:
    - What differs from the file, worst first, in the form of M(nodeready.k8s.node_audit) and with ids of the
      C(drift) family. With O(state=recorded) this is the drift that the new file accepts.
  type: list
  elements: dict
  returned: success
waived:
  description: Findings that a waiver covers, with its C(reason) and C(expires).
  type: list
  elements: dict
  returned: success
unknown:
  description: What could not be recorded or compared, each with C(check) and C(reason).
  type: list
  elements: dict
  returned: success
"""

#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: cri_wait
short_description: Wait until the container runtime really answers
version_added: 0.1.0
author: The nodeready.k8s maintainers (@nodeready)
description:
  - Calls the CRI method C(Version) until it succeeds or the deadline passes. It needs no crictl.
  - An active unit and a socket are not enough. containerd has both while it is still starting,
    and with its CRI plugin disabled.
  - Where the kubelet uses dockershim, which has no socket until the kubelet runs, Docker's API is asked instead.
extends_documentation_fragment:
  - nodeready.k8s.common
attributes:
  check_mode:
    details: It changes nothing, so it waits in check mode too.
  diff_mode:
    details: There is never a diff.
options:
  socket:
    description:
      - The runtime's socket, as a path or a C(unix://) address.
      - By default, the one that the kubelet's flags or configuration name. On a node that has not joined,
        the first installed runtime that answers.
    type: str
  protocol:
    description:
      - What O(socket) speaks. With V(auto), C(docker.sock) and C(dockershim.sock) mean Docker, and any other name CRI.
    type: str
    choices: [auto, cri, docker]
    default: auto
  timeout:
    description: Seconds to wait. With V(0), it asks once.
    type: float
    default: 120
  carried_sockets:
    description:
      - The sockets of runtimes that another program carries, by that program's name or path. Without O(socket), one
        is tried when its program is installed.
      - By default, those of the provisioners that the collection knows.
    type: dict
notes:
  - Connecting starts a daemon that systemd activates by socket, as Docker and cri-dockerd usually are.
"""

EXAMPLES = r"""
- name: Wait for the runtime that the kubelet uses
  nodeready.k8s.cri_wait:

- name: Ask containerd once, without failing
  nodeready.k8s.cri_wait:
    socket: /run/containerd/containerd.sock
    timeout: 0
  register: cri
  failed_when: false
"""

RETURN = r"""
state:
  description:
    - V(no_socket), nothing is at the path. V(no_answer), something is, but it refuses, hangs or is still starting.
      V(cri_disabled), the daemon answers and has no CRI service.
    - The task fails unless it is V(ready).
  type: str
  choices: [ready, no_socket, no_answer, cri_disabled]
  returned: always
socket:
  description: The path that RV(state) is about.
  type: str
  returned: always
runtime:
  description: The runtime's C(name) and C(version), as it gives them.
  type: dict
  returned: success
  sample: {name: containerd, version: v2.1.9}
elapsed:
  description: Seconds waited.
  type: float
  returned: always
"""

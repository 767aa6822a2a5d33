# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: ignition_boot_order
short_description: The boot-order drop-ins and the readiness gate as an Ignition config
version_added: 1.0.0
author: The nodeready.k8s maintainers (@nodeready)
description:
  - Gives the files of M(nodeready.k8s.boot_order) to machines that have no cloud-init or Python.
  - The unit that runs kubeadm waits until the runtime answers, the kubelet starts after the runtime, and the
    runtime gets C(OOMScoreAdjust=-999).
  - Merge the result into the machine's own config. The gate needs only C(sh), and C(curl) or C(crictl).
positional: spec
options:
  _input:
    description: The runtime, such as V(containerd), V(crio) or V(cri_dockerd). V(docker) is Docker through dockershim.
    type: str
    required: true
  spec:
    description: The spec to write, from V(2.0.0) to V(3.6.0).
    type: str
    required: true
  waiters:
    description: The units that wait for the gate.
    type: list
    elements: str
    default: [kubeadm.service]
  socket:
    description: The runtime's socket, if it is not the usual one.
    type: str
  timeout:
    description: Seconds after which the gate gives up, says why, and lets the boot go on.
    type: int
    default: 120
"""

EXAMPLES = r"""
- name: Write the fragment for the machine's config to merge
  ansible.builtin.copy:
    content: "{{ 'containerd' | nodeready.k8s.ignition_boot_order('3.3.0') | to_json }}"
    dest: boot-order.ign
    mode: "0644"
"""

RETURN = r"""
_value:
  description: The config.
  type: dict
"""

from typing import Any

from ..module_utils._ignition.specs import chosen_spec
from ..plugin_utils._ansible.filters import as_seconds, as_text, as_words, reported
from ..plugin_utils._boot.edits import DEFAULT_GATE_TIMEOUT, KUBEADM_UNIT
from ..plugin_utils._ignition.boot_fragment import boot_fragment


def ignition_boot_order(
    runtime: Any,
    spec: Any,
    *,
    waiters: Any = KUBEADM_UNIT,
    socket: Any = None,
    timeout: Any = DEFAULT_GATE_TIMEOUT,
) -> dict[str, Any]:
    with reported("ignition_boot_order"):
        return boot_fragment(
            as_text("the runtime", runtime),
            chosen_spec(spec),
            socket=None if socket is None else as_text("socket", socket),
            waiters=as_words("waiters", waiters),
            timeout=as_seconds("timeout", timeout),
        )


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"ignition_boot_order": ignition_boot_order}

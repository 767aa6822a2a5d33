# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: ignition_pointer
short_description: A small Ignition config that points to the real one
version_added: 1.0.0
author: The nodeready.k8s maintainers (@nodeready)
description:
  - Writes the pointer in the words of the chosen spec, which has C(append) in 2.x and C(merge) in 3.x.
  - It always has a total timeout, so that a server that is down fails the boot instead of hanging it.
  - An option that the spec cannot express is an error.
positional: spec
options:
  _input:
    description: The URL of the real config.
    type: str
    required: true
  spec:
    description: The spec to write, from V(2.1.0) to V(3.6.0). Spec 2.0.0 has no timeouts.
    type: str
    required: true
  hash:
    description:
      - The hash of the real config, as C(sha512-DIGITS), C(sha256-DIGITS) or bare hex digits.
      - M(nodeready.k8s.ignition_config) returns it, and so does M(ansible.builtin.stat) when asked for sha512.
    type: str
  authority:
    description: PEM certificates to trust for HTTPS. It is an error if none is valid now.
    type: str
  headers:
    description: HTTP headers to send, in spec 2.4.0 and from 3.1.0.
    type: dict
  timeout:
    description: Seconds after which Ignition gives up on any one fetch.
    type: int
    default: 600
  replace:
    description: Replace the pointer with the real config instead of merging the two.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Point to the worker config
  ansible.builtin.set_fact:
    pointer: "{{ 'http://192.0.2.1/worker.ign' | nodeready.k8s.ignition_pointer('3.2.0', timeout=300) }}"
"""

RETURN = r"""
_value:
  description: The pointer config.
  type: dict
"""

import json
from typing import Any

from ..module_utils._ignition.specs import Spec, chosen_spec
from ..plugin_utils._ansible.filters import as_bool, as_bytes, as_seconds, as_text, as_text_mapping, reported
from ..plugin_utils._ignition.wrap import pointer


def ignition_pointer(
    url: Any,
    spec: Any,
    *,
    hash: Any = None,
    authority: Any = None,
    headers: Any = None,
    timeout: Any = 600,
    replace: Any = False,
) -> Any:
    with reported("ignition_pointer"):
        config = pointer(
            as_text("the URL", url),
            chosen_spec(spec, oldest=Spec(2, 1)),
            timeout=as_seconds("timeout", timeout),
            expected_hash=None if hash is None else as_text("hash", hash),
            authority=None if authority is None else as_bytes("authority", authority),
            headers=as_text_mapping("headers", headers),
            replace=as_bool("replace", replace),
        )
    return json.loads(config)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"ignition_pointer": ignition_pointer}

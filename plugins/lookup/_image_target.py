# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: _image_target
short_description: A name that only this target of image-builder has (private)
description:
  - For the image roles, whose variables it reads. It may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
"""

EXAMPLES = r"""
# Not for playbooks.
"""

RETURN = r"""
_raw:
  description: The name, which is empty without C(nodeready_image_release).
  type: list
  elements: str
"""

from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.common.validation import check_type_dict
from ansible.plugins.lookup import LookupBase

from ..plugin_utils._baseline.names import target_name


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **_options: Any) -> list[str]:
        def value(name: str) -> Any:
            return self._templar.template((variables or {}).get(name, "")) or ""

        if not value("nodeready_image_release"):
            return [""]
        name, kind = str(value("nodeready_image_name")), str(value("packer_builder_type"))
        # Packer passes the first two, and image-builder the others.
        builder = [
            str(value(each)) for each in ("packer_builder_type", "packer_build_name", "build_target", "provider")
        ]
        if name == kind:
            # The MAAS and Outscale targets drop ansible_user_vars, and with it the name of the operating system.
            facts = (variables or {}).get("ansible_facts", {})
            builder += [str(facts.get(each, "")) for each in ("distribution", "distribution_version", "architecture")]
        try:
            return [target_name(name, builder, check_type_dict(value("nodeready_image_variant") or {}))]
        except (TypeError, ValueError):
            raise AnsibleError("nodeready_image_variant must be a mapping, or text such as arch=arm64") from None

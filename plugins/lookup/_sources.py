# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: _sources
short_description: The sources that the playbook inspect audits (private)
description:
  - Gives each source a name for the report. It may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
options:
  _terms:
    description: A path or pattern, several with commas between them, or a list of them.
    required: true
"""

EXAMPLES = r"""
# Not for playbooks.
"""

RETURN = r"""
_raw:
  description: Each source's C(name) and absolute C(path).
  type: list
  elements: dict
"""

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase

from ..module_utils._core.errors import NodereadyError
from ..plugin_utils._sources.naming import named_sources


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **options: Any) -> list[Any]:
        taken = {"localhost", *(variables or {}).get("groups", {}), *(variables or {}).get("groups", {}).get("all", ())}
        try:
            named = named_sources(terms[0] if len(terms) == 1 else terms, taken)
        except NodereadyError as error:
            raise AnsibleError(str(error)) from None
        return [{"name": name, "path": path} for name, path in named.items()]

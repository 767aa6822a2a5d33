#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _kubectl
short_description: Cordon, drain and watch a node for the remediate role (private)
description:
  - The half of an action plugin that runs where kubectl is. It is not for playbooks, and may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment: [nodeready.k8s.common.request]
"""

EXAMPLES = r"""
# Not for playbooks.
"""

from ..module_utils._core.node_half import serve_request
from ..module_utils._switch.cluster import Cluster


def main() -> None:
    serve_request(lambda request: Cluster(request).perform())


if __name__ == "__main__":
    main()

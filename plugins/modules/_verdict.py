#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _verdict
short_description: Try a configuration on the node's own programs (private)
description:
  - The node half of this collection's action plugins. It is not for playbooks, and may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment: [nodeready.k8s.common.request]
"""

EXAMPLES = r"""
# Not for playbooks.
"""


from ..module_utils._core.node_half import serve_request
from ..module_utils._verdict.attempt import serve


def main() -> None:
    serve_request(serve)


if __name__ == "__main__":
    main()

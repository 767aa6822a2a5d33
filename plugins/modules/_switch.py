#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _switch
short_description: Change and restart a node for the remediate role (private)
description:
  - The node half of this collection's action plugins. It is not for playbooks, and may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment: [nodeready.k8s.common.request]
"""

EXAMPLES = r"""
# Not for playbooks.
"""

import signal

from ..module_utils._core.node_half import serve_request
from ..module_utils._switch.node_half import serve


def main() -> None:
    # A lost connection must not stop the work between the runtime's restart and the kubelet's.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    serve_request(serve)


if __name__ == "__main__":
    main()

#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _collect
short_description: Read a node's files for the other modules (private)
description:
  - The node half of this collection's action plugins. It is not for playbooks, and may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment: [nodeready.k8s.common.request]
"""

EXAMPLES = r"""
# Not for playbooks.
"""

import gc

from ..module_utils._core.node_half import serve_request
from ..module_utils._core.zip_import import compile_each_file_once


def main() -> None:
    # The process is short, and most of what it makes lives to its end.
    gc.set_threshold(100_000)
    compile_each_file_once()
    from ..module_utils._collect.collector import collect

    serve_request(collect)


if __name__ == "__main__":
    main()

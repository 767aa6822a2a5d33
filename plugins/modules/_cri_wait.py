#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _cri_wait
short_description: Wait for a runtime's answer, for the module cri_wait (private)
description:
  - The node half of this collection's action plugins. It is not for playbooks, and may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment: [nodeready.k8s.common.request]
"""

EXAMPLES = r"""
# Not for playbooks.
"""

import time
from dataclasses import asdict
from typing import Any

from ..module_utils._core.node_half import serve_request
from ..module_utils._cri.probe import Endpoint, wait_for_any


def wait(request: dict[str, Any]) -> dict[str, Any]:
    began = time.monotonic()
    answer = wait_for_any([Endpoint(*each) for each in request["endpoints"]], request["timeout"])
    return {"answer": asdict(answer), "elapsed": round(time.monotonic() - began, 2)}


def main() -> None:
    serve_request(wait)


if __name__ == "__main__":
    main()

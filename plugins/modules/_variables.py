#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: _variables
short_description: Refuse variables that were meant for a role and would be ignored (private)
description:
  - The first task of each role, with C(run_once). It reaches no host, and may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
options:
  unused:
    description: Variables of other roles that would mislead here, each with the reason.
    type: dict
    default: {}
"""

EXAMPLES = r"""
# Not for playbooks.
"""

RETURN = ""

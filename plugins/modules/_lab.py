#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: _lab
short_description: Start or remove a Molecule scenario's lab nodes (private)
description:
  - Use the playbooks C(nodeready.k8s.lab_create) and C(nodeready.k8s.lab_destroy).
  - This module may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
options:
  state: {description: Start the lab afresh or remove it., type: str, required: true, choices: [present, absent]}
  nodes: {description: Each host's C(lab_node) by its name., type: dict, default: {}}
"""

EXAMPLES = r"""
# Not for playbooks.
"""

RETURN = ""

#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: _rollout
short_description: Schedule the remediate role's batches, admit one or report on one (private)
description:
  - Most options are that role's variables without their prefix. It is not for playbooks, and may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
options:
  step: {description: The step., type: str, required: true, choices: [schedule, admit, report]}
  run: {description: The run's label., type: str, default: ""}
  rollback: {description: Whether that run is being undone., type: bool, default: false}
  plan: {description: The saved plan that is being applied., type: str, default: ""}
  save_plan: {description: Where check mode saves the plan., type: str, default: ""}
  canary: {description: The size of the first batch., type: str, default: "1"}
  batch_size: {description: The size of the others., type: str, default: 10%}
  max_unavailable: {description: The most nodes that may be out of service., type: str, default: 25%}
  skip_unavailable: {description: Whether to go on without the hosts that have a problem., type: bool, default: false}
  batches: {description: The schedule., type: list, elements: list, default: []}
  number: {description: The batch to report on., type: int, default: 1}
"""

EXAMPLES = r"""
# Not for playbooks.
"""

RETURN = ""

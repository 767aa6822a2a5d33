#!/usr/bin/python
# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# The work is done by the action plugin of the same name.

from __future__ import annotations

DOCUMENTATION = r"""
module: _remediate
short_description: One step of the remediate role for one host (private)
description:
  - Most options are that role's variables without their prefix. It is not for playbooks, and may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
extends_documentation_fragment:
  - nodeready.k8s.common.root
  - nodeready.k8s.common.versions
  - nodeready.k8s.common.runtime
  - nodeready.k8s.common.settings
  - nodeready.k8s.common.purpose
  - nodeready.k8s.common.dns
  - nodeready.k8s.common.lookups
  - nodeready.k8s.common.waivers
options:
  step:
    description: The step.
    type: str
    required: true
    choices: [survey, inspect, count, begin, drain, switch, watch, verify, confirm, release, finish]
  host: {description: The result of the step before., type: dict, default: {}}
  name: {description: The host's name in the inventory., type: str, required: true}
  node: {description: The name of its Node., type: str, default: ""}
  run: {description: The run's label., type: str, default: ""}
  rollback: {description: Whether to undo that run., type: bool, default: false}
  restore_errors: {description: Whether a rollback may restart a node with an error., type: bool, default: false}
  take_over: {description: Whether a run on another controller counts as dead., type: bool, default: false}
  held: {description: "Why the host must wait, and what to do about it.", type: list, elements: str, default: []}
  plan: {description: A saved plan to apply., type: str, default: ""}
  from_report: {description: A report.json., type: str, default: ""}
  cause: {description: The key of the one cause in it to repair., type: str, default: ""}
  typed: {description: The variables that came from -e. The action fills it in., type: list, elements: str, default: []}
  only: {description: Ids or families to repair., type: list, elements: str, default: []}
  skip: {description: Ids or families to leave., type: list, elements: str, default: []}
  allow_disruption: {description: The most that is allowed., type: str, choices: [none, restart, drain], default: none}
  use_cluster: {description: Whether kubectl may be used., type: bool, default: true}
  ask_api_server: {description: Whether a node may ask its API server., type: bool, default: false}
  kubectl: {description: The program., type: str, default: kubectl}
  kubeconfig: {description: Its configuration., type: str, default: ""}
  context: {description: Its context., type: str, default: ""}
  drain_timeout: {description: Seconds for a drain., type: int, default: 600}
  drain_unmanaged_pods: {description: Whether to evict pods that have no controller., type: bool, default: false}
  drain_emptydir_pods: {description: Whether to evict pods that have an emptyDir., type: bool, default: false}
  health_timeout: {description: Seconds for health to come., type: int, default: 180}
  health_period: {description: Seconds that health must last., type: int, default: 60}
  keep_backups: {description: How many backups to keep., type: int, default: 10}
"""

EXAMPLES = r"""
# Not for playbooks.
"""

RETURN = ""

# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: _hosts
short_description: A play's host pattern, which must match (private)
description:
  - Ansible skips a play that matches no host, and exits with 0. This fails instead. It may change in any release.
author: The nodeready.k8s maintainers (@nodeready)
options:
  _terms:
    description: The pattern.
    required: true
  limited:
    description: Whether only the hosts within C(--limit) count.
    type: bool
    default: true
  report:
    description: A report.json. With O(cause), the hosts are those of that cause.
    type: str
  cause:
    description: The key of a group in that report.
    type: str
"""

EXAMPLES = r"""
# Not for playbooks.
"""

RETURN = r"""
_raw:
  description: The pattern as it was given, or one for each host of the cause.
  type: list
"""

import re
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase

from ..module_utils._core.errors import NodereadyError
from ..plugin_utils._ansible.internals import matching_hosts, pattern_terms, runs_no_task
from ..plugin_utils._input.spelling import did_you_mean, shown
from ..plugin_utils._report.command import host_pattern
from ..plugin_utils._report.one_cause import hosts_of

# Ansible makes these up when no inventory has them.
_CONTROLLER = ("localhost", "127.0.0.1", "::1")


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **options: Any) -> list[Any]:
        try:
            if options.get("report") is not None or options.get("cause") is not None:
                terms = [self._of_cause(terms[0], variables or {}, options["report"] or "", options["cause"] or "")]
            if not runs_no_task():
                self._require_hosts(
                    terms[0] if len(terms) == 1 else terms, variables or {}, options.get("limited", True)
                )
        except NodereadyError as error:
            raise AnsibleError(str(error)) from None
        return terms

    def _of_cause(self, pattern: Any, variables: dict[str, Any], report: str, cause: str) -> list[str]:
        groups, names = variables["groups"], hosts_of(str(report), str(cause))
        known = {*groups["all"], *_CONTROLLER}
        for name in (name for name in names if name not in known):
            raise NodereadyError(f"{shown(name)} has this cause, but is not in the inventory. Use the audit's -i.")
        if pattern != "all":
            self._require_hosts(pattern, variables, limited=False)
            known = set(matching_hosts(self, groups, pattern, None))
        if known.isdisjoint(names):
            raise NodereadyError("No host of nodeready_hosts has this cause, so nothing would be done.")
        return [host_pattern(name) for name in names if name in known]

    def _require_hosts(self, pattern: Any, variables: dict[str, Any], limited: bool) -> None:
        groups, limit = variables["groups"], variables.get("ansible_limit") if limited else None
        parts = pattern_terms(pattern or "")
        if not parts:
            raise NodereadyError("nodeready_hosts is empty; is a variable unset? Name hosts or groups, or `all`.")
        names = {*groups, *groups["all"]}
        if not groups["all"] and not set(parts) & set(_CONTROLLER):
            raise NodereadyError("The inventory has no hosts. Name one with -i, as in `-i hosts` or `-i node-1,`.")
        # One misspelt name among others would leave hosts out, or after a ! bring them in.
        for name in (part.lstrip("!&") for part in parts):
            if name not in names and name not in _CONTROLLER and not re.search(r"^~|[*?\[]", name):
                raise NodereadyError(
                    f"nodeready_hosts: {shown(name)} is no host or group of the inventory{did_you_mean(name, names)}"
                )
        if not matching_hosts(self, groups, pattern, limit):
            within = f" within --limit {shown(limit)}" if limit else ""
            raise NodereadyError(f"No host matches {shown(','.join(parts))}{within}, so nothing would be done.")

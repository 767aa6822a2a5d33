"""The `ignition` family. Its checks take a config, not a node, so `ignition_check` runs them."""

from __future__ import annotations

from ...module_utils._core.findings import Rule
from ...module_utils._ignition import rules, units

RULES = tuple(each for module in (rules, units) for each in vars(module).values() if isinstance(each, Rule))

"""The findings about `nodeready_settings`. `_edits/compare.py` raises them, since it takes an edit to tell."""

from __future__ import annotations

from ...module_utils._core.findings import Rule

DIFFERS = Rule(
    "settings.differs",
    "warning",
    "The node does not have a setting that `nodeready_settings` declares.",
    "Run the `remediate` playbook with the same `nodeready_settings`. For an image, give the list to `image_prepare`.",
)
CANNOT_APPLY = Rule(
    "settings.cannot_apply",
    "warning",
    "An item of `nodeready_settings` is refused on this node, so the whole list would be.",
    "Correct the item, or give this host's group a list that suits it.",
)

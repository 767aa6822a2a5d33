"""A saved plan decides what is repaired. A variable that asks for something else is refused, never ignored."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import DISRUPTIONS
from .._input.spelling import words

# These hold a repair back, so they count wherever they are set. The others count when they follow -e, since a plan
# may have been made with a -e that overrode the inventory.
_HOLD_BACK = ("only", "skip", "waivers")


def _agrees(name: str, given: Any, planned: Any) -> bool:
    if name == "allow_disruption":
        return DISRUPTIONS.index(given) >= DISRUPTIONS.index(planned)
    if name == "waivers":
        return all(_covered(each) in map(_covered, planned) for each in given)
    if name == "skip":
        return set(words(given)) <= set(words(planned))
    if name == "only":
        return not given or set(words(given)) == set(words(planned))
    return bool(given == planned)


def _covered(waiver: Mapping[str, Any]) -> tuple[object, object]:
    return waiver.get("id"), waiver.get("path")


def require_agreement(arguments: Mapping[str, Any], planned: Mapping[str, Any], typed: Collection[str]) -> None:
    """`planned` holds what the plan was made with, and `typed` names the variables that came from -e."""
    for name, value in planned.items():
        if (name in _HOLD_BACK or f"nodeready_{name}" in typed) and not _agrees(name, arguments[name], value):
            raise NodereadyError(
                f"nodeready_{name} is not what the saved plan was made with, and a plan is applied exactly as it is. "
                f"Leave it out, or make a new plan: run with --check and nodeready_{name}, without nodeready_plan."
            )

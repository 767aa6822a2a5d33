"""The life of a feature gate: not yet known, open, locked, removed."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ....module_utils._core.version import Version
from ..tables.table import KUBELET, spelt

_FOR_A_STAGE = {"alpha": "AllAlpha", "beta": "AllBeta"}


class Objection(NamedTuple):
    cause: str  # completes "the feature gate GATE ..."
    certain: bool = True
    # The release does not have the gate at all.
    unknown: bool = False


def is_on(gate: str, version: Version, given: Mapping[str, Any]) -> bool | None:
    """None for a gate that this release does not have."""
    state = KUBELET.at("gates", version).get(gate, "").split()
    if not state:
        return None
    chosen = (given.get(name) for name in (gate, _FOR_A_STAGE.get(state[0], "")) if "locked" not in state)
    return next((each for each in chosen if isinstance(each, bool)), state[1] == "on")


def objection_to(gate: str, value: Any, version: Version) -> Objection | None:
    if not isinstance(value, bool):
        return Objection("must be true or false")
    state = KUBELET.at("gates", version).get(gate, "").split()
    if "locked" in state and value != (state[1] == "on"):
        return Objection(f"can no longer be turned {'on' if value else 'off'}")
    if "unsure" in state:
        return Objection("was removed in this release or the next", certain=False, unknown=True)
    return None if state or gate in _FOR_A_STAGE.values() else _absent(gate, version)


def _absent(gate: str, version: Version) -> Objection:
    life, known = KUBELET.life("gates", gate), KUBELET.at("gates", version)
    if life and life.removed and version >= life.removed:
        return Objection(f"has been removed, in {spelt(life.removed)}", unknown=True)
    if life:
        # A gate that guards a bug fix starts beyond alpha, and goes into the patches of the last releases too.
        may_be_backported = not life.first_value.startswith("alpha") and version >= (1, life.added[1] - 3)
        certain = not may_be_backported and version >= KUBELET.releases[0]
        return Objection(f"is not known to this release; it came in {spelt(life.added)}", certain, True)
    spellings = {name.lower(): name for name in known}
    meant = difflib.get_close_matches(gate[:100].lower(), spellings, n=1, cutoff=0.95)
    hint = f"; is it {spellings[meant[0]]}?" if meant else ""
    is_slip = bool(meant) and version[:2] <= KUBELET.releases[-1]
    return Objection(f"is not known to this release{hint}", is_slip or KUBELET.is_complete("gates", version), True)


def unmet_needs(version: Version, given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each gate that is on, with one that it needs and that is off."""
    for gate, needed in KUBELET.at("needs", version).items() if given else ():
        if is_on(gate, version, given):
            yield from ((gate, other) for other in needed.split() if is_on(other, version, given) is False)

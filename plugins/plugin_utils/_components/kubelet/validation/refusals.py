"""Every rule, tried on one kubelet."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ..feature_gates import unmet_needs
from ..model import Kubelet
from . import registration, resources, settings
from .values import Refused, Undecoded, Values


def _gates_that_need_others(values: Values) -> Iterator[Refused]:
    for gate, needed in unmet_needs(values.version, values.gates):
        values.assumed |= not {gate, needed} <= values.gates.keys()
        given = (values.kubelet.setting("featureGates", name) for name in (needed, gate, "AllBeta", "AllAlpha"))
        for setting in [*filter(None, given)][:1]:
            yield Refused(gate, f"is a feature gate that is on, and needs {needed}, which is off", setting.origin)


def refusals(kubelet: Kubelet) -> Iterator[Refused]:
    """Until a node joins, the other half of a pair of settings may still come with the cluster's configuration."""
    values = Values(kubelet)
    seen = set()
    for rule in (*settings.RULES, *resources.RULES, *registration.RULES, _gates_that_need_others):
        values.assumed = False
        with suppress(Undecoded):
            for refused in rule(values):
                if (kubelet.is_configured or not values.assumed) and refused.subject not in seen:
                    seen.add(refused.subject)
                    yield refused

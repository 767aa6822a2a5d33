"""Thresholds and reservations that the kubelet can decode, and then refuses to start with.

From kubernetes/kubernetes: pkg/kubelet/eviction/helpers.go, pkg/kubelet/apis/config/validation and cmd/kubelet/app.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....module_utils._core.origin import Origin
from ..._formats.document import dotted
from .model import Kubelet

_SIGNAL = re.compile(
    r"(?:memory|allocatableMemory|pid)\.available|(?:node|image|container)fs\.(?:available|inodesFree)"
)
_RESOURCES = ("cpu", "memory", "ephemeral-storage", "pid")
# Empty text passes: OpenShift fills its reservations from a file that the boot writes.
_QUANTITY = re.compile(r"[-+]?[\d.]*(?:[KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?")
_SWITCHED_OFF = ("0%", "100%")
_GC_DEFAULTS = {"imageGCLowThresholdPercent": 80, "imageGCHighThresholdPercent": 85}


class Refused(NamedTuple):
    subject: str
    cause: str
    origin: Origin


def refused_limits(kubelet: Kubelet) -> Iterator[Refused]:
    for key in ("evictionHard", "evictionSoft", "kubeReserved", "systemReserved"):
        is_threshold = key.startswith("eviction")
        for name, text, origin in _items(kubelet, key):
            subject = dotted((key, name[:60]))
            if is_threshold and not _SIGNAL.fullmatch(name):
                yield Refused(subject, "is no eviction signal, such as memory.available", origin)
            elif not is_threshold and name not in _RESOURCES:
                yield Refused(subject, f"is none of {', '.join(_RESOURCES)}", origin)
            elif not (_QUANTITY.fullmatch(text) or (is_threshold and text.endswith("%"))):
                yield Refused(subject, "is not a quantity such as 500Mi", origin)
    # Until then, the other half of a pair may come with the cluster's configuration.
    if kubelet.joined:
        yield from _missing_grace_periods(kubelet)
        yield from _crossed_gc_thresholds(kubelet)


def _items(kubelet: Kubelet, key: str) -> Iterator[tuple[str, str, Origin]]:
    whole = kubelet.setting(key)
    for name in whole.value if whole else ():
        if item := kubelet.setting(key, name):
            yield str(name), str(item.value), item.origin


def _missing_grace_periods(kubelet: Kubelet) -> Iterator[Refused]:
    for name, text, origin in _items(kubelet, "evictionSoft"):
        if text not in _SWITCHED_OFF and not kubelet.setting("evictionSoftGracePeriod", name):
            yield Refused(dotted(("evictionSoft", name[:60])), "has no entry in evictionSoftGracePeriod", origin)


def _crossed_gc_thresholds(kubelet: Kubelet) -> Iterator[Refused]:
    given = {key: setting for key in _GC_DEFAULTS if (setting := kubelet.setting(key))}
    low, high = (given[key].value if key in given else default for key, default in _GC_DEFAULTS.items())
    if isinstance(low, int) and isinstance(high, int) and low >= high:
        cause = f"is {low}, and must be less than imageGCHighThresholdPercent, which is {high}"
        yield Refused("imageGCLowThresholdPercent", cause, next(iter(given.values())).origin)

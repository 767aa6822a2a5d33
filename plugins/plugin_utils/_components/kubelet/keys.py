"""The keys of KubeletConfiguration, by release."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping
from typing import Any

from ....module_utils._core.version import Version
from ..tables.shapes import Misfit, members, misfits
from ..tables.table import KUBELET, spelt

HEADER = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}
# Of every release, by dotted name.
KEY_TYPES = {name: kind.lstrip("*") for name, kind in KUBELET.ever("keys").items()}
# Field names in the Go source that people copy as if they were keys.
_GO_NAMES = {"resolverconfig": "resolvConf"}


def misfits_in(data: Mapping[str, Any], version: Version | None) -> Iterator[Misfit]:
    """The values that this kubelet cannot decode, and the keys that it does not have."""
    types = KUBELET.at("keys", version or KUBELET.releases[-1])
    return misfits(types, {key: value for key, value in data.items() if key not in HEADER})


def why_ignored(unknown: Misfit, version: Version) -> str | None:
    """None when a release newer than the table may have the key."""
    written = str(unknown.keys[-1])
    if life := None if "." in written else KUBELET.life("keys", unknown.name):
        if life.removed and version >= life.removed:
            return f"it was removed in {spelt(life.removed)}"
        return f"it came in {spelt(life.added)}"
    above = unknown.name.removesuffix(written).removesuffix(".")
    spellings = {name.lower(): name for name in members(KUBELET.at("keys", version), above)} | _GO_NAMES
    meant = difflib.get_close_matches(written[:80].lower().replace("-", "").replace("_", ""), spellings, 1, 0.85)
    if meant:
        return f"did you mean {spellings[meant[0]]}?"
    return "there is no such key" if version[:2] <= KUBELET.releases[-1] else None

"""The versions of Ignition's config format, and the releases that read them."""

from __future__ import annotations

from typing import NamedTuple

from .._core.errors import NodereadyError
from .._core.version import Version


class Spec(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.0"


# coreos/ignition: docs/specs.md, and config/ at each 0.x tag.
FIRST_RELEASE = {
    Spec(2, 0): Version(0, 4),
    Spec(2, 1): Version(0, 17),
    Spec(2, 2): Version(0, 22),
    Spec(2, 3): Version(0, 29),
    Spec(2, 4): Version(0, 35),
    Spec(3, 0): Version(2, 0),
    Spec(3, 1): Version(2, 3),
    Spec(3, 2): Version(2, 7),
    Spec(3, 3): Version(2, 11),
    Spec(3, 4): Version(2, 15),
    Spec(3, 5): Version(2, 20),
    Spec(3, 6): Version(2, 26),
}
SPECS = tuple(FIRST_RELEASE)
NEWEST_RELEASE = Version(2, 26)
BY_VERSION = {str(spec): spec for spec in SPECS}


def up_to(newest: Spec) -> frozenset[Spec]:
    return frozenset(spec for spec in SPECS if spec.major == newest.major and spec <= newest)


def read_by(release: Version) -> frozenset[Spec]:
    """Ignition 0.x reads only spec 2, and 2.x only spec 3."""
    major = 2 if release.major == 0 else 3
    return frozenset(spec for spec, first in FIRST_RELEASE.items() if spec.major == major and first <= release)


def chosen_spec(option: object, oldest: Spec = SPECS[0]) -> Spec:
    """The spec that a user names as `3.2` or `3.2.0`."""
    spec = BY_VERSION.get(str(option)) or BY_VERSION.get(f"{option}.0")
    if spec is None or spec < oldest:
        raise NodereadyError(f"spec must be one of {', '.join(str(s) for s in SPECS if s >= oldest)}")
    return spec

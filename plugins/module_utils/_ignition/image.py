"""Which specs the image that boots a config can read."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from .._core.errors import NodereadyError
from .._core.version import Version, parse_version
from .._fs.source import Source
from .._host.os_release import read_os_release
from .specs import FIRST_RELEASE, NEWEST_RELEASE, SPECS, Spec, read_by, up_to

_SPEC_2 = up_to(Spec(2, 4))
_SPEC_3 = up_to(SPECS[-1])
# The spec that each OpenShift release generates, which its boot image therefore reads. The image may read more.
# Source: the release branches of openshift/machine-config-operator.
_OPENSHIFT = (((4, 19), Spec(3, 5)), ((4, 14), Spec(3, 4)), ((4, 7), Spec(3, 2)), ((4, 6), Spec(3, 1)))
# From which Flatcar release, the newest spec that it surely reads, and the newest that it may.
# Source: the notes of Flatcar 3185, 3510 and 3602. A release is numbered by its day, and spec 3.5 came on day 4131.
_FLATCAR = (
    (4131, Spec(3, 4), SPECS[-1]),
    (3602, Spec(3, 4), Spec(3, 4)),
    (3511, Spec(3, 3), Spec(3, 4)),
    (3185, Spec(3, 3), Spec(3, 3)),
)
# Source: coreos/ignition docs/release-notes.md. A Fedora CoreOS release carries its date, and follows upstream closely.
_RELEASE_DATES = {
    Spec(3, 0): date(2019, 6, 3),
    Spec(3, 1): date(2020, 5, 5),
    Spec(3, 2): date(2020, 10, 13),
    Spec(3, 3): date(2021, 6, 25),
    Spec(3, 4): date(2023, 2, 21),
    Spec(3, 5): date(2024, 10, 22),
    Spec(3, 6): date(2026, 2, 17),
}
_PACKAGING_DELAY = timedelta(days=60)
_OS = re.compile(r"(fcos|fedora[ -]?coreos|rhcos|scos|flatcar)(?:[ :/-]+(\d[\w.+-]*))?", re.IGNORECASE)
BINARIES = ("/usr/lib/dracut/modules.d/*ignition/ignition", "/usr/bin/ignition")
_GO_PACKAGE = re.compile(rb"/config/v([23])_(\d{1,2})/types")
_CHUNK = 4 * 1024 * 1024


@dataclass(frozen=True)
class Image:
    name: str
    reads: frozenset[Spec]
    may_read: frozenset[Spec] = frozenset()
    exact_release: Version | None = None
    # Whether it could read a spec that is newer than any in SPECS.
    open_ended: bool = False
    is_flatcar: bool = False

    @property
    def translates(self) -> bool:
        """Whether spec 2 becomes spec 3 at boot."""
        return self.is_flatcar and max(self.reads).major == 3

    def to_wire(self) -> dict[str, Any]:
        return {**vars(self), "reads": sorted(self.reads), "may_read": sorted(self.may_read)}

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> Image:
        specs = {key: frozenset(Spec(*each) for each in wire[key]) for key in ("reads", "may_read")}
        return cls(**{**wire, **specs, "exact_release": wire["exact_release"] and Version(*wire["exact_release"])})

    def release(self, spec: Spec) -> Version:
        """The oldest Ignition that this image can have, if it reads `spec`."""
        return self.exact_release or FIRST_RELEASE[max(self.reads | {spec})]


ANY_IMAGE = Image("any Ignition", frozenset(SPECS), open_ended=True)


def choose_image(release: str | None, os: str | None, root: Source | None) -> Image | None:
    if release is not None:
        return from_release(release)
    if os is not None:
        return from_os(os)
    return from_root(root) if root else None


def from_release(text: str) -> Image:
    release = parse_version(text)
    if release is None or not read_by(release):
        raise NodereadyError("ignition_version must be a release of Ignition, such as 2.14.0 or 0.35.0")
    if release.major > NEWEST_RELEASE.major:
        raise NodereadyError(f"ignition_version is the program's release, such as 2.14.0; {release} looks like a spec")
    return Image(
        f"Ignition {release}", read_by(release), exact_release=release, open_ended=release[:2] > NEWEST_RELEASE[:2]
    )


def from_os(text: str) -> Image:
    match = _OS.fullmatch(text.strip())
    release = parse_version(match.group(2) or "") if match else None
    if match is None or release is None:
        raise NodereadyError("os must be fcos, rhcos, scos or flatcar and a release, such as `rhcos 4.14`")
    system = match.group(1).lower()
    if system == "flatcar":
        return _flatcar(match.group(), release)
    if system in ("rhcos", "scos"):
        return _openshift(match.group(), release, is_scos=system == "scos")
    return _fedora(match.group(), release)


def _flatcar(name: str, release: Version) -> Image:
    for first, surely, maybe in _FLATCAR:
        if release.major >= first:
            return Image(name, _SPEC_2 | up_to(surely), up_to(maybe), open_ended=maybe == SPECS[-1], is_flatcar=True)
    return Image(name, up_to(Spec(2, 3)), is_flatcar=True)


def _openshift(name: str, release: Version, is_scos: bool) -> Image:
    # A build number such as 414.92.202310170514 starts with the OpenShift release.
    level = (4, int(str(release.major)[1:])) if re.fullmatch(r"4\d\d?", str(release.major)) else release[:2]
    if level[0] != 4 or level[1] == 0:
        raise NodereadyError("for rhcos and scos, give the OpenShift release, such as `rhcos 4.14`")
    for first, spec in _OPENSHIFT:
        if level >= first:
            return Image(name, up_to(spec), _SPEC_3, open_ended=first == _OPENSHIFT[0][0])
    return Image(name, up_to(Spec(3, 0)), _SPEC_3) if is_scos else Image(name, up_to(Spec(2, 2)), _SPEC_2)


def _fedora(name: str, release: Version) -> Image:
    if not 30 <= release.major < 1000:
        raise NodereadyError("for fcos, give a release such as `fcos 39` or `fcos 39.20240128.3.0`")
    try:
        earliest = latest = date(release.minor // 10000, release.minor // 100 % 100, release.minor % 100)
    except ValueError:
        # A new Fedora comes every six months, and its streams run from the beta until its successor is stable.
        earliest = date(2019, 9, 1) + timedelta(days=round((release.major - 31) * 182.6))
        latest = earliest + timedelta(days=300)
    surely = {spec for spec, day in _RELEASE_DATES.items() if day + _PACKAGING_DELAY <= earliest}
    maybe = frozenset(spec for spec, day in _RELEASE_DATES.items() if day <= latest)
    return Image(name, frozenset(surely | {Spec(3, 0)}), maybe, open_ended=SPECS[-1] in surely)


def from_root(files: Source) -> Image | None:
    """By the dpkg database, then the binary's bytes, then os-release."""
    is_flatcar = read_os_release(files).get("ID") == "flatcar"
    for look in (_from_dpkg, _from_binary, _from_os_release):
        if image := look(files):
            return (
                replace(image, reads=image.reads | _SPEC_2, is_flatcar=True)
                if is_flatcar and image.reads & _SPEC_3
                else image
            )
    return None


def _from_dpkg(files: Source) -> Image | None:
    if not files.is_file("/var/lib/dpkg/status"):
        return None
    with files.open("/var/lib/dpkg/status") as stream:
        stanzas = stream.read(16 * _CHUNK).decode(errors="replace").split("\n\n")
    for stanza in stanzas:
        version = re.search(r"(?m)^Version: (\S+)", stanza) if stanza.startswith("Package: ignition\n") else None
        if version and re.search(r"(?m)^Status: .* installed$", stanza):
            return from_release(version.group(1))
    return None


def _from_binary(files: Source) -> Image | None:
    """A Go binary names its packages, and Ignition has one for each spec."""
    for path in (path for pattern in BINARIES for path in files.glob(pattern) if files.is_file(path)):
        found: set[Spec] = set()
        with files.open(path) as stream:
            tail = b""
            while chunk := stream.read(_CHUNK):
                found.update(Spec(int(major), int(minor)) for major, minor in _GO_PACKAGE.findall(tail + chunk))
                tail = chunk[-32:]
        if found.intersection(SPECS):
            return Image(
                f"the Ignition in {path}", frozenset(found.intersection(SPECS)), open_ended=max(found) > SPECS[-1]
            )
    return None


def _from_os_release(files: Source) -> Image | None:
    # VERSION goes on after its number, as in "41.20250105.3.0 (CoreOS)".
    values = {name: value.partition(" ")[0] for name, value in read_os_release(files).items()}
    if values.get("ID") == "flatcar":
        name = f"flatcar {values.get('VERSION_ID')}"
    elif values.get("ID") == "fedora" and values.get("VARIANT_ID") == "coreos":
        name = f"fcos {values.get('OSTREE_VERSION') or values.get('VERSION')}"
    elif values.get("ID") in ("rhcos", "scos") or "OPENSHIFT_VERSION" in values:
        system = "scos" if values.get("ID") in ("scos", "centos") else "rhcos"
        name = f"{system} {values.get('OPENSHIFT_VERSION') or values.get('VERSION_ID')}"
    else:
        return None
    try:
        return from_os(name)
    except NodereadyError:
        return None

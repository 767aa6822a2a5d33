"""One entry of the `versions` option."""

from __future__ import annotations

import re

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.version import parse_version
from .spelling import shown

# As packages and programs print it. A suffix that follows one number alone, as in 1-30, is a slip.
_RELEASE = re.compile(r"(?:\d+:)?[vV]?(?:\d{1,4}(?:\.\d{1,4}){1,2}(?:[-+~][\w.+~-]*)?|\d{1,4}|\d{3}[-~][\w.+~-]*)")
# The first numbers that a program's releases can have.
# Any other program is numbered as Kubernetes is.
_MAJORS = {
    "containerd": range(1, 10),
    "cri_dockerd": range(10),
    "docker": range(1, 100),
    "systemd": range(200, 1000),
    "cloud_init": range(100),
}


def _is_release(name: str, text: str) -> bool:
    version = parse_version(text) if _RELEASE.fullmatch(text) else None
    if version is None:
        return False
    return version.major in _MAJORS[name] if name in _MAJORS else version.major == 1 and version.minor > 0


def release_of(name: str, value: object) -> str:
    """`name` is the program's."""
    text = re.sub(r"\.[xX*]$", "", str(value).strip())
    # YAML reads 1.30 as 1.3 and 20.10 as 20.1.
    if isinstance(value, float) and re.fullmatch(r"\d+\.\d", text) and (name == "docker" or name not in _MAJORS):
        raise NodereadyError(f"versions: quote the version of {name}; YAML read it as the number {value}")
    if _is_release(name, text):
        return text
    dotted = ".".join(re.findall(r"\d+", text)[:3])
    guesses = (dotted, f"1.{dotted.removeprefix('1')}" if dotted.isdecimal() else "")
    meant = next((each for each in guesses if _is_release(name, each)), None)
    hint = f"; did you mean '{meant}'?" if meant else " such as '1.34.3'."
    raise NodereadyError(f"versions: {name} is '{shown(value)}', which is not a version{hint}")

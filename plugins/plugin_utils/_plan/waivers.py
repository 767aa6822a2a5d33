"""Findings that the user has accepted, each with a reason and an end."""

from __future__ import annotations

import datetime
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...module_utils._core.errors import FileProblem, NodereadyError
from ...module_utils._core.findings import Finding
from ...module_utils._fs.files import Files
from .._checks.catalog import families, rules
from .._input.spelling import did_you_mean, nearest, shown

# Places in user data are the only ones that are not files of the node.
_USER_DATA = re.compile(r"user_data\b.*")
_SAME_PATH = 0.9


@dataclass(frozen=True)
class Waiver:
    id: str
    reason: str
    expires: datetime.date  # the last day on which it holds
    path: str | None = None

    def covers(self, finding: Finding) -> bool:
        return finding.id == self.id and self.path in (None, finding.path)


class Waivers:
    def __init__(self, given: Iterable[Mapping[str, Any]] | None, today: datetime.date | None = None) -> None:
        self._today = today or datetime.date.today()
        self._waivers = [_waiver(each) for each in given or ()]

    def holding(self, finding: Finding) -> Waiver | None:
        return next((each for each in self._waivers if each.covers(finding) and each.expires >= self._today), None)

    def expired(self, finding: Finding) -> Waiver | None:
        return next((each for each in self._waivers if each.covers(finding) and each.expires < self._today), None)

    def doubt(self, finding: Finding, files: Files) -> str | None:
        """Why a waiver of this id may have been meant for this finding. Raises NodereadyError when it plainly was.

        A path that is no file here can be right for other hosts of the inventory, so that alone only holds a repair.
        """
        if self.holding(finding):
            return None
        for waiver in (each for each in self._waivers if each.id == finding.id and each.expires >= self._today):
            path, here = waiver.path or "", finding.path
            if here and _is_slip(path, here, files):
                raise NodereadyError(f"waivers: {finding.id} is not found in {shown(path)}; did you mean {here}?")
            if not here or not _is_file(path, files):
                hint = f"give its path as {here}" if here else "leave out its path"
                return f"its waiver names {shown(path)}, where it cannot be found on this host; {hint}"
        return None


def _is_file(path: str, files: Files) -> bool:
    try:
        return bool(_USER_DATA.fullmatch(path)) or files.is_file(path)
    except FileProblem:
        return False


def _is_slip(path: str, meant: str, files: Files) -> bool:
    """Another name of the file, its folder, its path with the mount point before it, or a misspelling."""
    if _is_file(path, files):
        return _is_file(meant, files) and files.resolve(path) == files.resolve(meant)
    return meant.startswith(f"{path.rstrip('/')}/") or path.endswith(meant) or bool(nearest(path, [meant], _SAME_PATH))


def _waiver(given: Mapping[str, Any]) -> Waiver:
    name = _id(str(given.get("id") or "").strip())
    if not str(given.get("reason") or "").strip():
        raise NodereadyError(f"waivers: {name} needs a reason")
    try:
        expires = datetime.date.fromisoformat(str(given.get("expires"))[:10])
    except ValueError:
        raise NodereadyError(f"waivers: `expires` of {name} must be a date such as 2030-01-31") from None
    return Waiver(name, given["reason"], expires, None if given.get("path") is None else _path(name, given["path"]))


def _id(name: str) -> str:
    if name in rules():
        return name
    if (family := name.rstrip(".*")) in families():
        members = ", ".join(each for each in rules() if each.startswith(f"{family}."))
        raise NodereadyError(f"waivers: {name} is a family, and a waiver takes one id: {members}")
    raise NodereadyError(f"waivers: {shown(name)} is not the id of a finding{did_you_mean(name, rules())}")


def _path(name: str, given: object) -> str:
    text = str(given).strip()
    path = re.sub(r":\d+$", "", text)  # As a report shows it, with the line.
    if _USER_DATA.fullmatch(path):
        return path
    if not path or re.search(r"[*?\0]", path):
        raise NodereadyError(
            f"waivers: the path of {name} must be one file's whole path, not '{shown(text)}'; "
            "leave it out to cover every file"
        )
    whole = posixpath.normpath(f"/{path.lstrip('/')}")
    if not path.startswith("/"):
        hint = f"; did you mean {shown(whole)}?" if "/" in path else ", as the finding shows it."
        raise NodereadyError(f"waivers: the path {shown(text)} of {name} must be a whole path that starts with /{hint}")
    return whole

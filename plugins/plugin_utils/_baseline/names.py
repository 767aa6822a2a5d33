"""What tells one of image-builder's builds from another, and which stored baseline a build is compared with."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...module_utils._core.version import Version, parse_version
from . import storage

# Packer's words for a switch that is off, and what image-builder's config/common.json gives every target.
_USUAL = ("", "false", "none", "virt")


def safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]", "_", name)


def target_name(name: str, builder: Iterable[str], variant: Mapping[str, object]) -> str:
    """`name` is the operating system, which many targets share. A word that the name has already is left out."""
    words = [*builder]
    for key, value in variant.items():
        words.append(key if str(value).lower() == "true" else PurePosixPath(str(value)).name.partition(".")[0])
    for word in words:
        if word.lower() not in _USUAL and f"-{word}-" not in f"-{name}-":
            name = f"{name}-{word}"
    return safe(name)


@dataclass(frozen=True)
class Shelf:
    """One build's baselines. Outside image-builder there is no target, and the name is all."""

    folder: Path
    name: str
    target: str = ""
    release: str = ""

    def own(self, stage: str) -> Path:
        return self.folder / f"{safe(f'{self.target}-{self.release}' if self.target else self.name)}.{stage}.json"

    def by_name(self, stage: str) -> Path:
        return self.folder / f"{safe(self.name)}.{stage}.json"

    def stand_in(self, stage: str) -> Path | None:
        """For a build without its own: one of the same minor release, of this target or else under the bare name."""
        wanted = parse_version(self.release)
        if not self.target or wanted is None or self.own(stage).exists():
            return None
        pattern = re.compile(rf"{re.escape(self.target)}-(v?\d+\.\d+\.\d+[^/]*)\.{stage}\.json")
        found = ((path, pattern.fullmatch(path.name)) for path in sorted(self.folder.glob("*.json")))
        stored = {parse_version(match[1]) or Version(0): path for path, match in found if match}
        patches = [each for each in stored if each[:2] == wanted[:2]]
        if patches:
            return stored[max([each for each in patches if each <= wanted] or [min(patches)])]
        # A base image has no kubelet, so the finished image tells the release of both.
        finished = storage.read(self.by_name("image"))
        kubelet = parse_version(finished.versions.get("kubelet") or "") if finished else None
        return self.by_name(stage) if self.by_name(stage).exists() and (kubelet or wanted)[:2] == wanted[:2] else None

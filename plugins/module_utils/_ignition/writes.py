"""What a config leaves on the root filesystem."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from typing import Iterator, Mapping

from .._core.origin import Origin
from .._fs.files import Files
from .._systemd.presets import LINK_SUFFIXES
from .image import Image
from .resources import Resources
from .section import Section
from .validate_files import UNIT_FOLDER, unit_files
from .validator import clean

PRESET_FILE = "/etc/systemd/system-preset/20-ignition.preset"
_DISABLES_FROM = (2, 14)  # docs/release-notes.md


@dataclass(frozen=True)
class File:
    path: str
    data: bytes | None  # None when it could not be had, such as from a remote source
    mode: int | None
    append: bool  # `data` goes after whatever is at the path, which is created if it is absent
    origin: Origin


@dataclass(frozen=True)
class Link:
    path: str
    target: str
    hard: bool
    origin: Origin


@dataclass(frozen=True)
class Unit:
    name: str
    enabled: bool | None  # Ignition enables by a preset, so the unit's [Install] section decides the links
    origin: Origin


@dataclass(frozen=True)
class Writes:
    """In the order to apply. Units and drop-ins are among the files, and masks among the links."""

    files: tuple[File, ...]
    links: tuple[Link, ...]
    units: tuple[Unit, ...]
    removed: tuple[str, ...] = ()


NOTHING = Writes((), (), ())


def writes_of(config: Section, contents: Mapping[int, bytes | None], removed: list[str]) -> Writes:
    """`contents` has those of each entry of `storage.files`, by its id()."""
    files = [
        File(clean(e["path"]), contents[id(e)], e.get("mode"), keeps_old_contents(e), e.place().origin())
        for e in on_root(config, "files")
    ]
    files += [
        File(path, e["contents"].encode(), 0o644, False, e.place("contents").origin()) for path, e in unit_files(config)
    ]
    if preset := disabling_preset(config):
        files.append(File(PRESET_FILE, preset.encode(), 0o644, True, config.place("systemd").origin()))
    entries = config.entries("systemd", "units")
    units = [Unit(e["name"], e.get("enabled", e.get("enable") or None), e.place().origin()) for e in entries]
    return Writes(tuple(files), tuple(links_of(config)), tuple(units), tuple(removed))


def links_of(config: Section) -> Iterator[Link]:
    for entry in on_root(config, "links"):
        yield Link(clean(entry["path"]), entry.text("target"), entry.get("hard", False), entry.place().origin())
    for entry in config.entries("systemd", "units"):
        if entry.get("mask"):
            yield Link(UNIT_FOLDER + entry["name"], "/dev/null", False, entry.place("mask").origin())


def links_removed(config: Section, image: Image, files: Files) -> list[str]:
    """Those that `enabled: false` deletes, as `systemctl disable` does. Older releases only write the preset."""
    is_old = config["ignition"]["version"] < "3" or (image.exact_release or _DISABLES_FROM) < _DISABLES_FROM
    names = {entry["name"] for entry in config.entries("systemd", "units") if entry.get("enabled") is False}
    if is_old or not names:
        return []
    links = (path for suffix in LINK_SUFFIXES.values() for path in files.glob(f"{UNIT_FOLDER}*{suffix}/*"))
    return [path for path in links if posixpath.basename(path) in names and files.readlink(path)]


def disabling_preset(config: Section) -> str:
    """Ignition's rules that keep the image's own presets from enabling a unit."""
    return "".join(f"disable {e['name']}\n" for e in config.entries("systemd", "units") if e.get("enabled") is False)


def on_root(config: Section, name: str) -> list[Section]:
    """Spec 2 names a filesystem for each entry, and the others are not mounted anywhere that we know."""
    return [entry for entry in config.entries("storage", name) if entry.get("filesystem", "root") == "root"]


def keeps_old_contents(file: Section) -> bool:
    if "filesystem" in file:
        return bool(file.get("append"))
    return "source" not in file.part("contents")


def contents_of(file: Section, config: Section, resources: Resources) -> bytes | None:
    appended = file["append"] if isinstance(file.get("append"), list) else []
    parts = [
        resources.load(part, config.part("ignition"))
        for part in (file.part("contents"), *appended)
        if part.get("source")
    ]
    return None if None in parts else b"".join(filter(None, parts))

"""What a config leaves on the root filesystem."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.findings import Finding, Unknown
from .._core.origin import Origin
from .image import ANY_IMAGE
from .render import Renderer
from .report import Report
from .resources import Resources
from .section import Section
from .validate_files import UNIT_FOLDER, unit_files
from .validator import clean

PRESET_FILE = "/etc/systemd/system-preset/20-ignition.preset"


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
    """Apply `files`, then `links`. Units and drop-ins are among the files, and masks among the links."""

    files: tuple[File, ...]
    links: tuple[Link, ...]
    units: tuple[Unit, ...]
    findings: tuple[Finding, ...]
    unknown: tuple[Unknown, ...]


def writes_of(name: str, data: bytes) -> Writes:
    """Follows embedded children and nothing else: it reads no file and no network. Bad input gives findings."""
    report = Report()
    resources = Resources(ANY_IMAGE, report)
    config = Renderer(resources).render(name, data)
    if config is None:
        return Writes((), (), (), tuple(report.findings), tuple(report.unknown))
    files = [
        File(
            clean(entry["path"]),
            contents_of(entry, config, resources),
            entry.get("mode"),
            keeps_old_contents(entry),
            entry.place().origin(),
        )
        for entry in on_root(config, "files")
    ]
    files += [
        File(path, e["contents"].encode(), 0o644, False, e.place("contents").origin()) for path, e in unit_files(config)
    ]
    if preset := disabling_preset(config):
        files.append(File(PRESET_FILE, preset.encode(), 0o644, True, config.place("systemd").origin()))
    links = [
        Link(clean(e["path"]), e.text("target"), e.get("hard", False), e.place().origin())
        for e in on_root(config, "links")
    ]
    entries = config.entries("systemd", "units")
    links += [
        Link(UNIT_FOLDER + e["name"], "/dev/null", False, e.place("mask").origin()) for e in entries if e.get("mask")
    ]
    units = [Unit(e["name"], e.get("enabled", e.get("enable") or None), e.place().origin()) for e in entries]
    return Writes(tuple(files), tuple(links), tuple(units), tuple(report.findings), tuple(report.unknown))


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

"""Spec 2's settings in spec 3's words. Source: coreos/ignition docs/migrating-configs.md, and v0.35.0."""

from __future__ import annotations

from dataclasses import dataclass, field

from .document import Place
from .report import shown
from .section import Section, is_empty
from .validate_disks import SECTORS_PER_MIB
from .validate_files import NODE_LISTS
from .validator import clean

# In spec 2 these cannot be unset, so false, 0 or "" is their default. In spec 3 it would override a parent's value.
_DEFAULTS = {
    "mask": False,
    "enable": False,
    "source": "",
    "contents": "",
    "compression": "",
    "httpProxy": "",
    "httpsProxy": "",
    "name": "",
}


@dataclass
class Remarks:
    refusals: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def refuse(self, place: Place, reason: str) -> None:
        self.refusals.append(f"{place}: {reason}")

    def note(self, place: Place, text: str) -> None:
        self.notes.append(f"{place}: {text}")


def upgrade(root: Section, mount_points: dict[str, str], remarks: Remarks) -> None:
    """Changes `root` in place, so that what is left still knows where it came from."""
    for section in list(root.walk()):
        for key in [key for key, value in section.items() if key in _DEFAULTS and value == _DEFAULTS[key]]:
            del section[key]
    config, storage = root.part("ignition", "config"), root.part("storage")
    if "append" in config:
        config["merge"] = config.pop("append")
    if not is_empty(root.pop("networkd", None)):
        remarks.refuse(
            root.place("networkd"), "spec 3 has no networkd; write these units as files in /etc/systemd/network"
        )
    for entry in (entry for name in NODE_LISTS for entry in storage.entries(name)):
        _node(entry, mount_points, remarks)
    if "filesystems" in storage:
        # An entry with a path only names a place that is already mounted.
        storage["filesystems"] = [_filesystem(e, mount_points) for e in storage["filesystems"] if "mount" in e]
    for partition in (entry for disk in storage.entries("disks") for entry in disk.entries("partitions")):
        _partition(partition, remarks)
    for unit in root.entries("systemd", "units"):
        if unit.pop("enable", False):
            unit.setdefault("enabled", True)
    if units := root.entries("systemd", "units"):
        root["systemd"]["units"] = _one_entry_each(units, remarks)
    for user in root.entries("passwd", "users"):
        user.update(user.pop("create", {}))
        for key in {"sshAuthorizedKeys", "groups"} & set(user):
            user[key] = list(dict.fromkeys(user[key]))


def _one_entry_each(units: list[Section], remarks: Remarks) -> list[Section]:
    """Spec 2 applies every entry for a unit in turn, which Cluster API uses to add a drop-in to kubeadm.service."""
    joined: dict[str, Section] = {}
    written: set[tuple[str, str]] = set()
    for unit in units:
        first = joined.setdefault(unit["name"], unit)
        dropins = {(unit["name"], dropin["name"]) for dropin in unit.entries("dropins")}
        if first is not unit:
            differs = any(first.get(key, value) != value for key, value in unit.items() if key != "dropins")
            if differs or dropins & written or first.get("mask") != unit.get("mask"):
                remarks.refuse(unit.place(), f"{shown(unit['name'])} is listed twice, and the entries overlap")
            first.setdefault("dropins", []).extend(unit.pop("dropins", []))
            first.update(unit)
        written |= dropins
    return list(joined.values())


def _node(entry: Section, mount_points: dict[str, str], remarks: Remarks) -> None:
    name = entry.pop("filesystem")
    mount_point = "/" if name == "root" else mount_points.get(name)
    if mount_point is None:
        remarks.refuse(entry.place("filesystem"), f"say where {shown(name)} is mounted, in the option `filesystems`")
        return
    for key in ("path", "target") if entry.get("hard") else ("path",):
        if ".." in entry.text(key).split("/"):
            remarks.refuse(entry.place(key), "where `..` leads depends on the image's links")
        entry[key] = clean(f"{mount_point}/{entry.text(key)}")
    appends = entry.pop("append", False)
    if entry.kind != "link" and "mode" not in entry and not appends:
        entry["mode"] = 0
        remarks.note(entry.place(), "spec 2 read the missing mode as 0000, so that is now written out")
    if entry.kind == "file":
        contents = entry.part("contents")
        entry.pop("contents", None)
        contents.setdefault("source", "data:,")
        if appends:
            entry["append"] = [contents]
        else:
            entry["contents"] = contents
            entry.setdefault("overwrite", True)


def _filesystem(entry: Section, mount_points: dict[str, str]) -> Section:
    mount: Section = entry["mount"]
    create = mount.pop("create", {})
    if create.get("force"):
        mount["wipeFilesystem"] = True
    if create.get("options"):
        mount["options"] = create["options"]
    if entry.get("name") != "root" and entry.get("name") in mount_points:
        mount["path"] = clean(mount_points[entry["name"]])
    return mount


def _partition(entry: Section, remarks: Remarks) -> None:
    for key in ("start", "size"):
        sectors = entry.pop(key, None)
        if sectors == 0:
            entry[key + "MiB"] = 0
        elif sectors is not None:
            guess = f"{sectors / SECTORS_PER_MIB:.10g} MiB if a sector has 512 bytes"
            remarks.refuse(entry.place(key), f"spec 3 has no sectors; use {key}MiB of spec 2.3.0 ({guess})")

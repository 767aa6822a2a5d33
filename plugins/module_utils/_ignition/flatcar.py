"""What Flatcar's Ignition makes of spec 2, which it translates to 3.1 at boot.

Source: flatcar/scripts, the patch of sys-apps/ignition that adds config/v24tov31.
"""

from __future__ import annotations

from dataclasses import replace

from .report import Report, shown
from .rules import NOT_TRANSLATABLE, REJECTIONS
from .section import Section, merge
from .specs import Spec
from .upgrade import Remarks, upgrade
from .urls import encode_data
from .validate import check_duplicates, validate
from .validate_files import NODE_LISTS
from .validator import Validator, clean

TRANSLATED_TO = Spec(3, 1)
_STOPS = "Flatcar cannot translate this to spec 3, so the boot stops"


def translate_at_boot(root: Section, check: Validator) -> None:
    """Changes a valid spec 2 config in place, and reports whatever Flatcar refuses."""
    trial = replace(check, spec=TRANSLATED_TO, report=Report())
    _refuse_old_forms(root, trial)
    # Our own translation mends these, and Flatcar's does not.
    for entry in (*root.entries("passwd", "users"), *root.entries("systemd", "units")):
        check_duplicates(trial, entry.get("create", entry))
    _merge_units(root)
    _networkd_as_files(root)
    upgrade(root, _mount_points(root), Remarks())
    for filesystem in root.entries("storage", "filesystems"):
        filesystem.kind = "filesystem"
    root["ignition"]["version"] = str(TRANSLATED_TO)
    validate(trial, root)
    for found in dict.fromkeys(found for found in trial.report.findings if found.id in REJECTIONS):
        check.report.rejections += 1
        if check.report.admits(NOT_TRANSLATABLE.id, found.severity):
            message = f"{found.message}; {_STOPS}"
            check.report.findings.append(
                replace(found, id=NOT_TRANSLATABLE.id, message=message, remedy=NOT_TRANSLATABLE.remedy)
            )


def _refuse_old_forms(root: Section, check: Validator) -> None:
    for filesystem in root.entries("storage", "filesystems"):
        mount = filesystem.part("mount")
        if "mount" not in filesystem:
            check.reject(filesystem, "path", f"{shown(filesystem.text('name'))} has a path and no `mount`")
        elif "create" in mount and not mount["create"].get("force"):
            check.reject(mount, "create", "`create` needs `force`")
    for partition in (entry for disk in root.entries("storage", "disks") for entry in disk.entries("partitions")):
        for key in ("start", "size"):
            if key in partition:
                check.reject(partition, key, f"it is in sectors; use {key}MiB")


def _merge_units(root: Section) -> None:
    """A later entry for a unit wins, field by field. In spec 2 an empty value is one that is not set."""
    merged: dict[str, Section] = {}
    for unit in root.entries("systemd", "units"):
        if unit.pop("enable", False):
            unit.setdefault("enabled", True)
        for key in [key for key in ("mask", "contents") if not unit.get(key)]:
            unit.pop(key, None)
        name = unit["name"]
        merged[name] = merge(merged[name], unit, by_key=True) if name in merged else unit
    if merged:
        root["systemd"]["units"] = list(merged.values())


def _networkd_as_files(root: Section) -> None:
    files = []
    for unit in root.entries("networkd", "units"):
        path = f"/etc/systemd/network/{unit['name']}"
        files += [_as_file(unit, path)] if unit.get("contents") else []
        files += [_as_file(dropin, f"{path}.d/{dropin['name']}") for dropin in unit.entries("dropins")]
    root.pop("networkd", None)
    if files:
        root["storage"] = storage = root.part("storage")
        storage["files"] = [*storage.entries("files"), *files]


def _as_file(unit: Section, path: str) -> Section:
    file, contents = Section("file", unit.document, unit.steps), Section("contents", unit.document, unit.steps)
    contents["source"] = encode_data(unit.text("contents").encode())
    file.update(filesystem="root", path=path, mode=0o644, contents=contents)
    return file


def _mount_points(root: Section) -> dict[str, str]:
    """A filesystem that the config does not define is taken for the root."""
    storage = root.part("storage")
    points = {entry["filesystem"]: "/" for name in NODE_LISTS for entry in storage.entries(name)}
    if "filesystems" in storage:
        storage["filesystems"] = [entry for entry in storage["filesystems"] if entry.get("name") != "root"]
    for number, entry in enumerate(storage.entries("filesystems"), 1):
        name = entry.text("name")
        points[name] = "/usr/share/oem" if name.lower() == "oem" else clean(f"/tmp/{name}-ign{number}")
    return points

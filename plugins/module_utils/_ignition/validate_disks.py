"""The rules for disks, arrays, filesystems and LUKS volumes. Source: coreos/ignition config/v*/types."""

from __future__ import annotations

import json
import re

from .._core.errors import Invalid
from .rules import DUPLICATE, INVALID_URL, NO_EFFECT
from .section import Section
from .urls import check_syntax, scheme_of
from .validator import Validator

_GUID = re.compile(r"([0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12})?")
_LABEL_BYTES = {"ext4": 16, "btrfs": 256, "xfs": 12, "swap": 15, "vfat": 11}
_LEVELS_WITHOUT_SPARES = ("linear", "raid0", "0", "stripe")
_LEVELS_WITH_SPARES = ("raid1", "1", "mirror", "raid4", "4", "raid5", "5", "raid6", "6", "raid10", "10")
_CLEVIS_PINS = ("tpm2", "tang", "sss")
_MAX_PARTITIONS = 128  # what a usual GPT holds
SECTORS_PER_MIB = 2048
# The releases that began to reject these, from the history of config/v3_0/types.
_WIPE_NEEDS_FORMAT = (2, 10)
_RAID_NEEDS_DEVICES = (2, 11)


def disk(check: Validator, section: Section) -> None:
    check.path(section, "device")
    partitions = section.entries("partitions")
    keys = {key for entry in partitions for key in entry}
    if keys & {"size", "start"} and keys & {"sizeMiB", "startMiB"}:
        check.reject(section, "partitions", "sizes in sectors and in MiB cannot be mixed")
    if any(entry.get("shouldExist") is False for entry in partitions) and not all(p.get("number") for p in partitions):
        check.reject(section, "partitions", "when a partition is deleted, every partition needs a number")
    # Spec 3 finds repeated numbers as it finds any repeated key.
    unique = "label" if check.is_v3 else "number"
    seen = set()
    for entry in partitions:
        if entry.get(unique, 0) in seen:
            check.flag(DUPLICATE, entry, unique, f"an earlier partition has this {unique}")
        if entry.get(unique, 0) != 0:
            seen.add(entry[unique])
    _overlaps(check, partitions, *(("startMiB", "sizeMiB") if check.is_v3 else ("start", "size")))


def _overlaps(check: Validator, partitions: list[Section], start: str, size: str) -> None:
    spans = [(p[start], p[start] + (p[size] or 1) - 1, p) for p in partitions if p.get(start) and size in p]
    if len(spans) > _MAX_PARTITIONS:
        check.report.skip("ignition.config", partitions[0].place(), f"more than {_MAX_PARTITIONS} partitions")
        return
    for index, (first, last, entry) in enumerate(spans):
        if any(_reaches(first, last, *other[:2]) or _reaches(*other[:2], first, last) for other in spans[:index]):
            check.reject(entry, start, "this partition overlaps an earlier one")


def _reaches(first: int, last: int, other_first: int, other_last: int) -> bool:
    """Holds for negative sizes too, which Ignition lets through."""
    surrounds = first < other_first and last > other_last
    return surrounds or other_first <= first <= other_last or other_first <= last <= other_last


def partition(check: Validator, section: Section) -> None:
    described = {"label", "start", "size"} | ({"startMiB", "sizeMiB"} if check.is_v3 else set())
    if section.get("shouldExist") is False and (
        described & set(section) or section.get("guid") or section.get("typeGuid")
    ):
        check.reject(section, "shouldExist", "a partition that is deleted takes only a number")
    if check.is_v3 and not section.get("number") and "label" not in section:
        check.reject(section, None, "a partition needs a number or a label")
    if check.is_v3 and ":" in section.text("label"):
        check.reject(section, "label", "a label cannot hold a colon")
    check.limit_length(section, "label", 36)
    if section.get("start", 0) % SECTORS_PER_MIB:
        check.reject(section, "start", f"it must be a multiple of {SECTORS_PER_MIB} sectors")
    for key in ("guid", "typeGuid"):
        if not _GUID.fullmatch(section.text(key)):
            check.reject(section, key, "it is not a GUID")


def raid(check: Validator, section: Section) -> None:
    if section.get("level") not in _LEVELS_WITHOUT_SPARES + _LEVELS_WITH_SPARES:
        check.reject(section, "level", "it must be a RAID level, such as raid1")
    elif section["level"] in _LEVELS_WITHOUT_SPARES and section.get("spares"):
        check.reject(section, "spares", "this level has no spares")
    if check.is_v3 and check.release >= _RAID_NEEDS_DEVICES:
        check.require(section, "devices")
    for device in section.get("devices", []):
        check.path(section, "devices", device)


def filesystem(check: Validator, section: Section) -> None:
    if section.get("path"):
        check.path(section, "path")
    if not check.is_v3:
        if ("mount" in section) == ("path" in section):
            check.reject(section, None, "a filesystem needs either `mount` or `path`")
    elif section.get("format"):
        mount(check, section)
    else:
        check.path(section, "device")
        wipes = section.get("wipeFilesystem") and check.release >= _WIPE_NEEDS_FORMAT
        if wipes or any(section.get(key) for key in ("path", "label", "uuid", "options", "mountOptions")):
            check.reject(section, "format", "a format is required with the filesystem's other settings")


def mount(check: Validator, section: Section) -> None:
    check.path(section, "device")
    formats = [*_LABEL_BYTES, *(["none"] if check.spec >= (3, 3) else [])]
    if section.get("format") not in formats:
        check.reject(section, "format", f"spec {check.spec} has only {', '.join(formats)}")
    elif section["format"] in _LABEL_BYTES:
        check.limit_length(section, "label", _LABEL_BYTES[section["format"]])
    if "create" in section and (section.get("wipeFilesystem") or section.get("options")):
        check.reject(section, "create", "it cannot be used with `wipeFilesystem` or `options`")


def luks(check: Validator, section: Section) -> None:
    if "/" in section.text("name"):
        check.reject(section, "name", "a name cannot hold a slash")
    check.limit_length(section, "label", 47)
    check.path(section, "device")
    clevis = section.part("clevis")
    built_in = any(clevis.get(key) for key in ("tang", "tpm2", "threshold"))
    custom = "custom" in clevis if check.spec == (3, 2) else clevis.part("custom").get("pin")
    if built_in and custom:
        check.reject(section, "clevis", "a custom pin cannot be used with `tang`, `tpm2` or `threshold`")
    if section.part("cex").get("enabled") and (built_in or custom or section.part("keyFile").get("source")):
        check.reject(section, "cex", "it cannot be used with `clevis` or `keyFile`")


def pin(check: Validator, section: Section) -> None:
    if section.get("pin") or section.get("config") or (section.get("needsNetwork") and check.spec >= (3, 3)):
        check.require(section, "config")
        check.require(section, "pin")
        if section.get("pin") and section["pin"] not in _CLEVIS_PINS and check.spec < (3, 6):
            check.reject(section, "pin", f"spec {check.spec} has only {', '.join(_CLEVIS_PINS)}")


def tang(check: Validator, section: Section) -> None:
    http_url(check, section, "url")
    check.require(section, "thumbprint")
    try:
        json.loads(section.text("advertisement") or "{}", parse_int=len)
    except (ValueError, RecursionError):
        check.reject(section, "advertisement", "it is not JSON")


def http_url(check: Validator, section: Section, key: str) -> None:
    try:
        check_syntax(section.text(key))
        if scheme_of(section[key]) not in ("http", "https"):
            raise Invalid("it must be an http: or https: URL")
    except Invalid as error:
        check.flag(INVALID_URL, section, key, str(error))


def overwritten_disks(check: Validator, storage: Section) -> None:
    partitioned = {entry.get("device") for entry in storage.entries("disks") if entry.get("partitions")}
    for entry in storage.entries("filesystems"):
        if "device" in entry and entry["device"] in partitioned:
            check.flag(NO_EFFECT, entry, "device", "this filesystem overwrites the partitions made on the same disk")

"""The rules that Ignition applies to one config before it fetches or writes anything."""

from __future__ import annotations

import re
from typing import Callable

from .._core.errors import Invalid
from . import validate_disks as disks
from . import validate_files as files
from .report import shown
from .rules import DUPLICATE, INVALID_UNIT, INVALID_URL, NO_EFFECT
from .schema import SHARED_KEYS, UNKEYED_LISTS, fields_of
from .section import Section, key_of
from .unit_syntax import sections_with_settings
from .urls import check_source, scheme_of
from .validator import Validator

HASH_DIGITS = {"sha512": 128, "sha256": 64}
_UNIT_TYPES = "service socket device mount automount swap target path timer snapshot slice scope"
_ENDINGS = {
    "unit": tuple("." + name for name in _UNIT_TYPES.split()),
    "dropin": (".conf",),
    "network": (".link", ".netdev", ".network"),
}
_NAMED_IN_MESSAGES = ("files", "directories", "links", "units", "dropins", "users", "groups", "disks", "filesystems")


def validate(check: Validator, config: Section) -> None:
    for section in config.walk():
        if section.kind in _RULES:
            _RULES[section.kind](check, section)
        if check.is_v3 or "httpHeaders" in section:
            check_duplicates(check, section)


def check_duplicates(check: Validator, section: Section) -> None:
    seen: set[tuple[str, str]] = set()
    for name, entries in section.items():
        if not isinstance(entries, list) or name in UNKEYED_LISTS:
            continue
        for index, entry in enumerate(entries):
            key = (SHARED_KEYS.get(name, name), key_of(entry))
            if key in seen:
                what = shown(key[1]) if name in _NAMED_IN_MESSAGES and key[1] else "this entry"
                place = entry.place() if isinstance(entry, Section) else section.place(name, index)
                check.report.add(DUPLICATE, place, f"{what} is listed twice")
            seen.add(key)


def _resource(check: Validator, section: Section) -> None:
    source = section.text("source")
    try:
        if source:
            check_source(source, check.spec, has_oem=check.is_flatcar)
    except Invalid as error:
        check.flag(INVALID_URL, section, "source", str(error))
    if section.text("compression") not in ("", "gzip"):
        check.reject(section, "compression", "the only compression is gzip")
    if section.get("httpHeaders") and scheme_of(source) not in ("http", "https"):
        check.reject(section, "httpHeaders", "headers need an http: or https: source")
    needs_source = check.spec >= (3, 1) or (check.is_v3 and section.kind == "contents")
    if needs_source and "hash" in section.part("verification") and "source" not in section:
        check.reject(section, "verification", "a hash needs a source")


def _verification(check: Validator, section: Section) -> None:
    if "hash" not in section:
        return
    function, _, digits = section["hash"].partition("-")
    known = list(HASH_DIGITS) if check.spec >= (3, 1) else ["sha512"]
    if function not in known:
        check.reject(section, "hash", f"in spec {check.spec} a hash starts with {'- or '.join(known)}-")
    elif len(digits.encode()) != HASH_DIGITS[function]:
        check.reject(section, "hash", f"a {function} hash has {HASH_DIGITS[function]} hex digits")


def _header(check: Validator, section: Section) -> None:
    check.require(section, "name")
    if check.is_v3 and "value" in section:
        check.require(section, "value")


def _config(check: Validator, section: Section) -> None:
    for entry in section.entries("merge") if check.spec >= (3, 1) else ():
        check.require(entry, "source")


def _tls(check: Validator, section: Section) -> None:
    for entry in section.entries("certificateAuthorities") if check.is_v3 else ():
        check.require(entry, "source")


def _proxy(check: Validator, section: Section) -> None:
    for key in ("httpProxy", "httpsProxy"):
        if key in section and check.is_v3:
            disks.http_url(check, section, key)


def _unit(check: Validator, section: Section) -> None:
    name = shown(section.text("name"))
    if not section.text("name").endswith(_ENDINGS[section.kind]):
        check.flag(INVALID_UNIT, section, "name", f"the name must end in {', '.join(_ENDINGS[section.kind])}")
    try:
        sections = sections_with_settings(section.text("contents"))
    except Invalid as error:
        check.flag(INVALID_UNIT, section, "contents", f"Ignition cannot parse {name}: {error}")
        return
    if section.get("enabled", section.get("enable")) and sections and b"Install" not in sections:
        extended = any(re.search(r"(?m)^\[Install]", entry.text("contents")) for entry in section.entries("dropins"))
        if not extended:
            check.flag(NO_EFFECT, section, "contents", f"{name} has no [Install] section, so enabling it does nothing")


def _user(check: Validator, section: Section) -> None:
    for field in fields_of("account", check.spec).values() if "create" in section else ():
        if section.get(field.name) or (field.name == "uid" and "uid" in section):
            check.reject(section, field.name, "it cannot be used with `create`")


_RULES: dict[str, Callable[[Validator, Section], None]] = {
    "root": files.root,
    "config": _config,
    "tls": _tls,
    "proxy": _proxy,
    "reference": _resource,
    "contents": _resource,
    "verification": _verification,
    "header": _header,
    "storage": files.storage,
    "file": files.file,
    "directory": files.node,
    "link": files.link,
    "owner": files.owner,
    "disk": disks.disk,
    "partition": disks.partition,
    "raid": disks.raid,
    "filesystem": disks.filesystem,
    "mount": disks.mount,
    "luks": disks.luks,
    "pin": disks.pin,
    "tang": disks.tang,
    "unit": _unit,
    "dropin": _unit,
    "network": _unit,
    "user": _user,
}

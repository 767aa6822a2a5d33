"""The units that systemd enables by preset at a first boot. Source: systemd.preset(5) and machine-id(5)."""

from __future__ import annotations

import fnmatch
from contextlib import suppress
from typing import Iterator

from .._core.errors import Unreadable
from .._core.origin import Origin
from .._fs.files import Files
from .._host.conf_files import conf_files
from .names import expand_text, is_unit_name
from .units import ADMIN_FOLDER, Unit, Units

LINK_SUFFIXES = {"WantedBy": ".wants", "RequiredBy": ".requires", "UpheldBy": ".upholds"}
MAX_RULES = 5000
MAX_ENABLED = 5000
_MACHINE_ID = "/etc/machine-id"
_ID_LENGTH = 32


def wanted_by_preset(units: Units) -> dict[str, list[tuple[str, Origin]]]:
    """For each target, the units that the first boot links to it, and the rule that says so."""
    wanted: dict[str, list[tuple[str, Origin]]] = {}
    if units.booted or not _is_first_boot(units.files):
        return wanted
    waiting, seen = list(_enabled(units)), set()
    for name, origin in waiting:
        unit = units.get(name)
        if "@." in unit.name:
            unit = units.get(unit.name.replace("@.", f"@{unit.value('Install', 'DefaultInstance')}."))
        if unit.name in seen or "@." in unit.name:
            continue
        seen.add(unit.name)
        if len(seen) > MAX_ENABLED:
            raise Unreadable(origin.path or name, f"presets enable more than {MAX_ENABLED} units")
        waiting += [(other, origin) for other in _install_names(unit, "Also")]
        for target, link in install_links(unit):
            # A link that is there already stays, even one that masks.
            if units.files.stat(link, follow=False) is None:
                wanted.setdefault(units.canonical(target), []).append((unit.name, origin))
    return wanted


def install_links(unit: Unit) -> Iterator[tuple[str, str]]:
    """(target, link) for each link that enabling the unit makes."""
    for key, suffix in LINK_SUFFIXES.items():
        yield from ((target, f"{ADMIN_FOLDER}/{target}{suffix}/{unit.name}") for target in _install_names(unit, key))


def _install_names(unit: Unit, key: str) -> Iterator[str]:
    for word in (word for directive in unit.listed("Install", key) for word in directive.value.split()):
        with suppress(ValueError):
            yield from filter(is_unit_name, [expand_text(word, unit.name)])


def _is_first_boot(files: Files) -> bool:
    entry = files.stat(_MACHINE_ID)
    if entry is None:
        return True
    # A real id is confidential, so it is not read.
    is_short = entry.kind == "file" and 0 < entry.size < _ID_LENGTH
    return is_short and (files.read_text(_MACHINE_ID) or "").partition("\n")[0] == "uninitialized"


def _enabled(units: Units) -> Iterator[tuple[str, Origin]]:
    """The first rule that matches decides. systemd also enables a unit that none matches, which is left out here."""
    undecided = set(units.file_names)
    for count, (verb, pattern, instances, origin) in enumerate(_rules(units.files), 1):
        if count > MAX_RULES:
            raise Unreadable(origin.path or "", f"there are more than {MAX_RULES} preset rules")
        matched = sorted(fnmatch.filter(undecided, pattern))
        undecided.difference_update(matched)
        for name in matched if verb == "enable" else ():
            if not instances:
                yield name, origin
            elif "@." in name:
                yield from ((name.replace("@.", f"@{each}."), origin) for each in instances)


def _rules(files: Files) -> Iterator[tuple[str, str, list[str], Origin]]:
    for path in conf_files(files, "systemd/system-preset", ".preset"):
        for number, line in enumerate((files.read_text(path) or "").split("\n"), 1):
            words = line.split()
            if words[1:] and words[0] in ("enable", "disable", "ignore"):
                yield words[0], words[1], words[2:], Origin(path, number, "a preset, at the first boot")

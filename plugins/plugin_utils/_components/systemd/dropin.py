"""Planning one drop-in, with the links that make its [Install] section take effect."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ....module_utils._core.errors import Refusal
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._systemd.cycles import describe_cycle, new_cycle
from ....module_utils._systemd.graph import BootGraph
from ....module_utils._systemd.names import TYPES, is_unit_name
from ....module_utils._systemd.presets import LINK_SUFFIXES
from ....module_utils._systemd.service import resolve_service
from ....module_utils._systemd.unit_file import UnitFile, parse_unit_file
from ....module_utils._systemd.units import ADMIN_FOLDER, Units
from .render import accumulates, place_settings, render_dropin

# Lists the links that this drop-in made, so that removing it leaves an administrator's own links alone.
_LINK_NOTE = "# Made the link "
_NOTED_LINK = re.compile(rf"^{_LINK_NOTE}({ADMIN_FOLDER}/[^/\s]+/[^/\s]+)$", re.MULTILINE)


class Overruled(NamedTuple):
    """A place that wins over what was written."""

    message: str
    origin: Origin


def dropin_path(unit: str, name: str) -> str:
    if not is_unit_name(unit) and unit not in TYPES:
        raise Refusal(f"unit: {unit!r} is not a unit name with its suffix, such as containerd.service")
    if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.@+-]{0,200}", name):
        raise Refusal(f"name: {name!r} must be a plain file name, such as 10-limits")
    return f"{ADMIN_FOLDER}/{unit}.d/{name if name.endswith('.conf') else name + '.conf'}"


def remove_dropin(files: Snapshot, unit: str, name: str) -> None:
    path = dropin_path(unit, name)
    _remove_links(files, path)
    files.remove(path)


def _remove_links(files: Snapshot, path: str) -> None:
    for link in _NOTED_LINK.findall(files.read_text(path) or ""):
        if files.readlink(link) is not None:
            files.remove(link)


def write_dropin(
    files: Snapshot,
    unit: str,
    name: str,
    settings: Mapping[str, Any],
    *,
    run: str = "none",
    specifiers: bool = False,
    release: int | None = None,
) -> None:
    path = dropin_path(unit, name)
    current = Units(files, run).get(unit)
    kind = place_settings(unit, settings).get("Service", {}).get("Type") or current.value("Service", "Type")
    text = render_dropin(unit, settings, oneshot=kind == "oneshot", specifiers=specifiers, release=release)
    _remove_links(files, path)
    for link in _install_links(parse_unit_file(text, path), current.name):
        if current.state != "loaded" or current.path is None or "@." in unit:
            raise Refusal(f"{unit} is {'a template' if '@.' in unit else current.state}, so nothing can want it")
        if files.stat(link, follow=False) is None:
            files.symlink(link, current.path)
            text += f"{_LINK_NOTE}{link}\n"
    files.write(path, text)
    _require_effect(files, unit, path, run)


def _install_links(file: UnitFile, unit: str) -> list[str]:
    return [
        f"{ADMIN_FOLDER}/{target}{LINK_SUFFIXES[directive.key]}/{unit}"
        for directive in file.directives
        if directive.key in LINK_SUFFIXES
        for target in directive.value.split()
    ]


def _require_effect(files: Snapshot, name: str, path: str, run: str) -> None:
    unit = Units(files, run).get(name)
    if unit.state != "loaded" or unit.kind != "service" or "@." in name:
        return
    service = resolve_service(unit, files)
    problem = next((each for each in service.cut_short if each.path == path), None)
    if problem:
        raise Refusal(f"settings: {problem.cause}")
    extra = service.extra_command
    if extra and path in (command.directive.path for command in service.commands):
        raise Refusal(f"systemd would refuse {name}: {extra.directive.origin} adds a second ExecStart=")


def overriding_files(files: Snapshot, unit: str, path: str, run: str) -> list[Overruled]:
    """The drop-ins that hide this one, or apply later and set the same directive."""
    loaded = Units(files, run).get(unit)
    paths = [files.resolve(file.path) for file in loaded.files]
    if files.resolve(path) not in paths:
        hiding = (file.path for file in loaded.files if posixpath.basename(file.path) == posixpath.basename(path))
        return [Overruled(f"{path} is hidden by {each}, which has the same name.", Origin(each)) for each in hiding]
    position = paths.index(files.resolve(path))
    ours = {(each.section, each.key) for each in loaded.files[position].directives if each.section != "Install"}
    later = (
        each for file in loaded.files[position + 1 :] for each in file.directives if (each.section, each.key) in ours
    )
    return [
        Overruled(f"{each.origin} applies later and overrides {each.key}=.", each.origin)
        for each in later
        if not each.value or not accumulates(each.key)
    ]


def require_no_new_cycle(before: BootGraph, after: BootGraph) -> None:
    cycle = new_cycle(before, after)
    if cycle:
        raise Refusal(f"this would make an ordering cycle, and systemd would drop a start job: {describe_cycle(cycle)}")

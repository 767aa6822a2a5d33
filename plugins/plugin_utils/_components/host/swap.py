"""Everything that turns swap on at boot, and how to stop each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.conf_files import conf_files
from ....module_utils._systemd.names import mount_unit
from ....module_utils._systemd.unit_file import parse_boolean, parse_unit_file
from ....module_utils._systemd.units import ADMIN_FOLDER
from ..base.line_edits import numbered_lines, replace_line
from ..node import Node

FSTAB = "/etc/fstab"
# Debian's zram-tools, Ubuntu's zram-config and Raspberry Pi OS's swap file.
_SERVICES = ("zramswap.service", "zram-config.service", "dphys-swapfile.service")
_ZRAM_GENERATOR = "system-generators/zram-generator"
_TAG = re.compile(r"""(UUID|LABEL|PARTUUID|PARTLABEL)=["']?([^"']*)["']?""")
PREFETCH = Paths(
    read=(FSTAB, "/etc/systemd/zram-generator.conf", "/usr/lib/systemd/zram-generator.conf"),
    stat=("/etc/systemd/system-generators/zram-generator", "/usr/lib/systemd/system-generators/zram-generator"),
    conf=("systemd/zram-generator.conf.d",),
    units=("swap.target",),
)


@dataclass(frozen=True)
class Swap:
    name: str
    origin: Origin
    turn_off: Callable[[Snapshot], None]


def _is_masked(node: Node, unit: str) -> bool:
    return node.units.get(unit).state == "masked"


def _switched_off(node: Node, *options: str) -> bool:
    line = node.seen("reboot").command_line or node.command_line
    return any(line and parse_boolean(line.value(option) or "") is False for option in options)


def _unit_of(device: str) -> str:
    tag = _TAG.fullmatch(device)
    path = f"/dev/disk/by-{tag.group(1).lower()}/{tag.group(2)}" if tag else device
    return mount_unit(path).removesuffix(".mount") + ".swap"


def _fstab_entries(files: Snapshot) -> Iterator[tuple[Origin, str, str]]:
    """Place, device and line of each automatic swap entry. Of `auto` and `noauto` the last counts."""
    for origin, line in numbered_lines(files, FSTAB):
        device, _, kind, options, *_ = [*line.split(), "", "", ""]
        switches = [option for option in options.split(",") if option in ("auto", "noauto")]
        if kind == "swap" and switches[-1:] != ["noauto"]:
            yield origin, device, line


def _add_noauto(device: str, files: Snapshot) -> None:
    """Not a comment: where fstab lists no swap at all, systemd turns on the swap partitions that it finds."""
    for origin, _, line in (entry for entry in list(_fstab_entries(files)) if entry[1] == device):
        words = list(re.finditer(r"\S+", line))[:4]
        end = words[-1].end()
        replace_line(files, origin, [line[:end] + (",noauto" if len(words) == 4 else " noauto") + line[end:]])


def _turn_off_unit(node: Node, unit: str, files: Snapshot) -> None:
    """A mask would replace a unit file in /etc, so there the links that enable it go."""
    if not files.is_file(f"{ADMIN_FOLDER}/{unit}"):
        files.symlink(f"{ADMIN_FOLDER}/{unit}", "/dev/null")
        return
    for suffix in (".wants", ".requires"):
        for link in files.glob(f"{ADMIN_FOLDER}/*{suffix}/{unit}"):
            files.remove(link)


def _strongest(files: Snapshot, name: str) -> list[str]:
    return [path for prefix in ("/etc", "/usr/lib") for path in files.glob(f"{prefix}/systemd/{name}")][:1]


def _zram_devices(node: Node) -> Iterator[tuple[str, Origin]]:
    """zram-generator.conf(5): a device is swap unless it has a mount point or another file system."""
    files = node.files
    generators, mains = _strongest(files, _ZRAM_GENERATOR), _strongest(files, "zram-generator.conf")
    if not any(map(files.is_file, generators)) or _switched_off(node, "systemd.zram"):
        return
    devices: dict[str, Origin] = {}
    values: dict[tuple[str, str], str] = {}
    for path in (*mains, *conf_files(files, "systemd/zram-generator.conf.d")):
        for origin, line in numbered_lines(files, path):
            if header := re.fullmatch(r"\[(zram\d+)\]", line.strip()):
                devices.setdefault(header.group(1), origin)
        values.update(
            ((each.section, each.key), each.value)
            for each in parse_unit_file(files.read_text(path) or "", path).directives
        )
    for device, origin in devices.items():
        is_swap = values.get((device, "fs-type"), "swap") == "swap" and not values.get((device, "mount-point"))
        if is_swap and values.get((device, "zram-size")) != "0":
            yield device, origin


def swap_at_boot(node: Node) -> Iterator[Swap]:
    units = node.units
    started = {name for name in node.boot.edges if name.endswith(".swap") or name in _SERVICES}
    if not _is_masked(node, "swap.target"):
        started.update(name for name, _ in units.linked("swap.target", ".wants") if units.get(name).state == "loaded")
        for origin, device, _ in () if _switched_off(node, "systemd.swap", "fstab") else _fstab_entries(node.files):
            if not _is_masked(node, _unit_of(device)):
                yield Swap(device[:80], origin, partial(_add_noauto, device))
        for device, origin in _zram_devices(node):
            if not _is_masked(node, f"dev-{device}.swap"):
                yield Swap(f"/dev/{device}", origin, partial(_turn_off_unit, node, f"dev-{device}.swap"))
    for unit in map(units.get, sorted(started)):
        # That folder holds the units made from fstab and zram-generator.conf, as they were at the last reload.
        if unit.path and not unit.path.startswith("/run/systemd/generator/"):
            yield Swap(unit.name, unit.origin, partial(_turn_off_unit, node, unit.name))

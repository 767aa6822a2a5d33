"""One root from a disk's volumes: the system's own, with the others where its boot mounts them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from ...module_utils._core.errors import FileProblem, Unreadable
from ...module_utils._fs.files import Entry
from ...module_utils._fs.layouts import deployed, has_os_release, is_sysroot
from ...module_utils._fs.source import Source
from ...module_utils._fs.views import FOLDER, Mounted, Subtree
from .file_systems import Btrfs
from .limits import MAX_VOLUMES, BadSource
from .volumes import Volume

_FLATCAR_USR = "5dfbf5f4-2848-4bac-aa5e-0d9a20b745a6"
_ON_DISK = ("/dev/", "UUID=", "LABEL=", "PARTUUID=", "PARTLABEL=")


class Mount(NamedTuple):
    device: str
    point: str
    options: dict[str, str]


class Unseen(Source):
    """A file system that the boot mounts and that we cannot read."""

    def __init__(self, mount: Mount) -> None:
        super().__init__()
        self._mount = mount

    def _problem(self, real: str) -> Unreadable:
        where = self._mount.point + real.rstrip("/")
        return Unreadable(
            where, f"/etc/fstab puts it on {self._mount.device}, which is not a readable part of the image"
        )

    def entry(self, real: str) -> Entry | None:
        if real != "/":
            raise self._problem(real)
        return FOLDER

    def names(self, real: str) -> list[str]:
        raise self._problem(real)

    def stream(self, real: str) -> BinaryIO:
        raise self._problem(real)


def system_on(volumes: list[Volume]) -> Source:
    files = _flatcar(volumes) or _root(volumes)
    if is_sysroot(files):
        files = deployed(_with_boot(files, volumes))
    for mount in sorted(_fstab(files), key=lambda each: each.point.count("/"))[:MAX_VOLUMES]:
        with suppress(FileProblem):  # Beneath a mount that is not seen, nothing is.
            if source := _source_of(mount, volumes, files):
                files = Mounted(files, {files.resolve(mount.point): source})
    return files


def _find(volumes: list[Volume], device: str, options: dict[str, str] | None = None) -> Source | None:
    found = next((each.files for each in volumes if each.is_named(device)), None)
    return found.mounted(options or {}) if found else None


def _flatcar(volumes: list[Volume]) -> Source | None:
    """Its boot loader starts the /usr whose partition has the highest priority, and it has no fstab."""
    usrs = sorted((each for each in volumes if each.type == _FLATCAR_USR), key=lambda each: -(each.flags >> 48 & 15))
    usr = next((each.files.mounted({}) for each in usrs if each.files), None)
    root, oem = _find(volumes, "LABEL=ROOT"), _find(volumes, "LABEL=OEM")
    if usr is None or root is None:
        return None
    files = Mounted(root, {"/usr": usr})
    return Mounted(files, {files.resolve("/usr/share/oem"): oem}) if oem else files


def _root(volumes: list[Volume]) -> Source:
    systems = {each.title: root for each in volumes if (root := next(filter(_is_system, _roots(each)), None))}
    if len(systems) > 1:
        raise BadSource(
            f"it holds several systems, on {' and '.join(systems)}. Mount the one you mean, and use `root: FOLDER`."
        )
    if systems:
        return next(iter(systems.values()))
    if locked := [each.title for each in volumes if each.is_encrypted]:
        raise BadSource(f"{locked[0]} is encrypted with LUKS. Open and mount it, and use `root: FOLDER`.")
    if len(volumes) == 1 and volumes[0].files:
        return volumes[0].files
    raise BadSource("none of its partitions holds a Linux system on ext4, XFS or btrfs")


def _roots(volume: Volume) -> Iterator[Source]:
    files = volume.files
    if files and (default := files.mounted({})):
        yield default
    if isinstance(files, Btrfs):
        # The root is a subvolume that the kernel's command line names, and its own fstab names it too.
        subvolumes = {name: Subtree(files, name) for name in files.listdir("/") if files.is_dir(name)}
        for name, subvolume in subvolumes.items():
            own = (each.options.get("subvol", "") for each in _every_mount(subvolume) if each.point == "/")
            if name in (each.strip("/") for each in own):
                yield subvolume
        yield from (subvolumes[name] for name in ("root", "@") if name in subvolumes)


def _is_system(files: Source) -> bool:
    return has_os_release(files) or files.is_file("/etc/fstab") or is_sysroot(files)


def _with_boot(sysroot: Source, volumes: list[Volume]) -> Source:
    """ostree needs /boot before its fstab can be found, and CoreOS has none."""
    boots = (each.files for each in volumes if each.files and each.files.is_dir("/loader/entries"))
    boot = next(boots, None)
    return Mounted(sysroot, {"/boot": boot}) if boot else sysroot


def _every_mount(files: Source) -> Iterator[Mount]:
    try:
        lines = (files.read_text("/etc/fstab") or "").splitlines()
    except FileProblem:  # The audit reports it.
        return
    for fields in (line.split() for line in lines if not line.lstrip().startswith("#")):
        if len(fields) >= 2 and fields[1].startswith("/") and "\0" not in "".join(fields):
            device, point, _, options = map(_unescaped, [*fields, "", ""][:4])
            yield Mount(device, point.rstrip("/") or "/", dict(each.partition("=")[::2] for each in options.split(",")))


def _unescaped(field: str) -> str:
    return re.sub(r"\\(0[1-7][0-7]|134)", lambda octal: chr(int(octal[1], 8)), field)


def _fstab(files: Source) -> list[Mount]:
    return [each for each in _every_mount(files) if each.point != "/" and "noauto" not in each.options]


def _source_of(mount: Mount, volumes: list[Volume], files: Source) -> Source | None:
    if mount.options.keys() & {"bind", "rbind"}:
        return Subtree(files, mount.device) if files.is_dir(mount.device) else None
    if not mount.device.startswith(_ON_DISK):
        return None
    return _find(volumes, mount.device, mount.options) or (None if "nofail" in mount.options else Unseen(mount))

"""The partitions and logical volumes of disks, with the names by which fstab can mean each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO

from .file_systems import FileSystem, kind_of
from .libraries import library
from .limits import MAX_VOLUMES, BadSource, truncated
from .streams import read_at, size_of, window

_GPT_SIGNATURE, _MBR_SIGNATURE, _LUKS = b"EFI PART", b"\x55\xaa", b"LUKS\xba\xbe"
_BY = {"uuid": "UUID", "label": "LABEL", "partuuid": "PARTUUID", "partlabel": "PARTLABEL"}
_DEVICE = re.compile(r"/dev/(?:(?:[shv]|xv)d([a-z])|nvme(\d)n1p?|mmcblk(\d)p?)(\d*)")


@dataclass
class Volume:
    stream: BinaryIO
    title: str
    aliases: tuple[str, ...]  # in the form that `canonical` gives
    type: str = ""  # GPT's
    flags: int = 0

    @cached_property
    def files(self) -> FileSystem | None:
        kind = kind_of(self.stream)
        return kind(self.stream) if kind else None

    @property
    def is_encrypted(self) -> bool:
        return read_at(self.stream, 0, 6) == _LUKS

    def is_named(self, device: str) -> bool:
        own = (f"UUID={self.files.uuid}", f"LABEL={self.files.name}") if self.files else ()
        return canonical(device) in (*self.aliases, *own)


def canonical(device: str) -> str:
    if link := re.fullmatch(rf"/dev/disk/by-({'|'.join(_BY)})/(.*)", device):
        device = f"{_BY[link[1]]}={link[2]}"
    if plain := _DEVICE.fullmatch(device):
        return f"{ord(plain[1]) - ord('a') if plain[1] else plain[2] or plain[3]}:{plain[4]}"
    key, equals, value = device.partition("=")
    return key + equals + (value.lower() if key.endswith("UUID") else value).strip("\"'")


def is_raw_disk(stream: BinaryIO) -> bool:
    """By its first blocks, so that a compressed file of something else need not be unpacked."""
    is_partitioned = read_at(stream, 510, 2) == _MBR_SIGNATURE
    return bool(is_partitioned or kind_of(stream) or _is_physical_volume(stream) or read_at(stream, 0, 6) == _LUKS)


def _is_physical_volume(stream: BinaryIO) -> bool:
    return any(read_at(stream, 512 * sector, 8) == b"LABELONE" for sector in range(4))


def volumes_of(disks: Sequence[BinaryIO]) -> list[Volume]:
    found = [volume for number, disk in enumerate(disks) for volume in _partitions(disk, number)]
    found += _logical_volumes([each for each in found if _is_physical_volume(each.stream)])
    if len(found) > MAX_VOLUMES:
        raise BadSource(f"it has more than the limit of {MAX_VOLUMES} partitions and volumes")
    return found


def _partitions(disk: BinaryIO, number: int) -> Iterator[Volume]:
    sector = next((size for size in (512, 4096) if read_at(disk, size, 8) == _GPT_SIGNATURE), None)
    if sector is None and (kind_of(disk) or read_at(disk, 510, 2) != _MBR_SIGNATURE):
        yield Volume(disk, "the disk", (f"{number}:",))
        return
    if sector and int.from_bytes(read_at(disk, sector + 80, 4), "little") > 32 * MAX_VOLUMES:
        raise BadSource(f"it has more than the limit of {MAX_VOLUMES} partitions and volumes")
    try:
        table = library("dissect.volume.disk").Disk(window(disk), sector or 512)
    except library("dissect.volume.exceptions").DiskError:
        raise truncated("its partition table is cut off or damaged") from None
    logical = iter(range(5, 5 + len(table.partitions)))
    for part in table.partitions:
        # The library leaves out the last sector of a GPT partition.
        size = (part.raw.last_lba + 1) * sector - part.offset if sector and part.guid else part.size
        if part.offset + size > size_of(disk):
            raise truncated(f"partition {part.number} ends at byte {part.offset + size} of {size_of(disk)}")
        # Linux numbers those in an extended partition from 5.
        index = part.number if sector or any(part.raw is each for each in table.scheme.mbr.part) else next(logical)
        guid = part.guid or f"{table.serial or 0:08x}-{index:02x}"
        aliases = (f"{number}:{index}", f"PARTUUID={guid}", f"PARTLABEL={part.name}")
        yield Volume(window(disk, part.offset, size), f"partition {index}", aliases, str(part.type), part.flags or 0)


def _logical_volumes(physical: list[Volume]) -> Iterator[Volume]:
    groups: dict[str, list[Any]] = {}
    for volume in physical:
        device = library("dissect.volume.lvm").LVM2Device(window(volume.stream))
        for name in (name for name, value in (device.metadata or {}).items() if isinstance(value, dict)):
            groups.setdefault(name, []).append(device)
    for name, devices in groups.items():
        group = library("dissect.volume.lvm").LVM2(devices).volume_group
        if any(each.dev is None for each in group.pv):
            raise BadSource(f"its LVM group {name!r} needs a disk that is not part of it")
        for each in (each for each in group.lv if each.is_visible and each.type in ("striped", "thin")):
            mapped = "-".join(word.replace("-", "--") for word in (name, each.name))
            aliases = (f"/dev/{name}/{each.name}", f"/dev/mapper/{mapped}")
            yield Volume(window(each.open()), aliases[0], aliases)

"""The disk that a qcow2, vmdk or VHD file stands for.

The libraries read zeros past the end of a cut file and open whatever file a header names, so both are checked here.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import Any, BinaryIO

from ...module_utils._fs.source import Source
from .libraries import ZSTD, library
from .limits import MAX_DISK_BYTES, MAX_NESTING, MIB, BadSource, truncated
from .streams import cached, read_at, size_of, window

SECTOR = 512
_QCOW2, _VMDK, _DESCRIPTOR, _VHD, _VHDX = b"QFI\xfb", b"KDMV", b"# Disk DescriptorFile", b"conectix", b"vhdxfile"
_CONVERT = "`qemu-img convert -O qcow2 FILE whole.qcow2`"
_QCOW2_OFFSET, _QCOW2_COMPRESSED = 0x00FF_FFFF_FFFF_FE00, 1 << 62
_QCOW2_CORRUPT, _QCOW2_DATA_FILE, _QCOW2_ZSTD, _QCOW2_SUBCLUSTERS = 2, 4, 8, 16
_VMDK_COMPRESSED, _VHD_DIFFERENCING = 1 << 16, 4


def is_virtual_disk(stream: BinaryIO) -> bool:
    return read_at(stream, 0, 32).startswith((_QCOW2, _VMDK, _DESCRIPTOR, _VHD, _VHDX))


def open_disk(stream: BinaryIO, beside: Source, depth: int = 0) -> BinaryIO:
    """`beside` is the folder or archive that holds it. Any other format is taken as raw, as a fixed VHD is."""
    if depth > MAX_NESTING:
        raise BadSource(f"its chain of backing files is longer than {MAX_NESTING}. Join it with {_CONVERT}.")
    stream, head = window(stream), read_at(stream, 0, 32)
    if head.startswith(_QCOW2):
        return cached(_qcow2(stream, beside, depth))
    if head.startswith(_VMDK):
        return cached(_vmdk([_sparse_extent(stream)]))
    if head.startswith(_DESCRIPTOR):
        return cached(_vmdk(_described_extents(stream, beside)))
    if head.startswith(_VHD):
        return cached(_dynamic_vhd(stream))
    if head.startswith(_VHDX):
        raise BadSource(f"it is a VHDX disk, which cannot be read. Convert it with {_CONVERT}.")
    return stream


def _neighbour(beside: Source, name: str, what: str) -> BinaryIO:
    entry = None if set(name) & set("/\\\0") else beside.entry("/" + name)
    if entry is None or entry.kind != "file":
        raise BadSource(
            f"its {what} {name[:200]!r} is not a file beside it, and no other place is read. "
            f"If you trust the image, make one file of it with {_CONVERT}."
        )
    return window(beside.open(name))


def _require_size(size: int) -> None:
    if size > MAX_DISK_BYTES:
        raise BadSource(f"its disk is larger than the limit of {MAX_DISK_BYTES >> 40} TiB")


def _require_reach(stream: BinaryIO, ends: Iterable[int]) -> None:
    end, size = max(ends, default=0), size_of(stream)
    if end > size:
        raise truncated(f"it has {size} bytes, and its tables need at least {end}")


def _table(stream: BinaryIO, offset: int, layout: str, count: int) -> tuple[int, ...]:
    """`layout` is struct's for one number, such as `>Q`."""
    size = struct.calcsize(layout) * count
    _require_reach(stream, [offset + size])
    return struct.unpack(f"{layout[0]}{count}{layout[1]}", read_at(stream, offset, size))


def _qcow2(stream: BinaryIO, beside: Source, depth: int) -> BinaryIO:
    _require_reach(stream, [80])
    version, name_at, name_size, bits, size, encrypted, tables, tables_at, features = struct.unpack(
        ">4xIQIIQIIQ24xQ", read_at(stream, 0, 80)
    )
    features = features if version > 2 else 0
    _require_size(size)
    if encrypted:
        raise BadSource("it is encrypted. Make a plain copy with `qemu-img convert`, and give that.")
    if features & _QCOW2_DATA_FILE:
        raise BadSource(f"its data is in another file. If you trust the image, make one file of it with {_CONVERT}.")
    if features & _QCOW2_SUBCLUSTERS:  # The library loops on some of these.
        raise BadSource(f"it uses extended_l2, which cannot be read. Convert it with {_CONVERT}.")
    if features & _QCOW2_CORRUPT or not 9 <= bits <= 21:
        raise BadSource("it is damaged. `qemu-img check` says how.")
    if features & _QCOW2_ZSTD:
        library(ZSTD)
    backing = None
    if name_at:
        name = read_at(stream, name_at, min(name_size, 1024)).decode("utf-8", "replace")
        backing = window(open_disk(_neighbour(beside, name, "backing file"), beside, depth + 1))
    for table in {entry & _QCOW2_OFFSET for entry in _table(stream, tables_at, ">Q", tables)} - {0}:
        entries = _table(stream, table, ">Q", 1 << bits - 3)
        _require_reach(stream, (_cluster_end(entry, bits) for entry in entries if entry > 1))
    disk: BinaryIO = library("dissect.hypervisor.disk.qcow2").QCow2(stream, backing_file=backing).open()
    return disk


def _cluster_end(entry: int, bits: int) -> int:
    """The least size of a file that holds this cluster; QEMU's docs/interop/qcow2.txt has the layout."""
    if not entry & _QCOW2_COMPRESSED:
        return (entry & _QCOW2_OFFSET) + (1 << bits)
    more_sectors, offset = divmod(entry % _QCOW2_COMPRESSED, 1 << 70 - bits)
    return offset - offset % SECTOR + more_sectors * SECTOR + 1


def _require_no_parent(descriptor: Any) -> None:
    if descriptor and any(key.startswith("encryption.") for key in descriptor.attr):
        raise BadSource("it is encrypted. Export it from VMware without encryption.")
    if descriptor and descriptor.attr.get("parentCID", "ffffffff").lower() != "ffffffff":
        raise BadSource(
            f"it is a snapshot, whose backing file is not read. If you trust it, make one file of it with {_CONVERT}."
        )


def _sparse_extent(stream: BinaryIO) -> Any:
    _require_reach(stream, [3 * SECTOR])
    is_streamed = read_at(stream, 56, 8) == b"\xff" * 8  # Its real header is at its end.
    header = read_at(stream, size_of(stream) - 2 * SECTOR if is_streamed else 0, 64)
    if not header.startswith(_VMDK):
        raise truncated("its closing header is missing")
    flags, sectors, grain, per_table, directory_at = struct.unpack("<8xIQQ16xI8xQ", header)
    _require_size(sectors * SECTOR)
    tables = set(_table(stream, directory_at * SECTOR, "<I", -(-sectors // (grain * per_table)))) - {0}
    last = max((max(_table(stream, table * SECTOR, "<I", per_table)) for table in tables), default=0) * SECTOR
    if last > SECTOR and flags & _VMDK_COMPRESSED:
        _require_reach(stream, [last + 12 + _table(stream, last + 8, "<I", 1)[0]])
    elif last > SECTOR:
        _require_reach(stream, [last + grain * SECTOR])
    extent = library("dissect.hypervisor.disk.vmdk").SparseDisk(stream)
    _require_no_parent(extent.descriptor)
    return extent


def _described_extents(stream: BinaryIO, beside: Source) -> list[Any]:
    vmdk = library("dissect.hypervisor.disk.vmdk")
    descriptor = vmdk.DiskDescriptor.parse(read_at(stream, 0, MIB).decode("utf-8", "replace"))
    _require_no_parent(descriptor)
    extents = []
    for extent in descriptor.extents:
        part = _neighbour(beside, extent.filename or "", "extent")
        if extent.type in ("FLAT", "VMFS"):
            start, size = (extent.start_sector or 0) * SECTOR, extent.sectors * SECTOR
            _require_reach(part, [start + size])
            extents.append(vmdk.RawDisk(window(part, start, size)))
        else:
            extents.append(_sparse_extent(part))
    return extents


def _vmdk(extents: list[Any]) -> BinaryIO:
    """The extents end to end."""
    streams = library("dissect.util.stream")
    whole, offset = streams.MappingStream(), 0

    class Extent(streams.AlignedStream):  # type: ignore[name-defined]
        def __init__(self, extent: Any) -> None:
            super().__init__(extent.size)
            self._extent = extent

        def _read(self, offset: int, length: int) -> Any:
            return self._extent.read_sectors(offset // SECTOR, -(-min(length, self.size - offset) // SECTOR))

    for extent in extents:
        whole.add(offset, extent.size, Extent(extent))
        offset += extent.size
    disk: BinaryIO = whole
    return disk


def _dynamic_vhd(stream: BinaryIO) -> BinaryIO:
    if _VHD not in read_at(stream, max(SECTOR, size_of(stream) - SECTOR), 9):
        raise truncated("its footer is missing")
    size, kind = struct.unpack(">Q4xI", read_at(stream, 48, 16))
    _require_size(size)
    if kind == _VHD_DIFFERENCING:
        raise BadSource("it is a differencing disk, whose backing file is not read. Merge it with its parent first.")
    disk: BinaryIO = library("dissect.hypervisor.disk.vhd").VHD(stream)
    return disk

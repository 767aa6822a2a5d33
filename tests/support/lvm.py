"""An LVM physical volume in a file. The real tools need a block device, so this follows lvm2's lib/format_text."""

import os
import struct
import zlib

from .sources import MIB, copy_into

_ID = "abcdef-0123-4567-89ab-cdef-0123-456789"


def _checksum(data):
    return struct.pack("<I", zlib.crc32(data, 0xF597A6CF ^ 0xFFFFFFFF) ^ 0xFFFFFFFF)


def physical_volume(path, group, images):
    """`images` are by the name of their logical volume. Each lies in two segments, the second half first."""
    volumes, used = [], 0
    path.write_bytes(b"")
    for name, image in images.items():
        half = os.path.getsize(image) // MIB // 2
        data = image.read_bytes()
        swapped = path.with_suffix(".part")
        swapped.write_bytes(data[half * MIB :] + data[: half * MIB])
        copy_into(path, (1 + used) * MIB, swapped)
        segments = "".join(
            f'segment{number + 1} {{\nstart_extent = {number * half}\nextent_count = {half}\ntype = "striped"\n'
            f'stripe_count = 1\nstripes = [\n"pv0", {used + (1 - number) * half}\n]\n}}\n'
            for number in range(2)
        )
        status = 'status = ["READ", "WRITE", "VISIBLE"]\nflags = []'
        volumes.append(f'{name} {{\nid = "{_ID}"\n{status}\nsegment_count = 2\n{segments}}}\n')
        used += 2 * half
    size = (1 + used) * MIB
    text = (
        f'{group} {{\nid = "{_ID}"\nseqno = 1\nformat = "lvm2"\nstatus = ["READ", "WRITE"]\nflags = []\n'
        "extent_size = 2048\nmax_lv = 0\nmax_pv = 0\nmetadata_copies = 0\n"
        f'physical_volumes {{\npv0 {{\nid = "{_ID}"\ndevice = "/dev/vda2"\nstatus = ["ALLOCATABLE"]\nflags = []\n'
        f"dev_size = {size // 512}\npe_start = 2048\npe_count = {used}\n}}\n}}\n"
        f'logical_volumes {{\n{"".join(volumes)}}}\n}}\ncontents = "Text Format Volume Group"\nversion = 1\n\0'
    ).encode()
    areas = struct.pack("<9Q", size, MIB, 0, 0, 0, 4096, MIB - 4096, 0, 0)
    label = (struct.pack("<I8s", 32, b"LVM2 001") + _ID.replace("-", "").encode() + areas).ljust(492, b"\0")
    area = struct.pack("<16sI4Q", b" LVM2 x[5A%r0N*>", 1, 4096, MIB - 4096, 512, len(text)) + _checksum(text)
    area = area.ljust(508, b"\0")
    with path.open("r+b") as file:
        file.truncate(size)
        file.seek(512)
        file.write(b"LABELONE" + struct.pack("<Q", 1) + _checksum(label) + label)
        file.seek(4096)
        file.write(_checksum(area) + area + text)
    return path

"""Packing file trees as archives, container images and disks, with the real programs where there are any."""

import hashlib
import io
import json
import os
import shutil
import stat
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.lab.packages import install

from .modules import run_module

MIB = 1024 * 1024
PACKAGES = {
    "mke2fs": "e2fsprogs",
    "mkfs.xfs": "xfsprogs",
    "mkfs.btrfs": "btrfs-progs",
    "mkfs.fat": "dosfstools",
    "mcopy": "mtools",
    "mksquashfs": "squashfs-tools",
    "sfdisk": "fdisk",
    "qemu-img": "qemu-utils",
    "ostree": "ostree",
    "podman": "podman",
    "blkid": "util-linux",
}


def tool(name, *arguments, text=None):
    """Runs it, after installing it where we may. Only outside CI does a missing one skip the test."""
    path = os.environ["PATH"] + ":/usr/sbin:/sbin"
    if not shutil.which(name, path=path):
        install({name: PACKAGES[name]})
    if not shutil.which(name, path=path):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is missing: install {PACKAGES[name]}")
    command = [shutil.which(name, path=path), *map(str, arguments)]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _no_node(module, request):
    raise AssertionError("a source needs no module run")


def inspect(source, module="node_audit", **arguments):
    return run_module(module, "/", source=str(source), transport=_no_node, **arguments)


def as_tar(root, path, compression="", top="."):
    with tarfile.open(path, f"w:{compression}") as archive:
        archive.add(root, top)
    return path


def tar_of(members):
    """A value is text, bytes, or the attributes of a TarInfo."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, value in members.items():
            member, data = tarfile.TarInfo(name), value.encode() if isinstance(value, str) else value
            for key, each in value.items() if isinstance(value, dict) else [("size", len(data))]:
                setattr(member, key, each)
            archive.addfile(member, None if isinstance(value, dict) else io.BytesIO(data))
    return packed.getvalue()


def link(target, kind=tarfile.SYMTYPE):
    return {"type": kind, "linkname": target}


def oci_of(layers, media_type="application/vnd.oci.image.layer.v1.tar"):
    """The members of an OCI layout."""
    blobs = {}

    def blob(data):
        blobs[f"blobs/sha256/{hashlib.sha256(data).hexdigest()}"] = data
        return {"digest": f"sha256:{hashlib.sha256(data).hexdigest()}", "size": len(data)}

    manifest = blob(json.dumps({"layers": [{**blob(each), "mediaType": media_type} for each in layers]}).encode())
    return {"oci-layout": "{}", "index.json": json.dumps({"manifests": [manifest]}), **blobs}


def _blank(path, mebibytes):
    with open(path, "wb") as file:
        file.truncate(mebibytes * MIB)
    return path


def as_ext4(root, path, *options, mebibytes=8):
    tool("mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-N", 2000, "-d", root, *options, _blank(path, mebibytes))
    return path


def as_btrfs(root, path, *options):
    tool("mkfs.btrfs", "--quiet", "--rootdir", root, *options, _blank(path, 128))
    return path


def as_xfs(root, path, *options):
    def described(folder):
        for each in sorted(folder.iterdir()):
            mode = each.lstat().st_mode
            kind, last = ("l", os.readlink(each)) if each.is_symlink() else ("d", "") if each.is_dir() else ("-", each)
            yield f"{each.name} {kind}--{stat.S_IMODE(mode) & 0o777:03o} 0 0 {last}"
            yield from described(each) if kind == "d" else ()
        yield "$"

    prototype = Path(f"{path}.prototype")
    prototype.write_text("\n".join(["none", "0 0", "d--755 0 0", *described(Path(root)), ""]))
    tool("mkfs.xfs", "-q", "-p", prototype, *options, _blank(path, 300))
    return path


def as_fat(root, path, *options):
    tool("mkfs.fat", *options, _blank(path, 8))
    tool("mcopy", "-s", "-i", path, *Path(root).iterdir(), "::")
    return path


def as_squashfs(root, path, compression="zstd"):
    tool("mksquashfs", root, path, "-quiet", "-noappend", "-comp", compression)
    return path


def copy_into(disk, offset, image):
    with open(disk, "r+b") as target, open(image, "rb") as source:
        for number, block in enumerate(iter(lambda: source.read(MIB), b"")):
            if block != bytes(len(block)):
                target.seek(offset + number * MIB)
                target.write(block)


def partitioned(path, label, parts):
    """`parts` maps each image to sfdisk's fields for it. With `dos`, all but the first are logical partitions."""
    lines, starts, at = [f"label: {label}"], {}, 1
    for number, (image, fields) in enumerate(parts.items()):
        if label == "dos" and number == 1:
            lines.append(f"start={at}MiB, type=5")
        starts[image], size = at + 1, -(-os.path.getsize(image) // MIB)
        lines.append(f"start={at + 1}MiB, size={size}MiB, {fields}")
        at += size + 1
    tool("sfdisk", "--quiet", "--no-reread", "--no-tell-kernel", _blank(path, at + 1), text="\n".join(lines))
    for image, start in starts.items():
        copy_into(path, start * MIB, image)
    return path


def converted(disk, path, kind, *options):
    tool("qemu-img", "convert", "-f", "raw", "-O", kind, *options, disk, path)
    return path

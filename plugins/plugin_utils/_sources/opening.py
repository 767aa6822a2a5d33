"""From a path on the controller to a node's files. A format is told by its bytes, never by its name."""

from __future__ import annotations

import os
import re
from typing import BinaryIO

from ...module_utils._fs.disk import DiskFiles
from ...module_utils._fs.layouts import deployed, with_extensions
from ...module_utils._fs.source import Source
from ...module_utils._fs.views import Mounted, Subtree
from .archives import is_tar, read_archive
from .bundles.eks import open_eks_bundle
from .bundles.sos import open_sos_report
from .container_images import is_container_image, read_container_image
from .limits import MAX_NESTING, MIB, BadSource, Budget
from .mounts import system_on
from .streams import size_of, unpacked
from .tree import Tree
from .virtual_disks import is_virtual_disk, open_disk
from .volumes import is_raw_disk, volumes_of

_OF_A_ROOT = {"etc", "usr", "var", "ostree", "boot", "lib", "bin", "opt"}
_OVF_FILE = re.compile(r"""<(?:\w+:)?File\s[^>]*?\bhref=["']([^"']+)""")
_NO_DISK = (".iso", ".nvram", ".flp")


def open_source(path: str) -> Source:
    """Raises BadSource."""
    real = os.path.realpath(path)
    if os.path.isdir(real):
        folder = DiskFiles(real)
        blobs = (folder.stat(each) for each in folder.glob("/blobs/*/*"))
        files = _from_folder(Subtree(folder, "/"), Budget(sum(each.size for each in blobs if each)), 0)
    elif os.path.isfile(real):
        beside = DiskFiles(os.path.dirname(real))
        stream = open(real, "rb")  # noqa: SIM115
        files = _from_file(stream, beside, Budget(size_of(stream)), 0)
    else:
        raise BadSource(
            "it is neither a file nor a folder" if os.path.exists(real) else "the controller has no such file"
        )
    return files


def _from_file(stream: BinaryIO, beside: Source, budget: Budget, depth: int) -> Source:
    if depth > MAX_NESTING:
        raise BadSource(f"its archives are nested more than {MAX_NESTING} deep")
    inner = unpacked(stream, budget)
    if inner is not stream:
        return _from_file(inner, beside, budget, depth + 1)
    if is_tar(stream):
        return _from_folder(read_archive(stream), budget, depth + 1)
    if not is_virtual_disk(stream) and not is_raw_disk(stream):
        raise BadSource(
            "its format is unknown. Give a raw, qcow2, vmdk, VHD or OVA disk, a tar archive, a saved container image, "
            "a sos report or an EKS log bundle."
        )
    return _from_disks([open_disk(stream, beside)])


def _from_disks(disks: list[BinaryIO]) -> Source:
    return with_extensions(system_on(volumes_of(disks)), _open_extension)


def _from_folder(files: Source, budget: Budget, depth: int) -> Source:
    # macOS's tar adds a `._` file beside each member.
    names = [name for name in files.listdir("/") if not name.startswith("._")]
    if bundle := open_sos_report(files) or open_eks_bundle(files):
        return bundle
    if is_container_image(files):
        files = read_container_image(files, budget)
    elif names and not _OF_A_ROOT.intersection(names) and depth <= MAX_NESTING:
        if len(names) == 1 and files.is_dir(names[0]):
            return _from_folder(Subtree(files, names[0]), budget, depth + 1)
        if disks := _disks_of_appliance(files, names):
            return _from_disks([open_disk(unpacked(files.open(name), budget), files) for name in disks])
        large = [name for name in names if (entry := files.stat(name)) and entry.kind == "file" and entry.size > MIB]
        if len(only := large or names) == 1 and files.is_file(
            only[0]
        ):  # As in a Compute Engine image or a Vagrant box.
            return _from_file(files.open(only[0]), files, budget, depth + 1)
    return with_extensions(deployed(files), _open_extension)


def _disks_of_appliance(files: Source, names: list[str]) -> list[str]:
    described = (files.read_text(name) or "" for name in names if name.endswith(".ovf"))
    disks = [name for name in _OVF_FILE.findall(next(described, "")) if not name.endswith(_NO_DISK)]
    for name in (name for name in disks if name not in names):
        raise BadSource(f"its disk {name[:200]!r} is not part of it, and no other place is read")
    return disks


def _open_extension(files: Source, path: str) -> Source:
    for volume in volumes_of([files.open(path)]):
        if volume.files and (root := volume.files.mounted({})):
            return root if root.is_dir("/usr") else Mounted(Tree(), {"/usr": root})
    raise BadSource(f"its system extension {path} is not squashfs, ext4 or btrfs, and cannot be read")

"""The files of ext2 to ext4, XFS, btrfs, FAT and squashfs, through the dissect libraries."""

from __future__ import annotations

import posixpath
import stat
from abc import abstractmethod
from collections.abc import Iterable
from itertools import islice
from typing import Any, BinaryIO, ClassVar

from ...module_utils._fs.files import Entry, to_bytes
from ...module_utils._fs.source import Source
from ...module_utils._fs.views import Subtree
from .libraries import ZSTD, library
from .limits import MAX_ENTRIES, BadSource, truncated
from .streams import read_at, size_of, window
from .tree import Packed

_KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "dir", stat.S_IFLNK: "link"}
_MAX_TARGET = 4096


class FileSystem(Packed):
    """A subclass opens its library's `root` node, and says how to list and describe a node."""

    magic: ClassVar[tuple[tuple[int, bytes], ...]]  # any of these offsets and bytes
    root: Any
    uuid = name = ""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__()
        self._listings: dict[str, dict[str, Any]] = {}
        needed = self._open(window(stream))
        if needed > size_of(stream):
            raise truncated(f"a file system needs {needed} bytes, and has {size_of(stream)}")

    @abstractmethod
    def _open(self, stream: BinaryIO) -> int:
        """Gives the size that the file system says it has."""

    @abstractmethod
    def _describe(self, node: Any) -> Entry: ...

    def _children(self, node: Any) -> Iterable[tuple[str, Any]]:
        return ((child.filename, child) for child in node.iterdir())

    def mounted(self, options: dict[str, str]) -> Source | None:
        """What a mount with these options shows."""
        return self

    def _listing(self, real: str) -> dict[str, Any]:
        if real not in self._listings:
            entry = self.entry(real)
            children = self._children(self._node(real)) if entry and entry.kind == "dir" else ()
            listed = list(islice(children, MAX_ENTRIES + 1))
            if len(listed) > MAX_ENTRIES:
                raise BadSource(f"{real} holds more than the limit of {MAX_ENTRIES} files")
            self._listings[real] = {name: node for name, node in listed if name.strip(".") or len(name) > 2}
        return self._listings[real]

    def _node(self, real: str) -> Any:
        parent, name = posixpath.split(real)
        return self._listing(parent).get(name) if name else self.root

    def entry(self, real: str) -> Entry | None:
        node = self._node(real)
        if node is None:
            return None
        entry = self._describe(node)
        if entry.kind == "link" and entry.size > _MAX_TARGET:
            raise BadSource(f"it is damaged: the link {real} is longer than a path can be")
        return entry._replace(target=node.link) if entry.kind == "link" else entry

    def names(self, real: str) -> list[str]:
        return sorted(self._listing(real), key=to_bytes)

    def stream(self, real: str) -> BinaryIO:
        node = self._node(real)
        size = self._describe(node).size
        return window(node.open() if size else node, 0, size)


def _entry(mode: int, uid: int, gid: int, size: int, nanoseconds: int, links: int) -> Entry:
    kind = _KINDS.get(stat.S_IFMT(mode), "special")
    return Entry(kind, stat.S_IMODE(mode), uid, gid, size, nanoseconds / 1e9, "", links)


class Ext(FileSystem):
    magic = ((1080, b"\x53\xef"),)
    # The library would give wrong bytes for these, and no error.
    _UNREAD: ClassVar = {0x10: "meta_bg", 0x8000: "inline_data"}

    def _open(self, stream: BinaryIO) -> int:
        system = library("dissect.extfs").ExtFS(stream)
        for feature in (name for bit, name in self._UNREAD.items() if system.sb.s_feature_incompat & bit):
            raise BadSource(
                f"its ext4 has the feature {feature}, which cannot be read. Mount it, and use `root: FOLDER`."
            )
        self.root, self.uuid, self.name = system.root, str(system.uuid), system.volume_name
        return int(system.block_count * system.block_size)

    def _describe(self, node: Any) -> Entry:
        inode = node.inode
        uid, gid = inode.i_uid_high << 16 | inode.i_uid, inode.i_gid_high << 16 | inode.i_gid
        return _entry(inode.i_mode, uid, gid, node.size, node.mtime_ns, inode.i_links_count)


class Xfs(FileSystem):
    magic = ((0, b"XFSB"),)

    def _open(self, stream: BinaryIO) -> int:
        system = library("dissect.xfs").XFS(stream)
        self.root, self.uuid, self.name = system.root, str(system.uuid), system.name
        return int(system.sb.sb_dblocks * system.block_size)

    def _describe(self, node: Any) -> Entry:
        inode = node.inode
        return _entry(inode.di_mode, inode.di_uid, inode.di_gid, node.size, node.mtime_ns, inode.di_nlink)


class Btrfs(FileSystem):
    magic = ((0x10040, b"_BHRfS_M"),)

    def _open(self, stream: BinaryIO) -> int:
        library(ZSTD)
        self._system = system = library("dissect.btrfs").Btrfs(stream)
        if system.sb.num_devices > 1:
            raise BadSource("its btrfs spans several devices, which cannot be read. Mount it, and use `root: FOLDER`.")
        self.root, self.uuid, self.name = system.fs_tree.root, str(system.uuid), system.label
        return int(system.sb.dev_item.total_bytes)

    def _children(self, node: Any) -> Iterable[tuple[str, Any]]:
        children: Iterable[tuple[str, Any]] = node.iterdir()
        return children

    def _describe(self, node: Any) -> Entry:
        return _entry(node.mode, node.uid, node.gid, node.size, node.mtime_ns, node.inode.nlink)

    def mounted(self, options: dict[str, str]) -> Source | None:
        path = options.get("subvol")
        if path is None:
            number = int(options.get("subvolid", self._system.default_subvolume.objectid))
            path = self._system.open_subvolume(number).path
        return Subtree(self, path) if self.is_dir(path) else None


class Fat(FileSystem):
    magic = ((54, b"FAT1"), (82, b"FAT32"))

    def _open(self, stream: BinaryIO) -> int:
        system = library("dissect.fat").FATFS(stream)
        serial = system.volume_id.zfill(8)
        self.root, self.uuid, self.name = system.root, f"{serial[:4]}-{serial[4:]}", system.volume_label
        return int(system.total_sectors * system.sector_size)

    def _children(self, node: Any) -> Iterable[tuple[str, Any]]:
        return ((child.name, child) for child in node.iterdir() if not child.is_volume_id())

    def _node(self, real: str) -> Any:
        parent, name = posixpath.split(real)
        listing = self._listing(parent).items() if name else [("", self.root)]
        return next((node for each, node in listing if each.lower() == name.lower()), None)

    def _describe(self, node: Any) -> Entry:
        return Entry("dir", 0o755) if node.is_directory() else Entry("file", 0o755, size=node.size)


class Squashfs(FileSystem):
    magic = ((0, b"hsqs"),)

    def _open(self, stream: BinaryIO) -> int:
        library(ZSTD)
        system = library("dissect.squashfs").SquashFS(stream)
        self.root = system.root
        return int(system.sb.bytes_used)

    def _children(self, node: Any) -> Iterable[tuple[str, Any]]:
        return ((child.name, child) for child in node.iterdir())

    def _describe(self, node: Any) -> Entry:
        return _entry(node.type | node.mode, node.uid, node.gid, node.size or 0, node.header.mtime * 10**9, 1)


def kind_of(stream: BinaryIO) -> type[FileSystem] | None:
    """ext4 comes last, since two bytes are all that marks it."""
    kinds = (Xfs, Squashfs, Btrfs, Fat, Ext)
    return next((kind for kind in kinds for at, magic in kind.magic if read_at(stream, at, len(magic)) == magic), None)

"""tar archives and the layers of container images. Nothing is extracted under its own name."""

from __future__ import annotations

import posixpath
import tarfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, BinaryIO, cast

from ...module_utils._fs.files import Entry
from .limits import MAX_ENTRIES, BadSource, truncated
from .streams import read_at, size_of, window
from .tree import Opener, Tree

_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
# ostree keeps each link of a system here too, at a depth for which its target was not written.
_OSTREE_OBJECTS = "/ostree/repo/objects/"
Member = tuple[str, Entry, Opener | str | None]  # a hard link has the path of its file


def is_tar(stream: BinaryIO) -> bool:
    return read_at(stream, 257, 5) == b"ustar"


def read_archive(stream: BinaryIO) -> Tree:
    tree = Tree()
    for member in _members(stream, is_layer=False):
        _add(tree, *member)
    return tree


def read_layers(layers: Iterable[BinaryIO]) -> Tree:
    """The lowest first. A whiteout hides only what the layers beneath its own hold."""
    tree = Tree()
    for layer in layers:
        added = []
        for path, entry, content in _members(layer, is_layer=True):
            folder, name = posixpath.split(path)
            if not name.startswith(_WHITEOUT):
                added.append((path, entry, content))
                continue
            folder = tree.resolve(folder)
            for hidden in tree.names(folder) if name == _OPAQUE else [name.removeprefix(_WHITEOUT)]:
                tree.remove(posixpath.join(folder, hidden))
        for path, entry, content in added:
            # A runtime follows a lower layer's links, such as /lib, inside the root.
            content = tree.resolve(content, follow=False) if isinstance(content, str) else content
            _add(tree, tree.resolve(path, follow=False), entry, content)
    return tree


def _add(tree: Tree, path: str, entry: Entry, content: Opener | str | None) -> None:
    if not isinstance(content, str):
        tree.put(path, entry, content)
        return
    original = tree.item(content)
    if original is None or original.entry.kind == "dir":
        raise _leads_outside("hard link", path[1:])
    original.entry = original.entry._replace(links=original.entry.links + 1)
    tree.put(path, original.entry, original.opener)


def _leads_outside(what: str, name: str) -> BadSource:
    return BadSource(f"its {what} {name[:200]!r} leads outside it. Make the archive with `tar -C ROOT -cf FILE .`")


def _climbs_out(relative: str) -> bool:
    return posixpath.normpath(relative).partition("/")[0] == ".."


def _path(name: str, is_layer: bool) -> str:
    # Some image builders start a layer's names with a slash.
    if ".." in name.split("/") or (name.startswith("/") and name.strip("/") and not is_layer):
        raise _leads_outside("member", name)
    return posixpath.normpath("/" + name.lstrip("/"))


def _members(stream: BinaryIO, *, is_layer: bool) -> Iterator[Member]:
    stream.seek(0)
    try:
        archive: Any = tarfile.TarFile(fileobj=stream, encoding="utf-8")
        for count, member in enumerate(iter(archive.next, None)):
            if count == MAX_ENTRIES:
                raise BadSource(f"it holds more than the limit of {MAX_ENTRIES} files")
            archive.members.clear()
            yield _member(archive, member, is_layer)
    except tarfile.ReadError:
        raise truncated("the archive ends inside a member, or is damaged there") from None
    # tarfile takes a missing or damaged header for the end. Some image builders leave out the closing blocks.
    end = read_at(stream, archive.offset, tarfile.BLOCKSIZE)
    if end != bytes(tarfile.BLOCKSIZE) and (end or not is_layer):
        raise truncated("the archive has no end, or is damaged before it")
    size_of(stream)  # Only at its end is a compressed stream compared with its checksum.


def _member(archive: Any, member: tarfile.TarInfo, is_layer: bool) -> Member:
    path = _path(member.name, is_layer)
    kind = "file" if member.isreg() else "dir" if member.isdir() else "link" if member.issym() else "special"
    target = member.linkname if member.issym() else ""
    entry = Entry(kind, member.mode & 0o7777, member.uid, member.gid, member.size, member.mtime, target)
    if target and _climbs_out(posixpath.join(posixpath.dirname(path)[1:], target)) and _OSTREE_OBJECTS not in path:
        raise _leads_outside("link", member.name)
    if member.islnk():
        return path, entry, _path(member.linkname, is_layer)
    if member.issparse():
        return path, entry, lambda: window(cast("BinaryIO", archive.extractfile(member)))
    return path, entry, partial(window, archive.fileobj, member.offset_data, member.size) if member.isreg() else None

"""Paths that the image already has. Source: coreos/ignition internal/exec/stages/files."""

from __future__ import annotations

import posixpath

from .._core.errors import FileProblem
from .._fs.files import Entry, Files
from .report import Report, shown
from .rules import DUPLICATE, PATH_EXISTS
from .section import Section
from .validate_files import NODE_LISTS
from .validator import clean
from .writes import on_root

_PATH_MAX = 4096
_KINDS = {"file": "a file", "dir": "a directory", "link": "a link", "special": "a special file"}


def check_existing(config: Section, files: Files, report: Report) -> None:
    # Another filesystem hides what the image has beneath its mount point, and `overwrite` deletes it.
    hiding = [entry for entry in config.entries("storage", "filesystems") if entry.get("format") and entry.get("path")]
    entries = [entry for name in NODE_LISTS for entry in on_root(config, name)]
    located = [(entry, real) for entry in hiding + entries if (real := _real_path(entry, files, report))]
    gone = {real for entry, real in located if entry.kind == "filesystem" or entry.get("overwrite")}
    written: dict[str, str] = {}
    for entry, real in located:
        if entry.kind == "filesystem":
            continue
        path = entry["path"]
        found = None if _is_within(real, gone) else files.entry(real)
        if written.setdefault(real, path) != path and "filesystem" not in entry:
            message = f"in this image {shown(path)} is the same path as {shown(written[real])}, so the boot stops"
            report.add(DUPLICATE, entry.place("path"), message)
        elif found and _is_in_the_way(entry, found):
            message = (
                f"the image has {_KINDS[found.kind]} at {shown(path)} and `overwrite` is not true, so the boot stops"
            )
            report.add(PATH_EXISTS, entry.place("path"), message)


def _real_path(entry: Section, files: Files, report: Report) -> str | None:
    try:
        if len(entry["path"]) > _PATH_MAX:
            raise FileProblem("", "it is longer than any path can be")
        real = files.resolve(entry["path"], follow=entry.kind == "filesystem")
        files.entry(real)
    except FileProblem as problem:
        report.skip("ignition.path_exists", entry.place("path"), f"{shown(entry['path'])}: {problem.cause}")
        return None
    return real


def _is_within(path: str, folders: set[str]) -> bool:
    while path != "/" and path not in folders:
        path = posixpath.dirname(path)
    return path in folders


def _is_in_the_way(entry: Section, found: Entry) -> bool:
    is_v2 = "filesystem" in entry
    if entry.kind == "directory":
        return found.kind != "dir" and not (is_v2 and found.kind == "link")
    if entry.kind == "link":
        # An existing hard link to the same file is accepted, but an image rarely has one.
        return is_v2 or found.kind != "link" or clean(found.target) != clean(entry.text("target"))
    if is_v2:
        return entry.get("overwrite") is False or (bool(entry.get("append")) and found.kind != "file")
    return found.kind != "file" or "source" in entry.part("contents")

"""What the backups on a disk hold. Only the names of the files leave the node."""

from __future__ import annotations

import json

from .._fs.source import Source, reading

# The collector does not import the code that writes, since the node compiles it at every audit.
FOLDER = "/var/lib/nodeready/backups"


def interrupted(disk: Source) -> list[str]:
    return [name for name in disk.listdir(FOLDER) if name.endswith((".writing.json", ".undoing.json"))]


def old_contents(disk: Source) -> dict[str, list[str]]:
    """For each backup that holds old contents, whose they are. One that cannot be read may hold any."""
    found: dict[str, list[str]] = {}
    for path in (f"{FOLDER}/{name}" for name in disk.listdir(FOLDER)):
        with disk.open(path) as stream, reading(path):
            try:
                saved = json.load(stream)["paths"]
                paths = [str(each["path"]) for each in saved if each.get("before", {}).get("data")]
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                found[path] = []
                continue
        if paths:
            found[path] = paths
    return found

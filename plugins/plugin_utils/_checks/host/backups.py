"""Old file contents that this collection's own backups would carry into an image."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._collect import probes
from ....module_utils._collect.backups import FOLDER
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ..._components.node import Node

BAKED_BACKUP = Rule(
    "host.baked_backup",
    "warning",
    "The image holds a backup with the old contents of files, so a password that the build deleted is still in it.",
    f"Delete {FOLDER} in the image before the build ends. `node_rollback` cannot undo those changes afterwards.",
)
_NAMED = 5


def baked_backups(node: Node) -> Iterator[Finding]:
    if node.options.purpose != "image":
        return
    if backups := node.fact(probes.OLD_CONTENTS):
        paths = sorted({path for paths in backups.values() for path in paths})
        whose = ", ".join(paths[:_NAMED]) + (" and more" if paths[_NAMED:] else "") if paths else "some files"
        yield BAKED_BACKUP.found(f"{FOLDER} holds the old contents of {whose}.", Origin(FOLDER))


# No edit of a plan changes it.
RUNNING_CHECKS = (baked_backups,)

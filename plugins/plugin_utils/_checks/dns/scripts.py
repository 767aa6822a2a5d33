"""NetworkManager's dispatcher scripts, which on some nodes write resolv.conf."""

from __future__ import annotations

import re
import stat
from collections.abc import Iterator
from functools import partial

from ....module_utils._collect import probes
from ....module_utils._core.errors import Refusal
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._fs.files import Entry
from ....module_utils._fs.snapshot import Snapshot
from ..._components.node import Node

DISPATCHER_CANNOT_RUN = Rule(
    "dns.dispatcher_cannot_run",
    "warning",
    "NetworkManager skips a dispatcher script for its owner or mode. It is advice for a script that is not about DNS.",
    "Make the script root's, executable, and not writable by others. Read it first if others could write to it.",
    "restart",
)
DISPATCHER_MISLABELLED = Rule(
    "dns.dispatcher_mislabelled",
    "warning",
    "SELinux is enforcing, and a dispatcher script has a type that NetworkManager may not execute.",
    "Run `restorecon -v` on the script.",
    "restart",
)
# NetworkManager, nm-dispatcher.c: check_permissions.
_FORBIDDEN = stat.S_IWGRP | stat.S_IWOTH | stat.S_ISUID
_EXECUTABLE_TYPES = re.compile(r"NetworkManager_(?:dispatcher|initrc)\w*|\w+_exec_t|bin_t")


def _faults(entry: Entry, root: int) -> list[str]:
    tests = {
        f"it belongs to user {entry.uid}, not to root": entry.uid != root,
        f"its mode {entry.mode:04o} is set-UID or lets others write": entry.mode & _FORBIDDEN,
        f"its mode {entry.mode:04o} is not executable": not entry.mode & stat.S_IXUSR,
    }
    return [fault for fault, holds in tests.items() if holds]


def _make_runnable(path: str, mode: int, root: int, files: Snapshot) -> None:
    if files.is_vendor(path):
        raise Refusal(f"{files.resolve(path)} belongs to a package")
    # Whoever may read it may run it.
    files.set_permissions(path, mode & ~_FORBIDDEN | stat.S_IXUSR | (mode & 0o044) >> 2, root)


def scripts(node: Node) -> Iterator[Finding]:
    facts = node.fact(probes.DNS)
    # In a tree that an ordinary user has unpacked, that user stands for root.
    etc = node.files.stat("/etc")
    root = etc.uid if etc and not node.booted else 0
    for script in facts["scripts"]:
        path, label, severity = script["path"], script["label"], "warning" if script["about_dns"] else "info"
        entry = node.files.stat(path)
        if entry and (faults := _faults(entry, root)):
            yield DISPATCHER_CANNOT_RUN.found(
                f"NetworkManager does not run {path}: {' and '.join(faults)}.",
                Origin(path),
                severity=severity,
                fix=partial(_make_runnable, path, entry.mode, root),
                restarts=("NetworkManager.service",),
                # The repair would run as root what someone else could have written.
                on_request=entry.uid != root or bool(entry.mode & stat.S_IWOTH),
            )
        # The machine that mounts a disk shows a type that its own policy lacks as unlabeled_t.
        readable = node.booted or label != "unlabeled_t"
        if facts["enforcing"] and label and readable and not _EXECUTABLE_TYPES.fullmatch(label):
            message = f"{path} has the SELinux type {label[:60]}, not that of a dispatcher script."
            yield DISPATCHER_MISLABELLED.found(message, Origin(path), severity=severity)


CHECKS = (scripts,)

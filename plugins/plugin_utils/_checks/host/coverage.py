"""What limits an audit: facts that could not be gathered, releases we have not seen, and our own unfinished work."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._collect import probes
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin
from ..._components.node import Node

INTERRUPTED_CHANGE = Rule(
    "host.interrupted_change",
    "error",
    "A change by this collection was interrupted, so its files may be half old and half new.",
    "Run the interrupted task or playbook again. It first puts the files back as they were.",
)
NEWER_RELEASE = "newer_release"


def fails_nothing(check: str) -> bool:
    """A newer release was judged, by the newest tables. That is said among the unknown, and is no gap in the audit."""
    return check.endswith(f".{NEWER_RELEASE}")


def releases(node: Node) -> Iterator[Unknown]:
    if not node.kubelet.installed and not node.kubelet.comes_later:
        yield Unknown("kubelet", "there is no kubelet.service, nor a known provisioner that carries a kubelet")
    for daemon in node.daemons:
        oldest, newest = daemon.known_releases
        # The provisioner's release stands for that of a runtime which it carries.
        if daemon.version is None and (daemon.comes_later or (daemon.embedded and daemon is not node.kubelet)):
            continue
        if daemon.version is None:
            yield Unknown(f"{daemon.key}.version", daemon.missing_version)
        elif not oldest <= daemon.version[: max(len(oldest), len(newest))] or daemon.is_newer_than_known:
            known = " to ".join(".".join(map(str, release)) for release in (oldest, newest))
            reason = (
                f"{daemon.name} {daemon.version} is outside the releases we know ({known}); the nearest was assumed"
            )
            newer = daemon.version[: len(newest)] > newest
            yield Unknown(f"{daemon.key}.{NEWER_RELEASE if newer else 'version'}", reason)


def interrupted_changes(node: Node) -> Iterator[Finding]:
    for name in node.fact(probes.INTERRUPTED) or ():
        yield INTERRUPTED_CHANGE.found("A change was interrupted.", Origin(f"/var/lib/nodeready/backups/{name}"))


CHECKS = (releases,)
RUNNING_CHECKS = (interrupted_changes,)

"""A host that cannot be judged must not pass: there is no system, no kubelet or no runtime, or we cannot read them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ....module_utils._core.errors import NodereadyError, Undecidable, Unreadable
from ....module_utils._core.findings import Finding, Rule, Unknown
from ..._components.node import Node
from ..._components.runtimes import NoRuntime

NO_SYSTEM = Rule(
    "host.no_system",
    "error",
    "The root holds no operating system, as when a mount has failed or the wrong partition is mounted.",
    "Mount the disk's root file system there, or correct `nodeready_root`.",
    link="boot",
)
NO_KUBELET = Rule(
    "kubelet.not_installed",
    "error",
    "There is no kubelet, and no provisioner that we know installs one at the first boot.",
    "Install the kubelet. If this host is not meant to be a node, leave it out with `nodeready_hosts`. "
    "If your own first boot installs it, give that user data in `nodeready_user_data_file`, or waive this finding.",
    link="kubelet",
)
NO_RUNTIME = Rule(
    "host.no_runtime",
    "error",
    "There is no container runtime that we know and that the kubelet can use, "
    "and no provisioner that we know installs one at the first boot.",
    "Install containerd, CRI-O, or Docker with cri-dockerd. If your own first boot installs it, give that user data "
    "in `nodeready_user_data_file`. If you use another runtime, waive this finding.",
    link="runtime",
)
UNREADABLE = Rule(
    "host.unreadable",
    "error",
    "The host was not judged in full: checks needed root, or a file of the kubelet or the runtime could not be read.",
    "Run as root. In your own play, set `become: true`; with our playbooks, leave out `-e nodeready_become=false`.",
)
NOT_INSTALLED = (NO_KUBELET.id, NO_RUNTIME.id)
NOT_SEEN = (NO_SYSTEM.id, UNREADABLE.id)
# How every reader and probe ends the reason for a refusal that root would not get.
_NEEDS_ROOT = "run with become"


def _missing_runtime(node: Node) -> str | None:
    try:
        absent = [daemon.unit.name for daemon in node.runtime.daemons if not daemon.installed]
    except NoRuntime as error:
        return f"The runtime was not found: {error}."
    except Undecidable:
        return None
    return f"There is no {absent[0]}." if absent else None


def installed(node: Node) -> Iterator[Finding]:
    has_kubelet, no_runtime = node.kubelet.installed, _missing_runtime(node)
    if not has_kubelet and no_runtime and not node.os_release:
        yield NO_SYSTEM.found("There is no operating system here: no /etc/os-release, no kubelet and no runtime.")
    elif not (node.later("programs") or node.later("kubelet")):
        if not has_kubelet:
            yield NO_KUBELET.found("There is no kubelet.service, and no program that carries a kubelet of its own.")
        if no_runtime:
            yield NO_RUNTIME.found(no_runtime, caused_by=("kubelet.no_runtime",))


def readable(node: Node) -> Iterator[Finding]:
    for side in ("kubelet", "runtime"):
        with suppress(NodereadyError):  # Other checks report a file that is read and is wrong.
            try:
                _ = getattr(node, side).settings
            except Unreadable as problem:
                if not problem.cause.endswith(_NEEDS_ROOT):
                    message = f"The {side} was not judged, because {problem.path} cannot be read: {problem.cause}."
                    yield UNREADABLE.found(message, subject=side, remedy=f"Correct {problem.path}, and audit again.")


def for_want_of_root(results: Iterable[Finding | Unknown]) -> Iterator[Finding]:
    """The runner calls this with what all the checks gave."""
    denied = [each for each in results if isinstance(each, Unknown) and each.reason.endswith(_NEEDS_ROOT)]
    if denied:
        yield UNREADABLE.found(f"Some checks could not run without root. The first reason is: {denied[0].reason}.")


CHECKS = (installed, readable)

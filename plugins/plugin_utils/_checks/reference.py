"""Whatever a setting names must exist and be usable, and must suit the program that calls it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Finding, Rule, Unknown
from ...module_utils._core.origin import Origin
from ...module_utils._fs.files import is_under_run
from .._components.base.line_edits import numbered_lines
from .._components.base.references import Reference, Target, follow, helper_version
from .._components.node import Node
from .._components.references import kubelet
from .._components.references.every import GROUPS, Group, runtime_files

MISSING = Rule(
    "reference.missing",
    "error",
    "A program, file or folder that a setting names does not exist. It is a warning or only advice when not every pod "
    "needs it, as for a handler beside the default one.",
    "Install or restore it, or correct the setting.",
    "restart",
    link="runtime",
)
UNUSABLE = Rule(
    "reference.unusable",
    "error",
    "A program that a setting names is empty, cut short, not executable or built for other processors; or a "
    "certificate, key or JSON file does not hold what it should.",
    "Install or restore it again. For a program that is only not executable, run `chmod +x` on it.",
    "restart",
    link="runtime",
)
VERSION_MISMATCH = Rule(
    "reference.version_mismatch",
    "error",
    "The OCI runtime or the shim does not work with the release of the daemon that calls it.",
    "Install the release that the message names.",
    "restart",
    link="runtime",
)
KUBELET_FILE = Rule(
    "kubelet.missing_file",
    "error",
    "The kubeconfig, client CA, serving certificate or credential provider configuration of a kubelet that has "
    "joined is gone. A running kubelet may carry on, but it does not start again.",
    "Restore the file or correct the path. Without its kubeconfig the node has to join again.",
    "restart",
)
_JOIN_AGAIN = "Restore the file. If there is no copy, reset the node, as with `kubeadm reset`, and join it again."
# Until then it refuses a container whose OCI version does not hold "1.0" (src/libcrun/container.c).
_CRUN_TAKES_ANY_SPEC_FROM = (1, 14, 3)
# The first release with opencontainers/runtime-spec 1.2 in its go.mod.
_WRITES_SPEC_1_2_FROM = {"crio": (1, 30), "containerd": (2, 0), "docker": (27,)}


def _is_out_of_sight(node: Node, reference: Reference) -> bool:
    """On a disk that is not booted: under /run, or on a file system that only the boot mounts."""
    if node.booted:
        return False
    rows = (line.split() for _, line in numbered_lines(node.files, "/etc/fstab") if not line.lstrip().startswith("#"))
    mounts = [row[1].rstrip("/") for row in rows if row[1:] and row[1].startswith("/") and row[1] != "/"]
    return any(
        is_under_run(path) or any(path.startswith(f"{each}/") and not node.files.listdir(each) for each in mounts)
        for path in reference.candidates
    )


def _finding(rule: Rule, target: Target, state: str, severity: str) -> Finding:
    reference = target.reference
    name, origin = target.path or reference.name, reference.origin
    message = f"{name}, {reference.role}, {state}, so {reference.effect}."
    usual = f"/usr/bin/{reference.name}" if "/usr/bin" in reference.folders else reference.candidates[0]
    place = origin if origin.path else Origin(target.path or usual)
    return rule.found(message, place, severity=severity, link=reference.link, subject=reference.name)


def _judge(node: Node, group: Group, reference: Reference) -> Iterator[Finding | Unknown]:
    target = follow(node, reference)
    if target.flaw:
        found = _finding(UNUSABLE, target, target.flaw, reference.severity)
        yield replace(found, remedy=_JOIN_AGAIN) if reference.link == "identity" else found
    severity = reference.severity if reference.if_absent is None else reference.if_absent
    if target.path or not severity or node.later(reference.part):
        return
    if _is_out_of_sight(node, reference):
        if severity == "error" and reference.kind == "program":
            reason = f"{reference.name}, {reference.role}, may be in a place that only a boot fills"
            yield Unknown(f"reference.{group.__name__}", reason, link=reference.link)
        return
    places = "on the PATH" if "/usr/bin" in reference.folders else f"in {' or '.join(reference.folders)}"
    state = f"is not {places}" if reference.is_sought else "does not exist"
    if not reference.is_sought and node.files.readlink(reference.name):
        state = "is a link to nothing"
    yield _finding(KUBELET_FILE if group is kubelet.start_files else MISSING, target, state, severity)


def targets(node: Node) -> Iterator[Finding | Unknown]:
    seen = set()
    for group in GROUPS:
        for result in _of_group(node, group):
            key = (result.id, result.subject, result.severity) if isinstance(result, Finding) else result
            if key not in seen:
                seen.add(key)
                yield result


def _of_group(node: Node, group: Group) -> Iterator[Finding | Unknown]:
    try:
        for reference in group(node):
            yield from _judge(node, group, reference)
    except NodereadyError as error:
        yield Unknown(f"reference.{group.__name__}", str(error), link=GROUPS[group])


def runtime(node: Node) -> Iterator[Finding]:
    for reference in runtime_files(node):
        target, caller = follow(node, reference), node.runtime
        version, ours = helper_version(node, target.path), caller.version
        if not target.path or not version or not ours:
            continue
        name = posixpath.basename(node.files.resolve(target.path))
        if name == "crun" and version < _CRUN_TAKES_ANY_SPEC_FROM and ours >= _WRITES_SPEC_1_2_FROM[caller.key]:
            state = f"is crun {version}, and {caller.name} {ours} needs 1.14.3 or later"
            refused = replace(reference, effect="it refuses every container")
            yield _finding(VERSION_MISMATCH, replace(target, reference=refused), state, reference.severity)
        elif name == "containerd-shim-runc-v2" and caller.key == "containerd" and ours < (2,) <= version:
            state = f"is from containerd {version}, and containerd {ours} needs the shim of its own release"
            yield _finding(VERSION_MISMATCH, target, state, reference.severity)


CHECKS = (targets, runtime)

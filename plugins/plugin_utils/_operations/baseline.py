"""node_baseline."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ...module_utils._core.errors import FileProblem, NodereadyError
from ...module_utils._core.findings import Unknown
from .._baseline import storage
from .._baseline.capture import capture
from .._baseline.model import Baseline
from .._checks.drift import compare
from .._checks.host.presence import NOT_INSTALLED, NOT_SEEN
from .._checks.runner import Verdict
from .._components.node import Node
from .._components.releases import as_assumed
from .._plan.waivers import Waivers
from .._session.session import Session
from .audit import describe_findings
from .judged import require_none_of


def node_baseline(session: Session) -> dict[str, Any]:
    arguments = session.arguments
    if not arguments["path"].strip() or "\0" in arguments["path"]:
        raise NodereadyError("path: give the name of a file on the controller")
    path, waivers = Path(os.path.abspath(arguments["path"])), Waivers(arguments["waivers"])
    # Also before recording: a file that is no baseline, or a newer one, is not ours to replace.
    old = storage.read(path)
    comparing = arguments["state"] == "compared"
    if comparing and old is None and arguments["missing"] == "fail":
        raise FileProblem(str(path), "there is no baseline to compare with; record one first")

    def look(node: Node) -> Baseline:
        # A base image has no kubelet yet, but one without must not replace the baseline of a node.
        replaces_node = not comparing and old is not None and old.runtime is not None and "kubelet" in old.programs
        require_none_of((*NOT_SEEN, *NOT_INSTALLED) if replaces_node else NOT_SEEN, node, waivers)
        return capture(as_assumed(node))

    new = session.examine(look)
    findings, unknown = compare(old, new) if old else ([], list(new.unknown))
    result: dict[str, Any] = {"path": str(path), "compared": old is not None, "changed": False}
    if comparing and old is None:
        unknown.insert(0, Unknown("drift", f"there was no baseline at {path} to compare with"))
    elif not comparing:
        before, after = storage.dumps(old) if old else "", storage.dumps(new)
        result["changed"] = before != after
        if before != after and session.diff_mode:
            result["diff"] = {"before": before, "after": after, "before_header": str(path), "after_header": str(path)}
        if before != after and not session.check_mode:
            storage.write(path, after)
    return result | describe_findings(Verdict(tuple(findings), tuple(unknown)), waivers)

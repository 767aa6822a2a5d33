"""node_baseline."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ...module_utils._core.errors import FileProblem, NodereadyError
from ...module_utils._core.findings import Unknown
from .._baseline import storage
from .._baseline.capture import capture
from .._checks.drift import compare
from .._checks.runner import Verdict
from .._plan.waivers import Waivers
from .._session.session import Session
from .audit import describe_findings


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
    new = session.examine(capture)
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

"""node_rollback."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.errors import NodereadyError
from .._secrets.diff import render_diff
from .._session.session import Session

_OPTIONS = ("backup", "run", "allow_disruption", "daemon_reload")


def node_rollback(session: Session) -> dict[str, Any]:
    options = {name: session.arguments[name] for name in _OPTIONS}
    if None not in (options["backup"], options["run"]):
        raise NodereadyError("parameters are mutually exclusive: backup|run")
    result = session.call("_undo", **options, check_mode=session.check_mode, diff_mode=session.diff_mode)
    diff = render_diff(result.pop("differences"))
    return result | ({"diff": diff} if diff else {})

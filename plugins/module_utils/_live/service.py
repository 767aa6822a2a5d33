"""A service as systemd and /proc show it."""

from __future__ import annotations

from typing import Any, TypedDict

ANSWER_SECONDS = 3
# In the line that a kubelet logs as it starts.
LOGGED_DRIVER = r"""[Nn]ode ?Config.*?CgroupDriver\\?"?:\\?"?(systemd|cgroupfs)"""


class Service(TypedDict):
    """The controller's `Running` explains the fields."""

    state: str
    detail: str
    result: str
    restarts: int
    queued: bool
    pid: int
    has_exited: bool
    started: float
    argv: list[str]
    as_loaded: dict[str, str] | None
    answer: dict[str, Any] | None

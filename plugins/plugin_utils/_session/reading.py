"""For the modules that only read, and can therefore take a `source` in place of a node."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...module_utils._core.errors import NodereadyError
from .session import Session

Operation = Callable[[Session], dict[str, Any]]


def reading(operation: Operation) -> Operation:
    """Under a `root` too, the operation then sees the files as a boot would put them together."""

    def perform(session: Session) -> dict[str, Any]:
        if session.arguments.get("source") is None:
            node = session.transport
            return operation(
                replace(session, transport=lambda name, request: node(name, request | {"as_booted": True}))
            )
        from .._sources.reader import reader  # With tarfile and the decompressors, which a node has no use for.

        with reader(_path_of(session)) as collect:
            return operation(replace(session, transport=lambda _, request: collect(request)))

    return perform


def _path_of(session: Session) -> str:
    source: str = session.arguments["source"]
    if not source.strip() or "\0" in source:
        raise NodereadyError("source (nodeready_source) is empty; is a variable unset? Name a file on the controller.")
    if session.arguments["root"] != "/":
        raise NodereadyError("Give either source (nodeready_source) or root (nodeready_root), not both.")
    return os.path.abspath(os.path.expanduser(source))

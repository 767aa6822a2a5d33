"""What holds for the arguments of every module, before anything reaches a node."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import NodereadyError
from .spelling import words


def require_root(arguments: Mapping[str, Any]) -> None:
    """An unset variable must not become the machine's own system."""
    if "root" in arguments and not str(arguments["root"] or "").strip():
        raise NodereadyError(
            "root (nodeready_root) is empty; is a variable unset? Name the folder where the disk is mounted, "
            "or / for this machine's own system."
        )


def require_meant(arguments: Mapping[str, Any]) -> None:
    """Refuses an empty value that would widen what the task acts on. Ansible has made a list of `only`."""
    require_root(arguments)
    if arguments.get("only") and not words(arguments["only"]):
        raise NodereadyError(
            "only (nodeready_only) is empty text; is a variable unset? Name what to repair, "
            "or leave it out to repair everything."
        )


def with_trimmed_lists(arguments: Mapping[str, Any], spec: Mapping[str, Any]) -> dict[str, Any]:
    """Ansible splits the text `a, b` at its comma, and leaves the space in the second item."""
    texts = {name for name, option in spec.items() if option.get("elements") == "str"}
    return {
        name: [item.strip() if isinstance(item, str) else item for item in value] if name in texts and value else value
        for name, value in arguments.items()
    }

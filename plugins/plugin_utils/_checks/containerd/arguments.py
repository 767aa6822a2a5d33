"""containerd's command line."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._core.findings import Finding, Rule, Unknown
from ..._components.containerd.runtime import FLAGS, Containerd
from ..._components.node import Node
from ..._formats.go_values import LOG_LEVELS
from ..go_flags import judge_flags

BAD_ARGUMENT = Rule(
    "containerd.bad_argument",
    "error",
    "containerd gets an unknown flag, a flag without a fitting value, or a word that is no flag, and does not start.",
    "Correct the argument; `containerd --help` lists the flags.",
    "restart",
)
# The same in every release: cmd/containerd/command/main.go.
_TYPES = {**dict.fromkeys(("config", *FLAGS.values()), "string"), "help": "bool", "version": "bool"}


def arguments(node: Node) -> Iterator[Finding | Unknown]:
    containerd = node.known_runtime
    if not isinstance(containerd, Containerd) or containerd.embedded or containerd.unit.state != "loaded":
        return
    yield from judge_flags(containerd, BAD_ARGUMENT, _TYPES)
    level = containerd.flags.last("log-level")
    if level and level.value and level.value.lower() not in LOG_LEVELS:
        message = f"containerd does not start: --log-level is none of {', '.join(LOG_LEVELS)}."
        yield BAD_ARGUMENT.found(message, level.origin, subject="log-level")


CHECKS = (arguments,)

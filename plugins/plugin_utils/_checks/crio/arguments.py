"""CRI-O's command line."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._core.findings import Finding, Rule, Unknown
from ..._components.node import Node
from ..._components.tables.table import CRIO
from ..go_flags import judge_flags
from .configuration import crio_of

BAD_ARGUMENT = Rule(
    "crio.bad_argument",
    "error",
    "CRI-O gets a flag that its release does not have, a flag without a fitting value, or a word that is no flag, and "
    "does not start.",
    "Correct the argument; `crio --help` lists the flags.",
    "restart",
)


def arguments(node: Node) -> Iterator[Finding | Unknown]:
    crio = crio_of(node)
    if crio is None:
        return
    version = crio.require_version()
    yield from judge_flags(crio, BAD_ARGUMENT, CRIO.at("flags", version))
    chosen = crio.given("log_format")
    if chosen and chosen.value not in ("text", "json", None):
        message = "CRI-O does not start: --log-format must be text or json."
        yield BAD_ARGUMENT.found(message, chosen.origin, subject="log-format")


CHECKS = (arguments,)

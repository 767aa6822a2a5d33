"""A daemon's own word on its configuration, for the audit to ask where our tables end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Finding, Rule, Unknown
from .._components.base.daemon import Daemon
from .._components.base.dry_run import Answer
from .._components.node import Node
from .._components.releases import upgrades
from .._components.words.mentions import mentions_of
from .._components.words.origins import origin_of
from .host.coverage import NEWER_RELEASE
from .runner import Verdict, in_order

REFUSED = Rule(
    "versions.refused_by_program",
    "error",
    "The kubelet or the runtime is of a release that our tables do not fully cover, so the audit asked the program "
    "itself. It refuses its configuration, and will not work after its next restart.",
    "Correct the setting that the program names.",
    "restart",
)
# Checks that can leave a flag or a feature gate open.
_OPEN = ("arguments", "values")


def _is_open(daemon: Daemon, unknown: Unknown) -> bool:
    return unknown.check in (f"{daemon.key}.{name}" for name in _OPEN) and unknown.reason.startswith("whether")


def _daemons(node: Node) -> Sequence[Daemon]:
    try:
        return node.daemons
    except NodereadyError:
        return ()  # The checks say why.


def in_doubt(node: Node, verdict: Verdict) -> list[Daemon]:
    """Those that are newer than the tables, or have a flag or gate that the tables cannot decide.

    An installed program cannot speak for the release that `versions` previews.
    """
    present = (daemon for daemon in _daemons(node) if daemon.key not in upgrades(node))
    return [
        daemon
        for daemon in present
        if daemon.is_newer_than_known or any(_is_open(daemon, each) for each in verdict.unknown)
    ]


def with_answers(verdict: Verdict, answers: Sequence[tuple[Daemon, Answer]]) -> Verdict:
    findings, unknown = list(verdict.findings), list(verdict.unknown)
    for daemon, answer in answers:
        if answer.state == "accepted":
            unknown = [
                _with_outcome(daemon, each, "accepts its configuration")
                for each in unknown
                if not _is_open(daemon, each)
            ]
        elif answer.state == "unknown":
            unknown.append(
                Unknown(f"{daemon.key}.{NEWER_RELEASE}", f"{daemon.name} gave no verdict of its own: {answer.words}")
            )
        elif not any(each.family == daemon.key and each.severity == "error" and each.path for each in findings):
            unknown = [each for each in unknown if not _is_open(daemon, each)]
            findings.append(_refusal(daemon, answer.words))
    return in_order(Verdict(tuple(findings), tuple(unknown))) if answers else verdict


def _with_outcome(daemon: Daemon, unknown: Unknown, outcome: str) -> Unknown:
    if unknown.check != f"{daemon.key}.{NEWER_RELEASE}":
        return unknown
    return replace(unknown, reason=f"{unknown.reason}. It was also asked itself, and {outcome}")


def _refusal(daemon: Daemon, words: str) -> Finding:
    return REFUSED.found(
        f"This node's own {daemon.name} {daemon.version} refuses its configuration: {words}",
        origin_of(words, mentions_of(daemon)),
        subject=daemon.key,
        quote=words,
        link="kubelet" if daemon.key == "kubelet" else "runtime",
    )

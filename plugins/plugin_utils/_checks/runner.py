"""Running every check, and ordering what they find."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...module_utils._core.errors import NodereadyError, NotYet
from ...module_utils._core.findings import SEVERITIES, Finding, Unknown
from ...module_utils._core.gathering import Gathering
from .._components.node import Node
from .._secrets.messages import KnownSecrets
from .bundle import within_bundle
from .catalog import checks
from .host.presence import for_want_of_root
from .links import Link, link_of
from .provisioner import remedy_on

MAX_RESULTS = 200


@dataclass(frozen=True)
class Verdict:
    findings: tuple[Finding, ...]
    unknown: tuple[Unknown, ...]

    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def cause_of(self, symptom: Finding) -> Finding | None:
        """Of those that `caused_by` names, one about the same file comes first."""
        named = [cause for cause in self.findings if _names(symptom, cause) and symptom.id not in cause.caused_by]
        return min(named, key=lambda cause: cause.path != symptom.path, default=None)


def _names(symptom: Finding, cause: Finding) -> bool:
    if cause.id == symptom.id:  # As when the kubelet stops because its runtime has.
        return link_of(cause) != link_of(symptom) and f"link:{link_of(cause)}" in symptom.caused_by
    kinds = (cause.family, f"link:{link_of(cause)}") if cause.severity == "error" else ()
    return any(name in symptom.caused_by for name in (cause.id, *kinds))


def _run(node: Node, lists: tuple[str, ...]) -> list[Finding | Unknown]:
    gathered = Gathering(MAX_RESULTS)
    for name, check in checks(*lists):
        try:
            gathered.take(name, (each for each in check(node) if not isinstance(each, Link)))
        except NotYet:
            continue
        except NodereadyError as error:
            gathered.unknown.append(Unknown(name, str(error)))
    hide = KnownSecrets(node.files).hide
    return [
        *(
            replace(
                each,
                message=hide(each.message),
                remedy=hide(remedy_on(node, each.remedy)),
                quote=each.quote and hide(each.quote),
            )
            for each in gathered.findings
        ),
        *(replace(each, reason=hide(each.reason)) for each in gathered.unknown),
    ]


def _differs_after_reboot(node: Node) -> bool:
    """Whether a reboot drops unit files under /run, or brings another kernel command line."""
    if not node.booted:
        return False
    rebooted = node.seen("reboot")
    if rebooted.run_scope != node.run_scope:
        return True
    return (rebooted.cgroup_mode.value, rebooted.boot.cloud_init_switched_off) != (
        node.cgroup_mode.value,
        node.boot.cloud_init_switched_off,
    )


def _after_reboot(node: Node, now: list[Finding | Unknown]) -> Iterator[Finding | Unknown]:
    try:
        if not _differs_after_reboot(node):
            return
    except NodereadyError as error:
        yield Unknown("boot.after_reboot", str(error))
        return
    seen = {each.key for each in now if isinstance(each, Finding)}
    for each in _run(node.seen("reboot"), ("CHECKS",)):
        if isinstance(each, Finding) and each.key not in seen:
            yield replace(each, message=f"After the next reboot: {each.message}")


def run_checks(node: Node, *, running: bool = True) -> Verdict:
    """Root causes come first, the gravest of them first, and each symptom right after its cause."""
    results = _run(node, ("CHECKS", "RUNNING_CHECKS") if running else ("CHECKS",))
    results += list(_after_reboot(node, results))
    results = list(within_bundle(node, [*results, *for_want_of_root(results)]))
    findings = dict.fromkeys(each for each in results if isinstance(each, Finding))
    unknown = tuple(dict.fromkeys(each for each in results if isinstance(each, Unknown)))
    return in_order(Verdict(tuple(findings), unknown))


def running_verdict(node: Node) -> Verdict:
    """What the verdict on a plan leaves out."""
    results = list(dict.fromkeys(_run(node, ("RUNNING_CHECKS",))))
    findings = tuple(each for each in results if isinstance(each, Finding))
    return Verdict(findings, tuple(each for each in results if isinstance(each, Unknown)))


def in_order(verdict: Verdict) -> Verdict:
    ranked = Verdict(tuple(sorted(verdict.findings, key=lambda each: -SEVERITIES.index(each.severity))), ())
    symptoms: dict[Finding | None, list[Finding]] = {}
    for finding in ranked.findings:
        symptoms.setdefault(ranked.cause_of(finding) if finding.caused_by else None, []).append(finding)

    def beneath(cause: Finding | None) -> Iterator[Finding]:
        for finding in symptoms.pop(cause, []):
            yield finding
            yield from beneath(finding)

    ordered = [*beneath(None)]
    ordered += [finding for group in symptoms.values() for finding in group]
    return Verdict(tuple(ordered), verdict.unknown)

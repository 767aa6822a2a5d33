"""Which of the edits that a previewed release needs can be made before the upgrade."""

from __future__ import annotations

from dataclasses import replace

from ...module_utils._core.errors import Refusal
from ...module_utils._core.findings import Finding
from .._checks.runner import Verdict, run_checks
from .._components.node import Node
from .._components.releases import upgrade_label, upgraded, upgrades
from .._formats.document import MISSING, same
from .plan import Plan, known

# Flags that later releases refuse, and the first release in which each does nothing. Until 1.29 this one keeps the
# sandbox image from garbage collection (kubernetes/kubernetes#118544).
_IDLE_FROM = {"pod-infra-container-image": (1, 29)}


def brought_by_upgrade(node: Node, present: Verdict) -> list[Finding]:
    """What only the previewed releases find in these files. `present` is the verdict of the installed ones."""
    if not upgrades(node):
        return []
    old = {finding.key for finding in present.findings}
    return [labelled(node, each) for each in run_checks(upgraded(node), running=False).findings if each.key not in old]


def labelled(node: Node, finding: Finding) -> Finding:
    return replace(finding, message=f"With {upgrade_label(node)}: {finding.message}")


def require_suits_installed(before: Plan, present: Verdict, after: Plan, finding: Finding) -> None:
    """Raises Refusal unless the edit between the two plans cures `finding`, and is harmless until the upgrade."""
    if harm := _harm(before.after, present, after):
        raise Refusal(
            f"it is a step of the upgrade to {upgrade_label(before.after)}; with what is installed now, {harm}. "
            "Make this change together with the upgrade"
        )
    if finding.key in {each.key for each in run_checks(upgraded(after.after), running=False).findings}:
        raise Refusal("the edit that we would make does not cure it")


def _harm(old: Node, present: Verdict, plan: Plan) -> str | None:
    new = plan.after
    if type(old.known_runtime) is not type(new.known_runtime):
        return f"the kubelet would stop using {old.runtime.name if old.known_runtime else 'its runtime'}"
    found = {(each.id, each.subject) for each in present.findings}
    for each in plan.verdict.findings:
        if each.severity != "info" and (each.id, each.subject) not in found:
            return f"the edit would bring {each.id}"
    if {each.check for each in plan.verdict.unknown} - {each.check for each in present.unknown}:
        return "the effect of the edit cannot be checked"
    for name in sorted(_flags(old) - _flags(new)):
        # Under dockershim the kubelet itself runs the pods' network and sandboxes, by flags that others ignore.
        if old.kubelet.uses_dockershim or old.kubelet.require_version() < _IDLE_FROM.get(name, ()):
            return f"kubelet {old.kubelet.version} still uses --{name}"
    meant = _changed_settings(upgraded(old), upgraded(new))
    return next((f"the edit would also change {name}" for name in sorted(_changed_settings(old, new) - meant)), None)


def _flags(node: Node) -> set[str]:
    return known(lambda: {flag.name for flag in node.kubelet.flags.flags}) or set()


def _changed_settings(old: Node, new: Node) -> set[str]:
    before, after = (
        {name: setting.value for name, setting in (known(lambda node=node: node.runtime.settings) or {}).items()}  # type: ignore[misc]
        for node in (old, new)
    )
    return {name for name in {*before, *after} if not same(before.get(name, MISSING), after.get(name, MISSING))}

"""What is wrong with the settings of the tool that sets the node up. Each provisioner judges its own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Finding, Rule
from .._components.base.steps import Fault
from .._components.node import Node
from .links import Link

RULES = (
    Rule(
        "provisioner.refused_setting",
        "error",
        "The tool that sets the node up or runs its kubelet cannot read one of its own settings, or refuses it.",
        "Correct the setting at the place named, then restart the tool's service.",
        "restart",
        link="kubelet",
    ),
    Rule(
        "provisioner.ignored_setting",
        "warning",
        "The tool that sets the node up skips one of its own settings or files, so it has no effect.",
        "Correct the name or move the setting, as the message says.",
        "restart",
        link="kubelet",
    ),
    Rule(
        "provisioner.missing_prerequisite",
        "error",
        "The tool's settings demand an account or a file that the node lacks, so it exits.",
        "Create what the message names, then restart the tool's service.",
        "restart",
        link="boot",
    ),
    Rule(
        "provisioner.broken_template",
        "error",
        "The template from which the tool writes its runtime's configuration cannot be rendered, or leaves out "
        "what the tool needs.",
        "Delete the template to go back to the built-in one, or correct it as the message says.",
        "restart",
        link="runtime",
    ),
    Rule(
        "provisioner.stale_template",
        "warning",
        "The template for the runtime's configuration was written for another release, or is not the one in use.",
        "Extend the built-in template instead of copying it, as the message says.",
        "restart",
        link="runtime",
    ),
    Rule(
        "provisioner.bad_user_data",
        "error",
        "The user data does not give the image's own tool what it needs, so the node does not join.",
        "Correct the user data as the message says, and replace the node.",
        link="boot",
    ),
    Rule(
        "provisioner.failed",
        "error",
        "The tool that sets the node up recorded that it failed, and the node has not joined.",
        "Read the log that the finding names, correct the cause, and replace the node.",
        link="boot",
    ),
)


def finding_of(fault: Fault) -> Finding:
    rule = next(rule for rule in RULES if rule.id == f"provisioner.{fault.kind}")
    own = {name: value for name in ("remedy", "link", "severity", "fix") if (value := getattr(fault, name))}
    return rule.found(fault.message, fault.origin, subject=fault.subject, **own)


def remedy_on(node: Node, remedy: str) -> str:
    """Remedies are written for kubeadm and a kubelet.service. This gives the one that fits the node."""
    with suppress(NodereadyError):
        tool = node.provisioner
        if node.kubelet.embedded:
            unit = node.kubelet.unit.name
            remedy = re.sub(r"(?<=`)((?:systemctl \w+|journalctl --unit) )kubelet(?=[ `])", rf"\g<1>{unit}", remedy)
        if "`kubeadm " in remedy and not tool.uses_kubeadm:
            remedy += f" kubeadm did not set this node up, so do the same through {tool.title}."
    return remedy


def settings(node: Node) -> Iterator[Finding]:
    return map(finding_of, node.provisioner.faults())


def first_boot(node: Node) -> Iterator[Link]:
    if tool := node.later("runtime"):
        yield Link("runtime", "later", f"The runtime gets its settings from {tool}, at the first boot.")
    if tool := node.later("kubelet"):
        yield Link("kubelet", "later", f"The kubelet gets its settings from {tool}, at the first boot.")


CHECKS = (settings,)
EVIDENCE = (first_boot,)

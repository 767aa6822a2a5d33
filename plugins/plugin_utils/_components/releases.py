"""A node with the releases that are installed, and with those that `versions` previews."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ...module_utils._core.version import parse_version
from .node import Node


def _with(node: Node, versions: Mapping[str, str], overruled: Mapping[str, str]) -> Node:
    return Node(node.files, node.facts, replace(node.options, versions=versions, overruled=overruled), node.view)


def as_installed(node: Node) -> Node:
    """`versions` counts only where the node does not tell. Every edit is made for this node."""
    given = node.options.versions
    overruled = {name: text for name, text in given.items() if node.installed_version(name)}
    return _with(node, {name: text for name, text in given.items() if name not in overruled}, overruled)


def as_assumed(node: Node) -> Node:
    """With all of `versions`, as it was given."""
    overruled = node.options.overruled
    return _with(node, {**node.options.versions, **overruled}, {}) if overruled else node


def upgrades(node: Node) -> dict[str, str]:
    """The entries of `versions` that name another release than the installed one. `1.34` is no other than 1.34.3."""
    found = {}
    for name, text in node.options.overruled.items():
        installed, wanted, numbers = node.installed_version(name), parse_version(text), text.count(".") + 1
        if installed and wanted and installed[:numbers] != wanted[:numbers]:
            found[name] = text
    return found


def upgraded(node: Node) -> Node:
    ahead = upgrades(node)
    return _with(node, {**node.options.versions, **ahead}, {}) if ahead else node


def upgrade_label(node: Node) -> str:
    return " and ".join(f"{name.replace('_', '-')} {text}" for name, text in upgrades(node).items())

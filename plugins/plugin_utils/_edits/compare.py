"""Where a node differs from `nodeready_settings`. An item differs exactly when its edit would change a file.

No message has a declared value in it, since any of them may come from a vault.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...module_utils._core.errors import NodereadyError, Undecidable
from ...module_utils._core.findings import Finding, Unknown
from ...module_utils._core.origin import Origin, Setting
from ...module_utils._fs.files import Files
from ...module_utils._fs.snapshot import Snapshot
from .._checks.runner import Verdict, in_order
from .._checks.settings import CANNOT_APPLY, DIFFERS
from .._components.node import Node
from .._formats.document import MISSING, same
from .._plan.plan import Plan, known
from .declared import Item, changed_by

_MAX_LINES, _MAX_NAMES = 20, 5


@dataclass(frozen=True)
class Comparison:
    item: Item
    findings: tuple[Finding, ...] = ()
    unknown: tuple[Unknown, ...] = ()


def compare(node: Node, items: Sequence[Item]) -> list[Comparison]:
    found, current = [], node
    for item in items:
        try:
            step = item.plan(current)
        except Undecidable as error:
            found.append(Comparison(item, unknown=(Unknown("settings.declared", str(error)),)))
        except NodereadyError as error:
            refused = CANNOT_APPLY.found(f"{_sentence(error)}.", subject=str(item.number))
            found.append(Comparison(item, (refused,)))
        else:
            found.append(Comparison(item, tuple(_differences(node, item, step))))
            current = step.after
    return found


def with_comparisons(verdict: Verdict, compared: Sequence[Comparison]) -> Verdict:
    findings = (*verdict.findings, *(finding for each in compared for finding in each.findings))
    unknown = (*verdict.unknown, *(unknown for each in compared for unknown in each.unknown))
    return in_order(replace(verdict, findings=findings, unknown=unknown)) if compared else verdict


def _sentence(words: object) -> str:
    text = str(words).removesuffix(".")
    return text[0].upper() + text[1:]


def _differences(node: Node, item: Item, step: Plan) -> Iterator[Finding]:
    def fix(files: Snapshot) -> None:
        files.adopt(item.plan(node.on(files)).files)

    if paths := changed_by(step):
        places = list(_by_setting(node, step, paths))
        # A file that is the edit's own, such as a hosts.toml, is no daemon's setting.
        places += _by_file(step, [path for path in paths if not places or path == step.returns.get("path")])
        disruption = step.disruption if node.booted else "none"
        for what, origin in places[:_MAX_LINES]:
            message = f"{what}, so the node differs from {item}."
            yield DIFFERS.found(message, origin, subject=f"{item.number} {what}", fix=fix, disruption=disruption)
    for message, origin in step.overruled:
        remedy = "Remove that line, or give the drop-in a name that sorts after that file's."
        message = f"{_sentence(item)} has no effect there: {message}"
        yield DIFFERS.found(message, origin, subject=f"{item.number} {origin}", remedy=remedy)


def _settings(node: Node) -> dict[tuple[str, str], Setting]:
    daemons = [node.kubelet, *filter(None, [node.known_runtime])]
    return {
        (daemon.name, name): setting
        for daemon in daemons
        for name, setting in (known(partial(getattr, daemon, "settings")) or {}).items()
    }


def _by_setting(node: Node, step: Plan, paths: Sequence[str]) -> Iterator[tuple[str, Origin]]:
    """Lines are those of `node`, since earlier items may have moved them."""
    written, before, after = _settings(node), _settings(step.before), _settings(step.after)
    absent = []
    for key in {**after, **before}:
        old, new = (side[key].value if key in side else MISSING for side in (before, after))
        if same(old, new):
            continue
        if key in written:
            how = "is set" if new is MISSING else "has another value"
            yield f"{key[1]} of {key[0]} {how}", written[key].origin
        elif key in after and not key[1].startswith("--config"):
            absent.append(key)
    if absent:
        names = ", ".join(name for _, name in absent[:_MAX_NAMES]) + (" and more" if absent[_MAX_NAMES:] else "")
        yield f"No file of {absent[0][0]} sets {names}", Origin(after[absent[0]].origin.path or paths[0])


def _by_file(step: Plan, paths: Sequence[str]) -> Iterator[tuple[str, Origin]]:
    for path in paths:
        old, new = _lines(step.before.files, path), _lines(step.files, path)
        if old is None or new is None:
            yield f"{path} {'does not exist' if old is None else 'exists'}", Origin(path)
        else:
            pairs = enumerate(itertools.zip_longest(old, new), 1)
            line = next((number for number, (one, other) in pairs if one != other), 1)
            yield f"{path} has other contents", Origin(path, min(line, len(old)) or None)


def _lines(files: Files, path: str) -> list[bytes] | None:
    if (target := files.readlink(path)) is not None:
        return [target.encode(errors="surrogateescape")]
    data = files.read_bytes(path)
    return None if data is None else data.splitlines()

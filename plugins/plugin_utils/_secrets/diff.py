"""A plan as Ansible shows it with --diff, with secrets hidden in changed and context lines alike."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...module_utils._fs.difference import Difference, State, differences_of
from ...module_utils._fs.files import to_bytes
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._secrets.words import HIDDEN
from .files import shown_file

CONTEXT_LINES = 2
# Above this many differing lines the whole stretch is shown as replaced, since matching is quadratic.
MAX_MATCHED_LINES = 2000
MAX_LINE = 2000
_USUAL_MODE = 0o644


class _Lines(NamedTuple):
    real: list[str]
    shown: list[str]


def _printable(line: str) -> str:
    text = to_bytes(line.rstrip("\r\n")).decode("utf-8", "replace").replace("\ufeff", "<byte order mark>", 1)
    return text if len(text) <= MAX_LINE else text[:MAX_LINE] + "..."


def _lines(path: str, state: State | None) -> _Lines:
    if state is None:
        return _Lines([], [])
    if state["link"] is not None:
        return _Lines([f"link to {state['link']}"], [f"link to {state['link']}"])
    real, shown = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (state["text"], shown_file(path, state["text"])))
    return _Lines(real, [_printable(line) for line in shown])


def _hunks(before: _Lines, after: _Lines) -> Iterator[str]:
    """The real lines are compared, so that a secret that changed shows as a changed line."""
    old, new = before.real, after.real
    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    tail = next((at for at in range(shortest - head) if old[-1 - at] != new[-1 - at]), shortest - head)
    start, cut = max(head - CONTEXT_LINES, 0), max(tail - CONTEXT_LINES, 0)
    old, new = old[start : len(old) - cut], new[start : len(new) - cut]
    if len(old) + len(new) > MAX_MATCHED_LINES:
        groups = [[("replace", 0, len(old), 0, len(new))]]
    else:
        groups = list(difflib.SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(CONTEXT_LINES))
    for group in groups:
        (_, old_from, _, new_from, _), (_, _, old_to, _, new_to) = group[0], group[-1]
        yield f"@@ -{_range(start + old_from, old_to - old_from)} +{_range(start + new_from, new_to - new_from)} @@"
        for action, a, b, c, d in group:
            if action == "equal":
                # An edit can change what a line means. The side that hides something is the safe one.
                pairs = zip(before.shown[start + a : start + b], after.shown[start + c : start + d], strict=True)
                yield from (" " + max(pair, key=lambda line: line.count(HIDDEN)) for pair in pairs)
            else:
                yield from ("-" + line for line in before.shown[start + a : start + b])
                yield from ("+" + line for line in after.shown[start + c : start + d])


def _range(start: int, count: int) -> str:
    return f"{start + 1 if count else start},{count}"


def _permissions(before: State | None, after: State | None) -> Iterator[str]:
    if after is None or after["link"] is not None:
        return
    if before is None or before["link"] is not None:
        yield from [f"+mode {after['mode']:04o}"] if after["mode"] & _USUAL_MODE != _USUAL_MODE else []
    elif (before["mode"], before["uid"]) != (after["mode"], after["uid"]):
        for mark, state in (("-", before), ("+", after)):
            yield f"{mark}mode {state['mode']:04o}, owner {state['uid']}"


def _render(path: str, before: State | None, after: State | None) -> str:
    header = (f"--- {path if before else '/dev/null'}", f"+++ {path if after else '/dev/null'}")
    return "\n".join((*header, *_hunks(_lines(path, before), _lines(path, after)), *_permissions(before, after))) + "\n"


def render_diff(differences: Iterable[Difference]) -> list[dict[str, str]]:
    return [{"prepared": _render(*each)} for each in differences]


def diff_of(files: Snapshot) -> list[dict[str, str]]:
    return render_diff(differences_of(files))

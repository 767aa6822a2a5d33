"""A plan as Ansible shows it with --diff, with secrets hidden in changed and context lines alike."""

from __future__ import annotations

import difflib
from typing import Iterator

from .._secrets.redact import redact_line
from .change import Change, Content
from .masked import is_masked, mask_content
from .snapshot import Snapshot

CONTEXT_LINES = 2
# Above this many differing lines the whole stretch is shown as replaced, since matching is quadratic.
MAX_MATCHED_LINES = 2000


def _lines(content: Content | None) -> list[str]:
    if content is None:
        return []
    if content.link is not None:
        return [f"link to {content.link}"]
    return content.data.decode("utf-8", "replace").splitlines(keepends=True)


def _hunks(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """(mark, line) pairs, with "@" for a hunk's header."""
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
        yield (
            "@",
            f"@@ -{_range(start + old_from, old_to - old_from)} +{_range(start + new_from, new_to - new_from)} @@",
        )
        for action, a, b, c, d in group:
            yield from ((" " if action == "equal" else "-", line) for line in old[a:b])
            yield from (("+", line) for line in new[c:d] if action != "equal")


def _range(start: int, count: int) -> str:
    return f"{start + 1 if count else start},{count}"


def render_diff(path: str, before: Content | None, after: Content | None) -> str:
    is_link = all(content is None or content.link is not None for content in (before, after))
    lines = [f"--- {path if before else '/dev/null'}", f"+++ {path if after else '/dev/null'}"]
    for mark, line in _hunks(_lines(mask_content(path, before)), _lines(mask_content(path, after))):
        text = line.rstrip("\r\n")
        if mark == "@":
            lines.append(text)
        else:
            shown = text if is_link or is_masked(path) else redact_line(text.lstrip("\ufeff"), path)
            lines.append(mark + ("<byte order mark>" if text.startswith("\ufeff") else "") + shown)
    return "\n".join(lines) + "\n"


def _render_permissions(files: Snapshot, change: Change) -> str:
    old, new = files.base.entry(change.path), change.permissions
    return f"-mode {old.mode:04o}, owner {old.uid}\n+mode {new.mode:04o}, owner {new.uid}\n" if old and new else ""


def diff_of(files: Snapshot) -> list[dict[str, str]]:
    return [
        {"prepared": render_diff(c.path, files.original(c.path), c.content) + _render_permissions(files, c)}
        for c in files.changes()
    ]

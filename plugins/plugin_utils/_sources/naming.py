"""From what the user typed in `nodeready_source` to one host name for each source."""

from __future__ import annotations

import glob
import itertools
import os
import re
from collections.abc import Collection, Iterator

from ...module_utils._core.errors import NodereadyError

MAX_SOURCES = 1000


def named_sources(given: object, taken: Collection[str] = ()) -> dict[str, str]:
    """A path that does not exist is kept, so that the report lists it as not audited."""
    items = given if isinstance(given, list) else [given]
    if not items or not all(isinstance(each, str) and each.strip(", ") and "\0" not in each for each in items):
        raise NodereadyError("Name what to audit, as in `-e nodeready_source=node.qcow2`. No name may be empty.")
    paths = list(dict.fromkeys(os.path.abspath(path) for item in items for path in _paths(str(item))))
    if len(paths) > MAX_SOURCES:
        raise NodereadyError(f"nodeready_source names more than the limit of {MAX_SOURCES} sources")
    shared = os.path.commonpath([os.path.dirname(path) for path in paths])
    named: dict[str, str] = {}
    for path in paths:
        # Ansible would read a colon as a port, and brackets as a range.
        plain = re.sub(r"[^\w./+@-]", "_", os.path.relpath(path, shared))
        choices = itertools.chain([plain], (f"{plain}-{number}" for number in itertools.count(2)))
        named[next(name for name in choices if name not in named and name not in taken)] = path
    return named


def _paths(item: str) -> Iterator[str]:
    """A file's own name comes before a comma or a pattern in it."""
    parts = [item] if os.path.lexists(os.path.expanduser(item)) else filter(None, map(str.strip, item.split(",")))
    for path in map(os.path.expanduser, parts):
        yield from [path] if os.path.lexists(path) else sorted(glob.glob(path)) or [path]

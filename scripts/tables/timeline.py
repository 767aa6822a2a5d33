"""From what each release has to what changed in it, which is how a table is stored."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple


class Found(NamedTuple):
    """One part of one release: its flags, its keys or its gates."""

    entries: dict[str, str]
    sources: list[str]
    # False when the release may have names that are not among the entries.
    exact: bool = True


def from_note(before: Found, note: Mapping[str, Any]) -> Found:
    """The release before, with the changes of a note. A note lists names under their new value, or `removed`."""
    changes = {name: value for value, names in note.items() if value != "source" for name in names.split()}
    entries = {name: value for name, value in (before.entries | changes).items() if value != "removed"}
    return Found(entries, [f"the release before, and releases.yml: {' '.join(note['source'].split())}"], exact=False)


def render(releases: Mapping[str, Mapping[str, Found]]) -> str:
    """One line for each name, so that a new release is a small diff."""
    parts: dict[str, dict[str, dict[str, str | None]]] = {}
    previous: dict[str, dict[str, str]] = {}
    for release, found in releases.items():
        for part, (entries, _, _) in found.items():
            old = previous.get(part, {})
            for name in (name for name in old | entries if old.get(name) != entries.get(name)):
                parts.setdefault(part, {}).setdefault(name, {})[release] = entries.get(name)
            previous[part] = entries
    sections: dict[str, Mapping[str, Any]] = {
        "releases": {
            release: {"inexact": [part for part, each in found.items() if not each.exact]}
            for release, found in releases.items()
        },
        **{part: dict(sorted(names.items())) for part, names in parts.items()},
    }
    lines = {
        name: ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in s.items()) for name, s in sections.items()
    }
    return "{\n" + ",\n".join(f'"{name}": {{\n{text}\n}}' for name, text in lines.items()) + "\n}\n"


def render_sources(releases: Mapping[str, Mapping[str, Found]]) -> str:
    sources = {release: {part: each.sources for part, each in found.items()} for release, found in releases.items()}
    return json.dumps(sources, indent=1) + "\n"

"""Matching a file's keys to containerd's, as each release's TOML library does."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..base.leaves import Leaf, Leaves, Name
from .releases import Release
from .schema import Schema, has_key

KIND_NAMES = {bool: "true or false", int: "a whole number", str: "a string", list: "a list of strings", dict: "a table"}


@dataclass
class Decoded:
    # Under containerd's own spelling. Unknown keys are kept, and values of the wrong type are not.
    leaves: Leaves = field(default_factory=dict)
    unknown: list[Name] = field(default_factory=list)
    # Each with what it should be.
    mistyped: list[tuple[Leaf, str]] = field(default_factory=list)


def strength(release: Release, written: str, key: str) -> tuple[int, str] | None:
    """None when `written` does not name `key`. Of two spellings, the greater result wins."""
    if not release.has_go_toml_1:
        return (0, written) if written.lower() == key.lower() else None
    spellings = [key, key.lower(), key.upper(), key[0].lower() + key[1:]]
    return (-spellings.index(written), "") if written in spellings else None


def decode(release: Release, leaves: Leaves, schema: Schema) -> Decoded:
    result = Decoded()
    matched = [(_match(release, keys, schema), leaf) for keys, leaf in leaves.items()]
    for (name, _, expected), leaf in sorted(matched, key=lambda pair: pair[0][1]):
        if expected is None:
            result.unknown.append(name)
        elif wanted := _shortfall(leaf.value, expected):
            result.mistyped.append((leaf, wanted))
            continue
        result.leaves[name] = leaf.over(result.leaves.get(name))
    return result


def _match(release: Release, keys: Name, schema: Schema) -> tuple[Name, list[tuple[int, str]], Any]:
    """The name in containerd's spelling, the strength of this spelling, and the schema there (None if unknown)."""
    name: list[str] = []
    strengths: list[tuple[int, str]] = []
    expected: Any = schema
    for depth, written in enumerate(keys):
        if expected is object:
            return (*name, *keys[depth:]), strengths, object
        if not isinstance(expected, dict):
            return (*name, *keys[depth:]), strengths, (expected,)
        if "*" in expected:
            name, expected = [*name, written], expected["*"]
            continue
        key = written.lower()
        rank = strength(release, written, key) if key in expected and has_key(release, key) else None
        if rank is None:
            return (*name, *keys[depth:]), strengths, None
        name, strengths, expected = [*name, key], [*strengths, rank], expected[key]
    return tuple(name), strengths, expected


def _shortfall(value: Any, expected: Any) -> str | None:
    if expected is object:
        return None
    if isinstance(expected, tuple):  # The file has a table where a plain value belongs.
        return KIND_NAMES[expected[0]]
    kind = dict if isinstance(expected, dict) else expected
    fits = isinstance(value, kind) and isinstance(value, bool) == (kind is bool)
    return None if fits and (kind is not list or all(isinstance(item, str) for item in value)) else KIND_NAMES[kind]

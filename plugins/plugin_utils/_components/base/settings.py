"""Nested configuration as flat, dotted settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ....module_utils._core.origin import Origin, Setting
from ..._formats.document import Document


def leaves(data: Mapping[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that is not a mapping with something in it, by its keys."""
    for key, value in data.items():
        if isinstance(value, Mapping) and value:
            yield from leaves(value, (*above, key))
        else:
            yield (*above, key), value


def flatten(document: Document, path: str) -> Iterator[tuple[str, Setting]]:
    for keys, value in leaves(document.data):
        yield ".".join(map(str, keys)), Setting(value, Origin(path, document.line(keys)))

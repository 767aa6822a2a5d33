"""Configs as a diff may show them. A string shows only where it is known to be harmless."""

from __future__ import annotations

import json
from typing import Any

from .._core.errors import NodereadyError
from .document import Document, shown_key
from .limits import MAX_BYTES
from .urls import shown_url

_NAMES = (
    "version name path target filesystem device devices format label level uuid guid typeGuid"
    " groups primaryGroup homeDir shell compression"
)
_SHOWN = frozenset(_NAMES.split())
_URLS = ("source", "url", "httpProxy", "httpsProxy")
_ABSENT = object()


def redacted_diff(before: bytes | None, after: bytes) -> dict[str, str]:
    """A hidden value that differs is marked, so that no change is invisible."""
    old, new = _config(before), _config(after)
    if old is None:
        return {"before": "" if before is None else "<hidden: not an Ignition config>\n", "after": _text(new, new)}
    return {"before": _text(old, old), "after": _text(new, old)}


def _config(data: bytes | None) -> dict[str, Any] | None:
    try:
        value = Document("", data).parse() if data and len(data) <= MAX_BYTES else None
    except NodereadyError:
        return None
    return value if isinstance(value, dict) and "ignition" in value else None


def _text(value: Any, earlier: Any) -> str:
    return json.dumps(_redact("", value, earlier), indent=2, sort_keys=True) + "\n"


def _redact(key: str, value: Any, earlier: Any) -> Any:
    if isinstance(value, dict):
        others = earlier if isinstance(earlier, dict) else {}
        return {shown_key(name): _redact(name, inner, others.get(name, _ABSENT)) for name, inner in value.items()}
    if isinstance(value, list):
        items = earlier if isinstance(earlier, list) else []
        return [_redact(key, item, items[n] if n < len(items) else _ABSENT) for n, item in enumerate(value)]
    if not isinstance(value, str) or key in _SHOWN:
        return value
    text = shown_url(value) if key in _URLS else "<hidden>"
    return text + " (changed)" if text != value and earlier not in (value, _ABSENT) else text

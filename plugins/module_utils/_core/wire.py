"""Requests and replies between an action plugin and its module, as one opaque string.

Ansible garbles a result that shares any value with a structured no_log argument; one opaque string is safe.
"""

from __future__ import annotations

import base64
import json
import zlib
from typing import Any, Callable

from .errors import NodereadyError


def pack(message: dict[str, Any]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(message, separators=(",", ":")).encode(), 3)).decode()


def unpack(text: str) -> dict[str, Any]:
    message: dict[str, Any] = json.loads(zlib.decompress(base64.b64decode(text)))
    return message


def answer(handler: Callable[[dict[str, Any]], dict[str, Any]], request: str) -> str:
    try:
        return pack(handler(unpack(request)))
    except NodereadyError as error:
        return pack({"error": str(error), "error_type": type(error).__name__})

"""One HTTP request over a unix socket, for Docker's API and CRI-O's /info."""

from __future__ import annotations

import json
import re
from typing import Any

from .transport import Connection, Deadline, NoAnswer


def get(path: str, target: str, deadline: Deadline) -> bytes:
    return _request(path, f"GET {target}", deadline, (b"200",))


def order(path: str, method: str, target: str, deadline: Deadline) -> None:
    """A request without a body. "Already so" and "already gone" count as done."""
    _request(path, f"{method} {target}", deadline, (b"204", b"304", b"404"))


def _request(path: str, line: str, deadline: Deadline, accepted: tuple[bytes, ...]) -> bytes:
    with Connection(path, deadline) as connection:
        # HTTP/1.0 rules out chunks and keep-alive: the body is whatever arrives before the close.
        connection.send(f"{line} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
        status = re.fullmatch(rb"HTTP/1\.\d (\d{3})", connection.read(12))
        if status is None:
            raise NoAnswer("it does not speak HTTP/1, so this is not Docker's socket")
        if status[1] not in accepted:
            raise NoAnswer(f"it answered HTTP status {status[1].decode()}")
        return connection.read_to_end().partition(b"\r\n\r\n")[2]


def get_json(path: str, target: str, deadline: Deadline) -> Any:
    return as_json(get(path, target, deadline))


def as_json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise NoAnswer("its answer is not JSON") from None


def dig(document: Any, *keys: Any) -> Any:
    """None as soon as the document has another shape than expected."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) and isinstance(key, str) else None
    return document

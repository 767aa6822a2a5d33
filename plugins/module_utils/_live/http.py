"""One HTTP request on a connection that is open already."""

from __future__ import annotations

import re
import socket

from .._core.errors import Undecidable

_MAX_ANSWER_BYTES = 4 * 1024 * 1024


def get(connection: socket.socket, target: str, headers: str = "") -> tuple[int, bytes]:
    """HTTP/1.0 rules out chunks and keep-alive: the body is whatever arrives before the close."""
    connection.sendall(f"GET {target} HTTP/1.0\r\nUser-Agent: nodeready\r\n{headers}\r\n".encode())
    with connection.makefile("rb") as stream:
        head, _, body = stream.read(_MAX_ANSWER_BYTES).partition(b"\r\n\r\n")
    if not re.match(rb"HTTP/1\.\d \d{3}", head):
        raise Undecidable("it does not answer in HTTP")
    return int(head[9:12]), body

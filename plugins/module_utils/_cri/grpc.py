"""One unary call to the CRI runtime service: gRPC over HTTP/2 (RFC 9113) over a unix socket."""

from __future__ import annotations

import struct
from contextlib import suppress
from typing import Callable, Dict, Tuple
from urllib.parse import unquote

from . import hpack
from .protobuf import Message
from .transport import MAX_ANSWER_BYTES, Connection, Deadline, NoAnswer

# containerd before 1.6, CRI-O before 1.20 and dockershim have only the second.
API_VERSIONS = ("v1", "v1alpha2")

_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_DATA, _HEADERS, _RST_STREAM, _SETTINGS, _PING, _GOAWAY, _WINDOW_UPDATE, _CONTINUATION = 0, 1, 3, 4, 6, 7, 8, 9
_END_STREAM, _ACK, _END_HEADERS, _PADDED, _PRIORITY = 0x1, 0x1, 0x4, 0x8, 0x20
_INITIAL_WINDOW_SIZE = 4
_MAX_FRAME_BYTES = 16384
_MAX_HEADER_BYTES = 65536
_STREAM = 1
_OK, _UNIMPLEMENTED = "0", "12"

Exchange = Callable[[str, str, bytes, Deadline], Tuple[Dict[str, str], bytes]]


class Unimplemented(NoAnswer):
    """A gRPC server answered, and has no such service or method."""


def call(
    path: str,
    method: str,
    deadline: Deadline,
    request: bytes = b"",
    service: str = "RuntimeService",
    via: Exchange | None = None,
) -> Message:
    """Calls the newest version of the CRI service that has this method."""
    for api in API_VERSIONS:
        with suppress(Unimplemented):
            return call_service(path, f"runtime.{api}.{service}", method, deadline, request, via)
    raise Unimplemented(f"it has no CRI method {method}")


def call_service(
    path: str, service: str, method: str, deadline: Deadline, request: bytes = b"", via: Exchange | None = None
) -> Message:
    headers, body = (via or exchange)(path, f"/{service}/{method}", request, deadline)
    status = headers.get("grpc-status")
    if status == _OK:
        return _unframe(body)
    if status is None:
        raise NoAnswer(f"it answered HTTP status {headers.get(':status', 'unknown')}, not gRPC")
    if status == _UNIMPLEMENTED:
        raise Unimplemented(f"it has no method {method}")
    raise NoAnswer(f"it answered gRPC status {status[:8]}: {unquote(headers.get('grpc-message', ''))[:800]}")


def _frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def _opening(target: str, request: bytes) -> bytes:
    headers = {
        ":method": "POST",
        ":scheme": "http",
        ":path": target,
        ":authority": "localhost",
        "content-type": "application/grpc",
        "te": "trailers",
    }
    # Both windows open as far as we would read, so flow control needs no further attention.
    return (
        _PREFACE
        + _frame(_SETTINGS, 0, 0, struct.pack(">HI", _INITIAL_WINDOW_SIZE, MAX_ANSWER_BYTES))
        + _frame(_WINDOW_UPDATE, 0, 0, struct.pack(">I", MAX_ANSWER_BYTES))
        + _frame(_HEADERS, _END_HEADERS, _STREAM, hpack.encode(headers))
        + _frame(_DATA, _END_STREAM, _STREAM, framed(request))
    )


def framed(message: bytes) -> bytes:
    return struct.pack(">BI", 0, len(message)) + message


def exchange(path: str, target: str, request: bytes, deadline: Deadline) -> tuple[dict[str, str], bytes]:
    block, body, ended = bytearray(), bytearray(), False
    with Connection(path, deadline) as connection:
        connection.send(_opening(target, request))
        while True:
            kind, flags, payload = _read_frame(connection)
            if kind in (_SETTINGS, _PING) and not flags & _ACK:
                with suppress(NoAnswer):  # It may have answered and closed already.
                    connection.send(_frame(kind, _ACK, 0, payload if kind == _PING else b""))
            elif kind == _RST_STREAM or (kind == _GOAWAY and any(payload[4:8])):
                raise NoAnswer("it reset the call")
            elif kind in (_DATA, _HEADERS, _CONTINUATION):
                (body if kind == _DATA else block).extend(payload)
                if len(block) > _MAX_HEADER_BYTES:
                    raise NoAnswer(f"its headers are larger than the limit of {_MAX_HEADER_BYTES} bytes")
                ended = ended or bool(flags & _END_STREAM)
                if ended and (kind == _DATA or flags & _END_HEADERS):
                    return hpack.decode(bytes(block)), bytes(body)


def _read_frame(connection: Connection) -> tuple[int, int, bytes]:
    head = connection.read(9)
    size, kind, flags = int.from_bytes(head[:3], "big"), head[3], head[4]
    if size > _MAX_FRAME_BYTES:
        raise NoAnswer("it does not speak HTTP/2, so this is not a CRI socket")
    payload = connection.read(size)
    if kind in (_DATA, _HEADERS) and flags & _PADDED and payload:
        payload = payload[1 : size - payload[0]]
    return kind, flags, payload[5:] if kind == _HEADERS and flags & _PRIORITY else payload


def _unframe(body: bytes) -> Message:
    if body[:5] != struct.pack(">BI", 0, max(0, len(body) - 5)):
        raise NoAnswer("its answer is not one uncompressed gRPC message")
    return Message(body[5:])

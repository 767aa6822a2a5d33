"""Reading and writing protocol buffers by field number."""

from __future__ import annotations

from typing import Any, Mapping

from .transport import NoAnswer

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Message:
    def __init__(self, data: bytes) -> None:
        self._numbers: dict[int, int] = {}
        self._blobs: dict[int, list[bytes]] = {}
        at = 0
        while at < len(data):
            tag, at = _varint(data, at)
            field, kind = tag >> 3, tag & 7
            if kind == _VARINT:
                self._numbers[field], at = _varint(data, at)
                continue
            size, at = _varint(data, at) if kind == _DELIMITED else (_FIXED_SIZES.get(kind, len(data)), at)
            if at + size > len(data):
                raise _malformed()
            if kind == _DELIMITED:
                self._blobs.setdefault(field, []).append(data[at : at + size])
            at += size

    def number(self, field: int) -> int:
        return self._numbers.get(field, 0)

    def text(self, field: int) -> str:
        return self._blobs.get(field, [b""])[-1].decode("utf-8", "replace")

    def texts(self, field: int) -> list[str]:
        return [blob.decode("utf-8", "replace") for blob in self._blobs.get(field, [])]

    def message(self, field: int) -> Message:
        return Message(self._blobs.get(field, [b""])[-1])

    def messages(self, field: int) -> list[Message]:
        return [Message(blob) for blob in self._blobs.get(field, [])]

    def mapping(self, field: int) -> dict[str, str]:
        return {entry.text(1): entry.text(2) for entry in self.messages(field)}


def encode(fields: Mapping[int, Any]) -> bytes:
    """Each value is a number, a text, or a mapping for a message."""
    data = b""
    for field, value in fields.items():
        if isinstance(value, int):
            data += _as_varint(field << 3 | _VARINT) + _as_varint(value)
        else:
            blob = value.encode() if isinstance(value, str) else encode(value)
            data += _as_varint(field << 3 | _DELIMITED) + _as_varint(len(blob)) + blob
    return data


def _as_varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _as_varint(value >> 7)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, at + count + 1
    raise _malformed()


def _malformed() -> NoAnswer:
    return NoAnswer("its answer is not a protocol buffer")

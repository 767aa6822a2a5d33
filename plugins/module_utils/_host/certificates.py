"""PEM certificates: just enough DER to tell whose they are and when they are valid."""

from __future__ import annotations

import base64
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from itertools import islice
from typing import Iterator

from .._core.errors import Invalid

_BLOCK = re.compile(rb"-----BEGIN ([A-Z0-9 ]{1,40})-----([A-Za-z0-9+/=\s]*)-----END \1-----[ \t]*(?:\r?\n|\Z)")
_IN_KUBECONFIG = re.compile(rb"(?:client-certificate|certificate-authority)-data\"?: *\"?([A-Za-z0-9+/=]+)")
_SEQUENCE, _VERSION, _UTC_TIME = 0x30, 0xA0, 0x17
_COMMON_NAME = b"\x55\x04\x03"


@dataclass(frozen=True)
class Certificate:
    der: bytes
    not_before: datetime
    not_after: datetime
    common_name: str
    public_key: bytes

    def problem(self, now: datetime) -> str | None:
        if now > self.not_after:
            return f"expired on {self.not_after:%Y-%m-%d %H:%M} UTC"
        if now < self.not_before:
            return f"is not valid until {self.not_before:%Y-%m-%d %H:%M} UTC"
        return None


def read_authorities(pem: bytes, whole_bundle: bool) -> list[Certificate]:
    """As Ignition's parseCABundle, for which even a blank line after the last certificate is a broken block."""
    blocks = list(_BLOCK.finditer(pem))
    if pem and not blocks:
        raise Invalid("it holds no PEM certificate")
    if whole_bundle and blocks and blocks[-1].end() < len(pem):
        raise Invalid("text or a blank line follows the last certificate")
    return [_parse(block.group(2)) for block in (blocks if whole_bundle else blocks[:1])]


def find_certificates(data: bytes) -> list[Certificate]:
    """Those in any file, a kubeconfig included. What does not parse is not ours to judge."""
    found = [block.group(2) for block in _BLOCK.finditer(data) if block.group(1) == b"CERTIFICATE"]
    for encoded in _IN_KUBECONFIG.findall(data) if b"-data" in data else ():
        with suppress(ValueError):
            found += [block.group(2) for block in _BLOCK.finditer(base64.b64decode(encoded))]
    certificates = []
    for body in found:
        with suppress(Invalid):
            certificates.append(_parse(body))
    return certificates


def _parse(body: bytes) -> Certificate:
    try:
        der = base64.b64decode(body)
        signed = _first_sequence(_first_sequence(der))
        fields = (content for tag, content in _elements(signed) if tag != _VERSION)
        _serial, _algorithm, _issuer, validity, subject, public_key = islice(fields, 6)
        attributes = [list(_elements(pair)) for _, part in _elements(subject) for _, pair in _elements(part)]
        names = [value for (_, kind), (_, value) in attributes if kind == _COMMON_NAME]
        not_before, not_after = (_time(tag, content) for tag, content in _elements(validity))
    except (ValueError, IndexError, StopIteration):
        raise Invalid("a PEM block is not an X.509 certificate") from None
    return Certificate(der, not_before, not_after, b"".join(names[-1:]).decode(errors="replace"), public_key)


def _first_sequence(der: bytes) -> bytes:
    tag, content = next(_elements(der))
    if tag != _SEQUENCE:
        raise ValueError
    return content


def _elements(der: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position < len(der):
        tag, length = der[position], der[position + 1]
        position += 2
        if length & 0x80:
            digits = length & 0x7F
            length = int.from_bytes(der[position : position + digits], "big")
            position += digits
        if position + length > len(der):
            raise ValueError
        yield tag, der[position : position + length]
        position += length


def _time(tag: int, content: bytes) -> datetime:
    text = content.decode()
    if tag == _UTC_TIME:
        text = ("19" if text >= "50" else "20") + text
    return datetime.strptime(text, "%Y%m%d%H%M%SZ").replace(tzinfo=timezone.utc)

"""User data without its private keys and password hashes, which stay on the node. Every line keeps its number."""

from __future__ import annotations

import base64
import re
import zlib

from .._core.errors import Unreadable
from .._fs.files import MAX_FILE_BYTES

MAX_WRAPPINGS = 4
MAX_UNPACKED_BYTES = 4 * MAX_FILE_BYTES
_HIDDEN = b"hidden"
_KEY = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]{0,50}-----|\Z)", re.DOTALL
)
_KEY_TEXT = re.compile(rb"(?<!\\)[A-Za-z0-9+/=-]{4,}")
_HASH = re.compile(rb"\\?\$(?:[1567y]|2[abxy]?|gy|sha1|md5|argon2i?d?)\\?\$(?:[\w./=,+-]{1,64}\\?\$){1,4}[\w./+-]{6,}")
_UNDER_ITS_NAME = re.compile(rb"""((?:hashed_passwd|\bpasswd|client-key-data)["']?:[ \t]+["']?)[\w./+=$-]+""")
# A word, or a block of lines that are each one word.
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{24,}(?:\r?\n[ \t]*[A-Za-z0-9+/]+(?==*(?:[\"'\r\n]|\Z)))*={0,2}")


class Scrubber:
    def __init__(self, path: str) -> None:
        self.path, self.room = path, MAX_UNPACKED_BYTES
        # Whatever was found inside the wrappings, scrubbed.
        self.texts: list[bytes] = []

    def scrub(self, data: bytes, depth: int = 0) -> bytes:
        """Looks inside gzip, MIME and base64, and wraps the result as it was."""
        if depth > MAX_WRAPPINGS:
            return _HIDDEN
        if data.startswith(b"\x1f\x8b"):
            return self._gzip(data, depth)
        if b"mime-version:" in data[:4096].lower():
            return self._message(data, depth)
        return self._text(data, depth)

    def _text(self, data: bytes, depth: int) -> bytes:
        data = _KEY.sub(lambda key: _KEY_TEXT.sub(_HIDDEN, key.group()), data)
        data = _UNDER_ITS_NAME.sub(rb"\1" + _HIDDEN, _HASH.sub(_HIDDEN, data))
        self.texts.append(data)
        return _BASE64.sub(lambda found: self._base64(found.group(), depth), data)

    def _gzip(self, data: bytes, depth: int) -> bytes:
        unpacker = zlib.decompressobj(wbits=31)
        try:
            plain = unpacker.decompress(data, self.room + 1)
        except zlib.error:
            plain = b""
        self.room -= len(plain)
        if self.room < 0:
            raise Unreadable(self.path, f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES} bytes")
        if not unpacker.eof:
            return data[:2]  # It is still damaged, and holds nothing.
        scrubbed = self.scrub(plain, depth + 1)
        if scrubbed == plain and not unpacker.unused_data:
            return data
        packer = zlib.compressobj(wbits=31)
        return packer.compress(scrubbed) + packer.flush()

    def _base64(self, text: bytes, depth: int) -> bytes:
        letters = b"".join(text.split()).rstrip(b"=")
        plain = base64.b64decode(letters[: len(letters) - (len(letters) % 4 == 1)] + b"==")
        scrubbed = self.scrub(plain, depth + 1)
        return text if scrubbed == plain else base64.b64encode(scrubbed) + b"\n" * text.count(b"\n")

    def _message(self, data: bytes, depth: int) -> bytes:
        import email.errors  # Few nodes need it, and it is slow to load.

        try:
            message = email.message_from_bytes(data)
            for part in message.walk():
                part.preamble = part.epilogue = None
                if not part.is_multipart():
                    payload = part.get_payload(decode=True)
                    scrubbed = self.scrub(payload if isinstance(payload, bytes) else b"", depth + 1)
                    del part["Content-Transfer-Encoding"]
                    part["Content-Transfer-Encoding"] = "base64"
                    part.set_payload(base64.encodebytes(scrubbed).decode())
            return message.as_bytes()
        except (RecursionError, ValueError, email.errors.MessageError):
            raise Unreadable(self.path, "it is a MIME message that we cannot take apart") from None

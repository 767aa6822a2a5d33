"""Ignition's own reading of a unit. It uses go-systemd, which refuses some files that systemd only warns about."""

from __future__ import annotations

import re

from .._core.errors import Invalid

# Source: coreos/go-systemd unit/deserialize.go. It notices a long line only when that much is left in its buffer.
_LINE_MAX = 2048
_BUFFER = 4096
_NAME_END = re.compile(rb"[=\r\n]")
_SPACE = re.compile(  # Go's unicode.IsSpace, in UTF-8
    rb"\s|\xc2[\x85\xa0]|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80"
)
_LINE_END = re.compile(rb"[\r\n]")


class _Reader:
    def __init__(self, text: str) -> None:
        self.data = text.encode()
        self.position = 0
        self.buffered_to = 0

    def fail(self, cause: str, position: int) -> Invalid:
        line = self.data.count(b"\n", 0, position) + 1
        return Invalid(f"line {line} {cause}")

    def check_length(self) -> None:
        start = self.position
        if self.buffered_to - start >= _LINE_MAX and not _LINE_END.search(self.data, start, start + _LINE_MAX):
            raise self.fail(f"is longer than {_LINE_MAX} bytes", start)

    def advance(self, position: int) -> None:
        self.position = position
        while self.buffered_to < position:
            self.buffered_to = min(len(self.data), self.buffered_to + _BUFFER)

    def read_through(self, delimiter: bytes) -> bytes:
        self.check_length()
        start = chunk = self.position
        self.position = self.data.find(delimiter, start) + 1 or len(self.data)
        while self.buffered_to < self.position:
            if self.buffered_to - chunk >= _BUFFER:
                chunk = self.buffered_to
            self.buffered_to = min(len(self.data), chunk + _BUFFER)
        return self.data[start : self.position]

    def skip_continued_lines(self, is_comment: bool) -> None:
        endings = (b"\\\n", b"\\ \n") if is_comment else (b"\\\n",)
        while self.read_through(b"\n").endswith(endings):
            pass


def sections_with_settings(text: str) -> set[bytes]:
    """Raises Invalid for a unit that Ignition rejects."""
    reader = _Reader(text)
    section = None
    found = set()
    while reader.position < len(reader.data):
        reader.check_length()
        start = reader.position
        mark = reader.data[start : start + 1]
        reader.advance(start + 1)
        if mark == b"[":
            section = reader.read_through(b"]")
            if not section.endswith(b"]"):
                raise reader.fail("opens a section name and never closes it", start)
            if _SPACE.sub(b"", reader.read_through(b"\n")):
                raise reader.fail("has text after the section name", start)
        elif mark in b"#;":
            reader.skip_continued_lines(is_comment=True)
        elif space := _SPACE.match(reader.data, start):
            reader.advance(space.end())
        elif section is not None:
            reader.position = start
            reader.check_length()
            end = _NAME_END.search(reader.data, start)
            if end is None or end.group() != b"=":
                raise reader.fail("is not a section, a comment or Key=value", start)
            reader.advance(end.end())
            reader.skip_continued_lines(is_comment=False)
            found.add(section[:-1])
    return found

"""Streams to read and seek in. None has a name, since a library that sees one opens other files beside it."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import tempfile
from abc import abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import Any, BinaryIO, cast

from .libraries import ZSTD, library
from .limits import MAX_MEMORY, MIB, Budget, truncated

_DECOMPRESSORS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    b"BZh": bz2.open,
    b"\x28\xb5\x2f\xfd": lambda stream: library(ZSTD).open(stream),
}
_BLOCK, _CACHED_BLOCKS = 64 * 1024, 512


def read_at(stream: BinaryIO, offset: int, size: int) -> bytes:
    stream.seek(offset)
    return stream.read(size)


def size_of(stream: BinaryIO) -> int:
    stream.seek(0, os.SEEK_END)
    return stream.tell()


class _Stream(io.RawIOBase):
    _position = 0

    @abstractmethod
    def _size(self) -> int: ...

    @abstractmethod
    def _read_at(self, offset: int, size: int) -> bytes: ...

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        start = self._size() if whence == os.SEEK_END else self._position if whence == os.SEEK_CUR else 0
        self._position = max(0, start + offset)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        data = self._read_at(self._position, self._size() - self._position if size is None or size < 0 else size)
        self._position += len(data)
        return data


class _Window(_Stream):
    def __init__(self, stream: BinaryIO, start: int, size: int) -> None:
        self._stream, self._start, self._length = stream, start, size

    def _size(self) -> int:
        return self._length

    def _read_at(self, offset: int, size: int) -> bytes:
        size = min(size, self._length - offset)
        return read_at(self._stream, self._start + offset, size) if size > 0 else b""


def window(stream: BinaryIO, start: int = 0, size: int | None = None) -> BinaryIO:
    """A part of `stream`, with a position of its own. Closing it leaves `stream` open."""
    return cast("BinaryIO", _Window(stream, start, size_of(stream) - start if size is None else size))


class _Cached(_Window):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream, 0, size_of(stream))
        self._block = lru_cache(_CACHED_BLOCKS)(lambda number: _Window._read_at(self, number * _BLOCK, _BLOCK))

    def _read_at(self, offset: int, size: int) -> bytes:
        first, skipped = divmod(offset, _BLOCK)
        last = (min(offset + size, self._length) - 1) // _BLOCK
        return b"".join(map(self._block, range(first, last + 1)))[skipped : skipped + size]


def cached(stream: BinaryIO) -> BinaryIO:
    """For a compressed disk, in which each small read would unpack a whole cluster again."""
    return cast("BinaryIO", _Cached(stream))


class _Unpacked(_Stream):
    """Unpacks into a sparse temporary file, only as far as it is read. So a member that is too large costs nothing."""

    def __init__(self, packed: BinaryIO, budget: Budget) -> None:
        self._packed, self._budget = packed, budget
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._unpacked = self._paid = 0
        self._ended = False

    def _pay(self, end: int) -> None:
        self._budget.spend(max(0, end - self._paid))
        self._paid = max(end, self._paid)

    def _unpack_more(self) -> None:
        try:
            data = self._packed.read(MIB)
        except EOFError:
            raise truncated("its compressed data ends too early") from None
        self._pay(self._unpacked + len(data))
        if data != bytes(len(data)):
            self._spool.seek(self._unpacked)
            self._spool.write(data)
        self._unpacked += len(data)
        self._ended = not data

    def _size(self) -> int:
        while not self._ended:
            self._unpack_more()
        return self._unpacked

    def _read_at(self, offset: int, size: int) -> bytes:
        if size > MAX_MEMORY:
            raise MemoryError
        self._pay(offset + size)
        while not self._ended and self._unpacked < offset + size:
            self._unpack_more()
        size = max(0, min(size, self._unpacked - offset))
        return read_at(self._spool, offset, size).ljust(size, b"\0")


def unpacked(stream: BinaryIO, budget: Budget) -> BinaryIO:
    """What gzip, xz, bzip2 or zstd packed, or else `stream` itself."""
    head = read_at(stream, 0, 6)
    for magic, decompressor in _DECOMPRESSORS.items():
        if head.startswith(magic):
            return cast("BinaryIO", _Unpacked(decompressor(window(stream)), budget))
    return stream

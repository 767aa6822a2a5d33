"""A place that holds a node's files. The collector reads any subclass: give `entry`, `names` and `stream`."""

from __future__ import annotations

import shutil
import tempfile
from abc import abstractmethod
from contextlib import contextmanager
from typing import BinaryIO, Iterator

from .._core.errors import Unreadable
from .files import MAX_FILE_BYTES, Files
from .summary import summarise


class Source(Files):
    @property
    def is_live(self) -> bool:
        """Whether this is the system that we run on, so that its programs may be run."""
        return False

    @abstractmethod
    def stream(self, real: str) -> BinaryIO:
        """A regular file, to read and seek in. May raise OSError."""

    def label(self, real: str) -> str | None:
        """The SELinux context."""
        return None

    def open(self, path: str) -> BinaryIO:
        """A regular file of any size, such as a log or a package database."""
        real = self.resolve(path)
        if not self.is_file(real):
            raise Unreadable(path, "it is not a regular file")
        with reading(path):
            return self.stream(real)

    def content(self, real: str) -> bytes:
        with self.open(real) as stream, reading(real):
            data = stream.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(real, f"it is larger than the limit of {MAX_FILE_BYTES} bytes")
        return data

    def summarised(self, kind: str, real: str) -> str:
        entry = self.entry(real)
        with self.open(real) as stream, reading(real):
            return summarise(kind, stream, entry.size if entry else 0)

    @contextmanager
    def local_name(self, path: str) -> Iterator[str]:
        """The name of this file, or of a copy, for mmap and sqlite, which take no stream."""
        with self.open(path) as stream, tempfile.NamedTemporaryFile() as copy:
            with reading(path):
                shutil.copyfileobj(stream, copy)
                copy.flush()
            yield copy.name


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise Unreadable(path, "permission denied; run with become") from None
    except OSError as error:
        raise Unreadable(path, (error.strerror or str(error)).lower()) from None

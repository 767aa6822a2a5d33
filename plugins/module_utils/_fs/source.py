"""A place that holds a node's files. The collector reads any subclass: give `entry`, `names` and `stream`."""

from __future__ import annotations

import os
import shutil
import tempfile
from abc import abstractmethod
from contextlib import contextmanager, suppress
from typing import BinaryIO, Iterator

from .._core.errors import Unreadable
from .._core.process import Output, run
from .files import MAX_FILE_BYTES, Files
from .summary import summarise


class Source(Files):
    # False for a node that this process does not run on, and so must not wait for or send packets in the name of.
    is_here = True

    @property
    def is_live(self) -> bool:
        """Whether this is the root of a system that is running, so that its programs may be run."""
        return False

    @property
    def in_chroot(self) -> bool:
        """Only for a live one."""
        with suppress(OSError):
            return not os.path.samefile("/", "/proc/1/root")
        return False

    def run(self, *argv: str, timeout: float = 10) -> Output:
        """Only for a live one. Raises Undecidable when the program is missing or does not end in time."""
        return run(*argv, timeout=timeout)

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

"""What shell/main.sh has told so far, and what is still to be asked."""

from __future__ import annotations

import base64
import gzip
import io
import posixpath
import tarfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils._core.errors import NodereadyError
from ...module_utils._fs.files import Entry, to_text

# A function of the script, and its arguments.
Call = tuple[str, ...]

MAX_BYTES = 128 * 1024 * 1024
_KINDS = {"f": "file", "d": "dir", "l": "link"}


class Answer(NamedTuple):
    body: bytes
    status: int
    error: str


class Answers:
    """The first answer to a question stands, so that an audit has one view of the node."""

    def __init__(self) -> None:
        self.folders: dict[str, dict[str, Entry]] = {}
        self.root: Entry | None = None
        self.contents: dict[str, bytes] = {}
        self.told: dict[tuple[str, ...], Answer] = {}
        self.made: set[Call] = set()
        self.pending: set[Call] = set()

    def wish(self, *call: str) -> bool:
        """False when the call has been made already, and so will bring no more."""
        if call not in self.made and "\0" not in "".join(call):
            self.pending.add(call)
        return call in self.pending

    def to(self, *question: str) -> Answer | None:
        """None when it has yet to be asked."""
        if question not in self.told:
            self.wish("answer", *question)
        return self.told.get(question)

    def take(self, output: str, mark: str) -> None:
        records = list(_records(_unwrapped(output, mark), mark))
        if not records or records[-1][0] != ("finished",):
            raise NodereadyError(f"the node's answer through sh was cut short, or is larger than {MAX_BYTES} bytes")
        for question, answer in records:
            if question == ("entries",):
                self._take_entries(answer)
            elif question == ("contents",):
                self.contents = dict(_members(answer.body)) | self.contents
            elif question == ("keys",):
                self.told |= {("withheld", _path(name)): answer for name in answer.body.split(b"\0")[:-1]}
            else:
                self.told.setdefault(question, answer)

    def _take_entries(self, answer: Answer) -> None:
        if answer.status:
            raise NodereadyError("listing the node's folders did not finish in 20 s; a mount may be hanging")
        fields = answer.body.split(b"\0")
        listed: dict[str, dict[str, Entry]] = {}
        for row, name, target in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            depth, kind, mode, uid, gid, size, mtime, links = row.decode().split()
            numbers = int(mode, 8), int(uid), int(gid), int(size)
            entry = Entry(_KINDS.get(kind, "special"), *numbers, float(mtime), to_text(target), int(links))
            path = _path(name)
            if depth == "0":
                listed[path] = {}
                self.root = entry if path == "/" else self.root
            else:
                folder, child = posixpath.split(path)
                listed[folder][child] = entry
        self.folders = listed | self.folders


def _path(name: bytes) -> str:
    return "/" + to_text(name).removeprefix(".").lstrip("/")


def _members(archive: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r:", encoding="utf-8") as members:
        for member in members:
            if member.isfile() and (stream := members.extractfile(member)):
                yield "/" + member.name.removeprefix(".").lstrip("/"), stream.read()


def _unwrapped(output: str, mark: str) -> bytes:
    """A login script may print before the first mark and after the second."""
    parts = output.split(mark)
    if len(parts) != 3:
        raise NodereadyError("sh did not run to its end on the node")
    missing, _, encoded = parts[1].partition("\n")
    if missing.strip():
        raise NodereadyError(f"the node has no Python, and an audit through sh needs these too: {missing.strip()}")
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(base64.b64decode(encoded))) as stream:
            return stream.read(MAX_BYTES)
    except (ValueError, OSError, EOFError, zlib.error):
        raise NodereadyError("the node's answer through sh is damaged") from None


def _records(data: bytes, mark: str) -> Iterator[tuple[tuple[str, ...], Answer]]:
    parts = data.split(b"\0" + mark.encode() + b"\0")[1:]
    for opening, ending in zip(parts[::2], parts[1::2], strict=False):
        count, _, rest = opening.partition(b"\0")
        *question, body = rest.split(b"\0", int(count))
        status, _, error = ending.partition(b"\0")
        yield tuple(map(to_text, question)), Answer(body, int(status or 1), error.decode("utf-8", "replace"))

"""The bytes behind a `source`: from a data URL, a local stand-in or the network, unpacked and verified."""

from __future__ import annotations

import hashlib
import os
import stat
from dataclasses import dataclass, field

from .._core.errors import FileProblem, Invalid
from .._fs.files import Files
from .fetch import UNSENDABLE, Fetcher, FetchFailure, Request, Unanswered, can_send
from .image import Image
from .limits import MAX_BYTES, Budget, TooLarge, is_gzip
from .report import Report
from .rules import BAD_CONTENTS, FETCH_FAILED, HASH_MISMATCH, UNREACHABLE
from .section import Section
from .urls import decode_data, path_of, scheme_of, shown_url
from .validate import HASH_DIGITS
from .validator import clean

_GZIP_IN_DATA_URLS = (2, 3)  # internal/resource/url.go
_OEM_FOLDERS = ("/oem", "/usr/share/oem")


def read_file(path: str) -> bytes:
    """At most one byte more than the limit, which whoever uses the bytes enforces."""
    try:
        # O_NONBLOCK: opening a FIFO must not hang.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as stream:
            if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                raise FileProblem(path, "it is not a regular file")
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise FileProblem(path, (error.strerror or "it cannot be read").lower()) from None


def digest(function: str, data: bytes) -> str:
    return f"{function}-{hashlib.new(function, data).hexdigest()}"


@dataclass
class Resources:
    image: Image
    report: Report
    sources: dict[str, str] = field(default_factory=dict)
    fetcher: Fetcher | None = None
    root: Files | None = None
    budget: Budget = field(default_factory=Budget)
    authorities: list[bytes] = field(default_factory=list)

    def load(self, resource: Section, settings: Section) -> bytes | None:
        """None, with the reason in the report, for what cannot be had. `settings` is the `ignition` object in force."""
        place, url = resource.place("source"), resource.text("source")
        try:
            data = self.budget.spend(self._read(resource, settings))
            if resource.get("compression") == "gzip":
                data = self._unpack(url, data)
        except (TooLarge, Unanswered) as error:
            self.report.skip("ignition.source", place, f"{shown_url(url)} was not checked: {error}")
        except Invalid as error:
            self.report.add(BAD_CONTENTS, resource.place("compression"), f"{error}, so the boot stops")
        except FetchFailure as failure:
            self.report.add(failure.rule, place, f"{shown_url(url)}: {failure}; {_consequence(failure, settings)}")
        else:
            self._verify(resource, data)
            return data
        return None

    def _read(self, resource: Section, settings: Section) -> bytes:
        url = resource.text("source")
        if not self.budget.allowance:
            self.budget.spend(b"-")
        if not url:
            return b""
        if scheme_of(url) == "data":
            return decode_data(url)
        headers = {entry["name"].title(): entry.text("value") for entry in resource.entries("httpHeaders")}
        if not can_send(headers):
            raise FetchFailure(UNREACHABLE, UNSENDABLE)
        if url in self.sources:
            return read_file(os.path.expanduser(self.sources[url]))
        if scheme_of(url) == "oem" and (data := self._from_oem(url)) is not None:
            return data
        if scheme_of(url) not in ("http", "https"):
            raise Unanswered("name a local copy in `sources`")
        if self.fetcher is None:
            raise Unanswered("name a local copy in `sources`, or set `fetch`")
        return self.fetcher.get(Request(url, headers, settings, tuple(self.authorities), self.budget.allowance))

    def _from_oem(self, url: str) -> bytes | None:
        """It is a partition of its own, so a root without the file proves nothing."""
        paths = (folder + clean("/" + path_of(url)) for folder in _OEM_FOLDERS)
        try:
            return next((self.root.read_bytes(path) for path in paths if self.root and self.root.is_file(path)), None)
        except FileProblem as problem:
            raise Unanswered(problem.cause) from None

    def _unpack(self, url: str, data: bytes) -> bytes:
        release = self.image.exact_release
        if scheme_of(url) == "data" and release and release < _GZIP_IN_DATA_URLS:
            raise Invalid(f"{self.image.name} cannot decompress a data URL")
        return self.budget.gunzip(data)

    def _verify(self, resource: Section, data: bytes) -> None:
        expected = resource.part("verification").text("hash")
        function = expected.partition("-")[0]
        if function not in HASH_DIGITS or digest(function, data) == expected:
            return
        # Ignition compares the hash of a config as text, and any other as bytes.
        if digest(function, data) == expected.lower() and "config" not in resource.steps:
            return
        hint = "; the data is gzip, and `compression` is not set" if is_gzip(data) else ""
        message = f"the contents have another {function} hash, so the boot stops{hint}"
        self.report.add(HASH_MISMATCH, resource.part("verification").place("hash"), message)


def _consequence(failure: FetchFailure, settings: Section) -> str:
    if failure.rule is FETCH_FAILED:
        return "Ignition does not retry, and the boot goes to the emergency target"
    if total := settings.part("timeouts").get("httpTotal"):
        return f"Ignition retries for {total} s, and then the boot goes to the emergency target"
    return "Ignition retries for ever, and the boot hangs"

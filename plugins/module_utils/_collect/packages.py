"""Which installed package a program came from, by dpkg's and rpm's own databases."""

from __future__ import annotations

import os
import re
import struct
from contextlib import closing, suppress
from functools import cached_property
from typing import NamedTuple, Sequence

from .._core.errors import NodereadyError, Unreadable
from .._fs.source import Source

DPKG_STATUS = "/var/lib/dpkg/status"
RPM_FOLDERS = ("/usr/lib/sysimage/rpm", "/usr/share/rpm", "/var/lib/rpm")
MAX_DATABASE_BYTES = 64 * 1024 * 1024
_RPM_DATABASES = ("rpmdb.sqlite", "Packages", "Packages.db")
RPM_FORMAT = "%{VERSION}\n%{INSTALLTIME}\n[%{FILENAMES}\n]"
_RPM_TAGS = {"version": 1001, "installed": 1008, "folder_of": 1116, "names": 1117, "folders": 1118}


class Package(NamedTuple):
    version: str
    database: str
    files: list[str] | None = None  # None when the database has no list
    installed: float = float("inf")


class Packages:
    def __init__(self, disk: Source) -> None:
        self.disk = disk

    def owner(self, names: Sequence[str], program: str | None) -> Package | None:
        """The first of these packages that installed `program`, or, without a program, that is installed."""
        for name in names:
            with suppress(NodereadyError):
                package = self._dpkg(name) or self._rpm(name)
                if package and (program is None or self._installed(package, program)):
                    return package
        return None

    def _installed(self, package: Package, program: str) -> bool:
        real = self.disk.resolve(program)
        entry = self.disk.entry(real)
        # A file newer than its package was put there by something else, such as a tarball.
        if entry is None or entry.mtime > package.installed + 60:
            return False
        if package.files is None:
            return real.startswith(("/usr/", "/bin/", "/sbin/", "/lib/")) and not real.startswith("/usr/local/")
        name = "/" + os.path.basename(real)
        return any(path.endswith(name) and self.disk.resolve(path, follow=False) == real for path in package.files)

    def _read(self, path: str) -> bytes | None:
        if not self.disk.is_file(path):
            return None
        with self.disk.open(path) as stream:
            return stream.read(MAX_DATABASE_BYTES)

    @cached_property
    def _dpkg_status(self) -> bytes:
        return b"\n" + (self._read(DPKG_STATUS) or b"") + b"\n\n"

    def _dpkg(self, name: str) -> Package | None:
        start = self._dpkg_status.find(f"\nPackage: {name}\n".encode())
        if start < 0:
            return None
        stanza = self._dpkg_status[start : self._dpkg_status.find(b"\n\n", start + 1)].decode("utf-8", "replace")
        fields = dict(re.findall(r"^(Status|Version): (.*)", stanza, re.MULTILINE))
        if "Version" not in fields or fields.get("Status", "").endswith(("config-files", "not-installed")):
            return None
        listing = f"/var/lib/dpkg/info/{name}.list"
        files, entry = self._read(listing), self.disk.stat(listing)
        if files is None or entry is None:
            return Package(fields["Version"], DPKG_STATUS)
        return Package(fields["Version"], DPKG_STATUS, files.decode("utf-8", "replace").split("\n"), entry.mtime)

    def _rpm(self, name: str) -> Package | None:
        for folder in RPM_FOLDERS:
            if self.disk.is_file(f"{folder}/rpmdb.sqlite"):
                with suppress(Unreadable):
                    return self._rpm_sqlite(f"{folder}/rpmdb.sqlite", name)
            # Berkeley DB and ndb are read by rpm alone, and nothing on another root may be run.
            if self.disk.is_live and any(self.disk.is_file(f"{folder}/{each}") for each in _RPM_DATABASES):
                output = self.disk.run("rpm", "--query", "--queryformat", RPM_FORMAT, name)
                lines = output.stdout.split("\n")
                found = not output.status and len(lines) > 2 and lines[1].isdigit()
                return Package(lines[0], folder, lines[2:], int(lines[1])) if found else None
        return None

    def _rpm_sqlite(self, path: str, name: str) -> Package | None:
        try:
            import sqlite3
            from urllib.parse import quote
        except ImportError:
            return None
        query = "SELECT blob FROM Packages JOIN Name USING (hnum) WHERE key = ?"
        try:
            with self.disk.local_name(path) as local:
                # immutable: take no lock and create no journal on a disk that we only read.
                address = f"file:{quote(local)}?mode=ro&immutable=1"
                with closing(sqlite3.connect(address, uri=True)) as database:
                    row = database.execute(query, (name,)).fetchone()
            return _rpm_package(row[0], path) if row else None
        except (sqlite3.Error, struct.error, LookupError, TypeError):
            return None


def _rpm_package(header: bytes, database: str) -> Package:
    """A header is a count, a size, 16-byte index entries (tag, type, offset, count), then the data."""
    (count,) = struct.unpack_from(">I", header)
    index = {tag: (at, items) for tag, _, at, items in struct.iter_unpack(">4I", header[8 : 8 + 16 * count])}
    data = header[8 + 16 * count :]

    def texts(field: str) -> list[str]:
        at, items = index.get(_RPM_TAGS[field], (0, 0))
        return [text.decode("utf-8", "replace") for text in data[at:].split(b"\0", items)[:items]]

    def numbers(field: str) -> tuple[int, ...]:
        at, items = index.get(_RPM_TAGS[field], (0, 0))
        return struct.unpack_from(f">{items}I", data, at)

    folders = texts("folders")
    files = [folders[folder] + name for folder, name in zip(numbers("folder_of"), texts("names"))]
    return Package(texts("version")[0], database, files, numbers("installed")[0])

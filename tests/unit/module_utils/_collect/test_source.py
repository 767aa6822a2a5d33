"""A source of files is one class: the collector and every probe must work through it alone."""

import io
import os
import sqlite3
import struct

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.collector import collect, collect_from
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.source import Source

from tests.support.nodes import containerd_node


class InMemory(Source):
    def __init__(self, root):
        super().__init__()
        disk = DiskFiles(str(root))
        below = (os.path.join(folder, name) for folder, *names in os.walk(root) for name in (*names[0], *names[1]))
        self.entries = {real: disk.entry(real) for real in ("/", *(path[len(str(root)) :] for path in below))}
        self.data = {real: disk.content(real) for real, entry in self.entries.items() if entry.kind == "file"}

    def entry(self, real):
        return self.entries.get(real)

    def names(self, real):
        return sorted(os.path.basename(path) for path in self.entries if path != "/" and os.path.dirname(path) == real)

    def stream(self, real):
        return io.BytesIO(self.data[real])


def rpm_database(folder, version):
    folder.mkdir(parents=True)
    data = struct.pack(">I", 2**32 - 1) + version.encode() + b"\0"
    header = struct.pack(">10I", 2, len(data), 1008, 4, 0, 1, 1001, 6, 4, 1) + data
    with sqlite3.connect(str(folder / "rpmdb.sqlite")) as database:
        database.executescript("CREATE TABLE Packages (hnum, blob); CREATE TABLE Name (hnum, key)")
        database.execute("INSERT INTO Packages VALUES (1, ?)", (header,))
        database.execute("INSERT INTO Name VALUES (1, 'systemd')")


@pytest.mark.parametrize("program, version", [("kubelet", "v1.33.4"), ("systemd", "255")])
def test_files_in_memory_give_the_reply_of_the_same_files_on_a_disk(tmp_path, program, version):
    root = containerd_node(tmp_path / "root", {"/var/lib/dpkg/status": None})
    (root / "usr/bin/kubelet").write_bytes(b"\0\0\0\0v1.33.4\0")
    rpm_database(root / "var/lib/rpm", "255")
    source, request = InMemory(root), {"root": str(root), "fetch": [("tree", "/etc")]}
    expected = collect(request)
    root.rename(tmp_path / "gone")
    assert collect_from(source, request, can_write=True) == expected
    assert expected["facts"]["versions"][program]["version"] == version

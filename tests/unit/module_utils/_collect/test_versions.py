import os
import sqlite3
import struct

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.collector import collect

from tests.support.nodes import containerd_node
from tests.support.trees import write_tree

PROGRAM = "/usr/bin/containerd"
TARBALL = b"\x7fELFgo1.22.3v1.6.0run together\0\0v2.1.4\0\0"


def version(root, name="containerd"):
    return collect({"root": str(root)})["facts"]["versions"].get(name, {}).get("version")


def test_the_package_counts_for_the_program_it_installed(tmp_path):
    containerd_node(tmp_path, {PROGRAM: TARBALL, "/var/lib/dpkg/info/containerd.list": "/.\n/bin/containerd\n"})
    assert version(tmp_path) == "1.7.24-1"


def test_a_tarball_beside_the_package_is_read_from_its_bytes(tmp_path):
    override = "[Service]\nExecStart=\nExecStart=/usr/local/bin/containerd\n"
    containerd_node(
        tmp_path, {"/usr/local/bin/containerd": TARBALL, "/etc/systemd/system/containerd.service.d/a.conf": override}
    )
    assert version(tmp_path) == "v2.1.4"


def test_a_tarball_over_the_package_is_read_from_its_bytes(tmp_path):
    containerd_node(tmp_path, {PROGRAM: TARBALL, "/var/lib/dpkg/info/containerd.list": PROGRAM})
    os.utime(tmp_path / "var/lib/dpkg/info/containerd.list", (1e9, 1e9))
    assert version(tmp_path) == "v2.1.4"


@pytest.mark.parametrize("data", [b"#!/bin/sh\necho containerd 1.7.0\n", b"\0v1.6.1\0\0v1.7.2\0"])
def test_doubtful_bytes_give_no_version(tmp_path, data):
    removed = "Package: containerd\nStatus: deinstall ok config-files\nVersion: 1.4.0\n"
    assert version(containerd_node(tmp_path, {PROGRAM: data, "/var/lib/dpkg/status": removed})) is None


def rpm_header(fields):
    index, data = b"", b""
    for tag, kind, count, value in fields:
        index += struct.pack(">4I", tag, kind, len(data), count)
        data += value
    return struct.pack(">2I", len(fields), len(data)) + index + data


def test_rpm_is_read_from_its_sqlite_file(tmp_path):
    containerd_node(tmp_path, {"/var/lib/dpkg/status": None, "/var/lib/rpm/.rpm.lock": ""})
    header = rpm_header(
        [
            (1008, 4, 1, struct.pack(">I", 4_000_000_000)),
            (1116, 4, 2, struct.pack(">2I", 0, 1)),
            (1001, 6, 1, b"1.7.27\0"),
            (1117, 8, 2, b"config.toml\0containerd\0"),
            (1118, 8, 2, b"/etc/containerd/\0/usr/bin/\0"),
        ]
    )
    database = sqlite3.connect(str(tmp_path / "var/lib/rpm/rpmdb.sqlite"))
    database.executescript("CREATE TABLE Packages (hnum, blob); CREATE TABLE Name (key, hnum, idx)")
    database.execute("INSERT INTO Packages VALUES (1, ?)", (header,))
    database.execute("INSERT INTO Name VALUES ('containerd.io', 1, 0)")
    database.commit()
    database.close()
    assert version(tmp_path) == "1.7.27"
    write_tree(tmp_path, {"/var/lib/rpm/rpmdb.sqlite": "damaged"})
    assert version(tmp_path) is None


def test_keys_and_hashes_stay_on_the_node_even_when_asked_for(tmp_path):
    containerd_node(tmp_path, {"/etc/nodeready/a.pem": "-----BEGIN EC PRIVATE KEY-----\nCANARY"})
    assert "CANARY" not in str(
        collect({"root": str(tmp_path), "fetch": [["read", "/etc/shadow"], ["tree", "/etc/nodeready"]]})
    )

"""Each bad source is refused with its name and the cause. The disks that need qemu-img are in tests/images."""

import gzip
import json
import os
import random
import struct
import sys
import tarfile
import tempfile
import time

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._sources import archives, limits, reader
from ansible_collections.nodeready.k8s.plugins.plugin_utils._sources.naming import named_sources

from tests.support.modules import run_module
from tests.support.nodes import containerd_node
from tests.support.sources import MIB, as_ext4, inspect, link, oci_of, tar_of

SYSTEM = {"etc/os-release": "ID=debian\n", "etc/big": random.Random(0).randbytes(20000)}
ARCHIVE = tar_of(SYSTEM)


def header(name, size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf(tarfile.GNU_FORMAT)


def qcow2(backing=b"", encrypted=0, size=MIB, features=0):
    fields = (b"QFI\xfb", 3, 512 if backing else 0, len(backing), 16, size, encrypted, 1, 1 << 16, features)
    return struct.pack(">4sIQIIQIIQ24xQ", *fields).ljust(512, b"\0") + backing


def descriptor(extent, parent="ffffffff"):
    return f'# Disk DescriptorFile\nparentCID={parent}\nRW 8 FLAT "{extent}" 0\n'.encode()


def nested(data, times):
    return nested(gzip.compress(data), times - 1) if times else data


BAD = {
    "empty": (b"", "format is unknown"),
    "noise": (random.Random(1).randbytes(100000), "format is unknown"),
    "luks": (b"LUKS\xba\xbe" + bytes(4096), "encrypted with LUKS"),
    "cut-in-a-member": (ARCHIVE[:5000], "truncated"),
    "cut-between-members": (ARCHIVE[:1024], "truncated"),
    "damaged-header": (ARCHIVE[:1030] + b"!" + ARCHIVE[1031:], "damaged"),
    "cut-gzip": (gzip.compress(ARCHIVE)[:-4], "truncated"),
    "wrong-checksum": (gzip.compress(ARCHIVE)[:-8] + bytes(8), "damaged"),
    "name-climbs": (tar_of(SYSTEM | {"../escaped": "x"}), "member '../escaped' leads outside"),
    "name-is-absolute": (tar_of(SYSTEM | {"/escaped": "x"}), "member '/escaped' leads outside"),
    "link-climbs": (tar_of(SYSTEM | {"etc/fstab": link("../../secret")}), "link 'etc/fstab' leads outside"),
    "hard-link": (tar_of(SYSTEM | {"etc/fstab": link("secret", tarfile.LNKTYPE)}), "hard link 'etc/fstab' leads"),
    "behind-a-link": (tar_of(SYSTEM | {"opt": link("/srv"), "opt/escaped": "x"}), "'opt/escaped' lies behind a link"),
    "deep": (tar_of({"a/" * 300 + "b": ""}), "nested more than 256 deep"),
    "bomb": (gzip.compress(header("etc/big", 1 << 40) + bytes(MIB)), "unpacks to more than 1024 MiB"),
    "bomb-in-a-name": (gzip.compress(header("x", 900 * MIB, tarfile.GNUTYPE_LONGNAME)), "400 MiB of memory"),
    "bomb-of-zeros": (10000 * gzip.compress(bytes(MIB)), "format is unknown"),
    "nested": (nested(ARCHIVE, 12), "nested more than 8 deep"),
    "layer-climbs": (tar_of(oci_of([tar_of({"../escaped": "x"})])), "leads outside"),
    "layer-missing": (tar_of({"manifest.json": '[{"Layers": ["../secret"]}]'}), "lacks its part '../secret'"),
    "layer-encrypted": (tar_of(oci_of([b"x"], "tar+gzip+encrypted")), "layers are encrypted"),
    "two-images": (tar_of({"manifest.json": json.dumps([{}, {}])}), "holds 2 images"),
    "ova-disk": (tar_of({"a.ovf": '<File ovf:href="../secret"/>'}), "'../secret' is not part of it"),
    "qcow2-cut": (qcow2(), "truncated"),
    "qcow2-encrypted": (qcow2(encrypted=2), "it is encrypted"),
    "qcow2-data-file": (qcow2(features=4), "data is in another file"),
    "qcow2-subclusters": (qcow2(features=16), "uses extended_l2"),
    "qcow2-huge": (qcow2(size=1 << 60), "limit of 16 TiB"),
    "qcow2-backing": (qcow2(b"../secret"), "backing file '../secret' is not a file beside it"),
    "qcow2-backing-link": (qcow2(b"linked"), "backing file 'linked' is not a file beside it"),
    "qcow2-backing-loop": (qcow2(b"source"), "chain of backing files is longer than 8"),
    "vmdk-extent": (descriptor("../secret"), "extent '../secret' is not a file beside it"),
    "vmdk-snapshot": (descriptor("source", "12345678"), "it is a snapshot"),
    "vhd-cut": (b"conectix" + bytes(4096), "footer is missing"),
    "vhdx": (b"vhdxfile" + bytes(4096), "qemu-img convert"),
}


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Beside it is a link to a file elsewhere. Nothing may be left or changed around it."""
    for name in ("images", "scratch"):
        (tmp_path / name).mkdir()
    (tmp_path / "secret").write_text("CANARY" * 1000)
    (tmp_path / "images/linked").symlink_to("../secret")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    yield tmp_path / "images/source"
    assert {path.name for path in tmp_path.rglob("*")} <= {"images", "scratch", "secret", "linked", "source"}


def refusal(source):
    with pytest.raises(NodereadyError) as caught:
        inspect(source)
    assert str(caught.value).startswith(f"{source}: ")
    assert "CANARY" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(("data", "cause"), BAD.values(), ids=list(BAD))
def test_a_bad_source_is_refused(source, data, cause):
    source.write_bytes(data)
    assert cause in refusal(source)


def test_their_healthy_twin_is_read(source):
    source.write_bytes(gzip.compress(tar_of(SYSTEM | {"etc/mtab": link("../proc/mounts"), "lib": link("/usr/lib")})))
    assert inspect(source)["node"]["os"].startswith("debian")


def test_a_missing_file_and_a_fifo(source):
    assert "no such file" in refusal(source)
    os.mkfifo(source)
    assert "neither a file nor a folder" in refusal(source)


def test_too_many_files(source, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 1)
    source.write_bytes(ARCHIVE)
    assert "more than the limit of 1 files" in refusal(source)


def test_a_compressed_disk_that_goes_on_and_on(source, monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED", MIB)
    source.write_bytes(gzip.compress(bytes(510) + b"\x55\xaa") + 100 * gzip.compress(bytes(MIB)))
    assert "unpacks to more than 20 MiB" in refusal(source)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_the_memory_cap_holds_whatever_asks(source, monkeypatch):
    monkeypatch.setattr(reader, "open_source", lambda _: bytes(2 * limits.MAX_MEMORY))
    assert "400 MiB of memory" in refusal(source)


def test_a_reader_that_hangs_is_ended(source, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0)
    monkeypatch.setattr(reader, "open_source", lambda _: time.sleep(60))
    assert "longer than the limit of 0 s" in refusal(source)


def test_a_missing_library_gives_its_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "dissect.extfs", None)
    message = refusal(as_ext4(containerd_node(tmp_path / "root"), tmp_path / "disk"))
    assert f"needs dissect.extfs on the controller. Run: {sys.executable} -m pip install dissect." in message


def test_a_cut_or_damaged_disk_is_refused_or_audited(tmp_path):
    disk = as_ext4(containerd_node(tmp_path / "root"), tmp_path / "disk", mebibytes=2)
    data, choose = disk.read_bytes(), random.Random(0)
    disk.write_bytes(data[:-4096])
    assert "truncated" in refusal(disk)
    for _ in range(5):
        damaged = bytearray(data)
        for at in choose.sample([at for at in range(1024, 200000, 3) if data[at]], 30):
            damaged[at] = choose.randrange(256)
        disk.write_bytes(damaged)
        try:
            assert "findings" in inspect(disk)
        except NodereadyError as error:
            assert str(error).startswith(f"{disk}: ")


@pytest.mark.parametrize(("root", "given", "cause"), [("/", " ", "is empty"), ("/mnt", "a.img", "not both")])
def test_a_source_never_falls_back_to_the_host(root, given, cause):
    with pytest.raises(NodereadyError, match=cause):
        run_module("node_audit", root, source=given)


def test_each_source_gets_a_name_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a:1", "a[1", "x,y", "all", "b.img", "c.img"):
        (tmp_path / name).touch()
    named = named_sources(["a:1, a[1", "x,y", "all", "*.img", "b.img", "gone"], {"all"})
    assert list(named) == ["a_1", "a_1-2", "x_y", "all-2", "b.img", "c.img", "gone"]
    assert named["a_1-2"] == str(tmp_path / "a[1")
    for nothing in ("", ",", [], None, ["a", ""]):
        with pytest.raises(NodereadyError, match="Name what to audit"):
            named_sources(nothing)

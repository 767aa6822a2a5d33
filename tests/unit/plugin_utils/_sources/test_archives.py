import gzip
import json
import random
import tarfile

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._sources.libraries import ZSTD, library
from ansible_collections.nodeready.k8s.plugins.plugin_utils._sources.opening import open_source

from tests.support.modules import audit, ids
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.sources import as_ext4, as_tar, inspect, link, oci_of, tar_of

CGROUPFS = {CONFIG_TOML: "version = 2\n"}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    root = containerd_node(tmp_path_factory.mktemp("node"), CGROUPFS)
    findings = audit(root)["findings"]
    assert "cgroup.driver_mismatch" in [each["id"] for each in findings]
    return root, findings


def opened(tmp_path, members):
    (tmp_path / "source").write_bytes(tar_of(members))
    return open_source(str(tmp_path / "source"))


def texts(files):
    return {path: files.read_text(path) for path in files.walk("/") if not files.readlink(path)}


@pytest.mark.parametrize(("compression", "top"), [("", "."), ("xz", "rootfs"), ("bz2", "a/b"), ("zstd", ".")])
def test_any_compression_and_top_folder(node, tmp_path, compression, top):
    path = as_tar(node[0], tmp_path / "no-suffix", compression.replace("zstd", ""), top)
    if compression == "zstd":
        path.write_bytes(library(ZSTD).compress(path.read_bytes()))
    before = path.read_bytes()
    assert inspect(path)["findings"] == node[1]
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_folder_is_a_source_too(node):
    assert inspect(node[0])["findings"] == node[1]


def test_a_compressed_disk_and_a_disk_in_an_archive(node, tmp_path):
    disk = as_ext4(node[0], tmp_path / "disk.raw").read_bytes()
    for packed in (disk, tar_of({"disk.raw": disk, "metadata.json": "{}"})):
        (tmp_path / "packed").write_bytes(gzip.compress(packed, 1))
        assert inspect(tmp_path / "packed")["findings"] == node[1]


def test_a_later_layer_changes_the_verdict(node, tmp_path):
    base = as_tar(node[0], tmp_path / "base.tar").read_bytes()
    fixed = containerd_node(tmp_path / "fixed") / CONFIG_TOML[1:]
    for layers, faults in (([base], True), ([base, gzip.compress(tar_of({CONFIG_TOML: fixed.read_text()}))], False)):
        (tmp_path / "image.tar").write_bytes(tar_of(oci_of(layers)))
        assert ("cgroup.driver_mismatch" in ids(inspect(tmp_path / "image.tar"))) == faults


def test_whiteouts_hide_only_what_is_beneath_them(tmp_path):
    lower = {"etc/a": "1", "etc/b": "1", "etc/d/old": "1", "etc/gone/x": "1", "usr/lib/x": "1", "lib": link("usr/lib")}
    upper = {"etc/.wh.a": "", "etc/d/new": "2", "etc/d/.wh..wh..opq": "", "etc/.wh.gone": "", "lib/y": "2"}
    upper["etc/same"] = link("etc/b", tarfile.LNKTYPE)
    manifest = json.dumps([{"Layers": ["one/layer.tar", "two.tar"]}])
    saved = {"manifest.json": manifest, "one.tar": tar_of(lower), "one/layer.tar": link("../one.tar")}
    expected = {"/etc/b": "1", "/etc/same": "1", "/etc/d/new": "2", "/usr/lib/x": "1", "/usr/lib/y": "2"}
    assert texts(opened(tmp_path, saved | {"two.tar": tar_of(upper)})) == expected
    assert texts(opened(tmp_path, oci_of([tar_of(lower), tar_of(upper)]))) == expected


@pytest.mark.parametrize("seed", range(20))
def test_layers_end_as_their_edits_in_turn_do(seed, tmp_path):
    choose, expected, layers = random.Random(seed), {}, []
    for number in range(5):
        paths = [f"etc/{choose.choice('ab')}/{choose.choice('xyz')}" for _ in range(4)]
        removed = choose.choice([paths[0], paths[0][:5]])
        expected = {path: text for path, text in expected.items() if not path.startswith(removed)}
        written = dict.fromkeys(paths[1:], str(number))
        members = [*written.items(), (f"{removed[:-1]}.wh.{removed[-1]}", "")]
        layers.append(tar_of(dict(choose.sample(members, len(members)))))
        expected |= written
    assert texts(opened(tmp_path, oci_of(layers))) == {f"/{path}": text for path, text in expected.items()}


def test_an_absolute_link_stays_inside(tmp_path):
    (tmp_path / "secret").write_text("CANARY")
    files = opened(tmp_path, {"etc/os-release": link(str(tmp_path / "secret"))})
    assert files.read_text("/etc/os-release") is None


def test_two_images_are_compared_through_a_baseline(node, tmp_path):
    old = as_ext4(containerd_node(tmp_path / "old"), tmp_path / "old.img")
    new, path = as_tar(node[0], tmp_path / "new.tar"), str(tmp_path / "baseline.json")
    assert inspect(old, "node_baseline", path=path)["changed"]
    assert inspect(old, "node_baseline", path=path, state="compared")["findings"] == []
    drift = inspect(new, "node_baseline", path=path, state="compared")["findings"]
    assert any("cgroupfs" in each["message"] and each["path"] == CONFIG_TOML for each in drift)

"""btrfs as Fedora and Flatcar use it, from a newer mkfs.btrfs. Run it with `make sources-full`."""

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._sources.opening import open_source

from tests.lab.newer_tools import run_newer
from tests.support.modules import audit
from tests.support.nodes import containerd_node
from tests.support.sources import inspect


@pytest.mark.parametrize(("compression", "kind"), [("zstd", "rw"), ("lzo", "default")])
def test_compressed_btrfs_with_subvolumes(tmp_path, compression, kind):
    fstab = "LABEL=pool /var btrfs subvol=var-files 0 0\n"
    fstab += "LABEL=pool / btrfs subvol=/system 0 0\n" if kind == "rw" else ""
    text = "".join(f"line {number}\n" for number in range(60000))
    root = containerd_node(tmp_path / "top/system", {"/etc/fstab": fstab, "/var/text": text})
    expected, disk = audit(root), tmp_path / "disk"
    (root / "var").rename(root.with_name("var-files"))
    (root / "var").mkdir()
    disk.touch()
    subvolumes = ("--subvol", f"{kind}:system", "--subvol", "var-files", "--subvol", "system/usr")
    options = ("--rootdir", root.parent, "--label", "pool", "--compress", compression, *subvolumes)
    run_newer("usr/sbin/mkfs.btrfs", *options, disk)
    assert inspect(disk)["node"] == expected["node"]
    assert open_source(str(disk)).read_text("/var/text") == text

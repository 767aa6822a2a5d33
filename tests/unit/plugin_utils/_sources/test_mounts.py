"""What a disk's fstab does to its root. tests/images has disks with several partitions."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Unreadable
from ansible_collections.nodeready.k8s.plugins.plugin_utils._sources.opening import open_source

from tests.support.sources import as_ext4
from tests.support.trees import write_tree


def disk_with(tmp_path, fstab):
    files = {"/etc/fstab": fstab, "/var/file": "beneath", "/data here/file": "bound"}
    return open_source(str(as_ext4(write_tree(tmp_path / "root", files), tmp_path / "disk", mebibytes=2)))


@pytest.mark.parametrize(
    ("fstab", "text"),
    [
        ("/data\\040here /var/ none bind 0 0\r\n", "bound"),
        ("LABEL=other /var ext4 nofail 0 0\n", "beneath"),
        ("LABEL=other /var ext4 noauto 0 0\n", "beneath"),
        ("  #LABEL=other /var ext4 defaults 0 0\nbroken\n/dev/sdb none swap sw 0 0\n", "beneath"),
    ],
)
def test_what_is_seen_at_a_mount_point(tmp_path, fstab, text):
    assert disk_with(tmp_path, fstab).read_text("/var/file") == text


def test_a_device_that_the_image_lacks_hides_what_is_beneath_it(tmp_path):
    files = disk_with(tmp_path, "LABEL=logs /var/log xfs defaults\nLABEL=other\t/var\n")
    assert files.is_dir("/var")
    with pytest.raises(Unreadable, match="/var/file: /etc/fstab puts it on LABEL=other"):
        files.read_text("/var/file")

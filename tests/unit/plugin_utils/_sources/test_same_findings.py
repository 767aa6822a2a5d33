"""Every case tree gives the same audit as a folder, as an archive and as a disk image."""

import os

import dissect.extfs  # noqa: F401  Loaded once here, and not again in each reader.
import pytest

from tests.support.modules import audit
from tests.support.sources import as_ext4, as_tar, inspect
from tests.support.trees import build_node, node_cases

CASES = node_cases()


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_an_archive_and_a_disk_give_the_folders_audit(case, tmp_path):
    root = build_node(tmp_path / "root", **case)
    for path in root.rglob("*"):  # mke2fs keeps whole seconds.
        os.utime(path, (1.7e9, 1.7e9), follow_symlinks=False)
    expected = audit(root)
    expected["repair"]["audited_with"] = None  # No repair can follow on a source.
    assert inspect(as_tar(root, tmp_path / "node.tar.gz", "gz")) == expected
    assert inspect(as_ext4(root, tmp_path / "node.img")) == expected

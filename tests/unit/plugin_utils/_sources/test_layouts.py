"""ostree, Flatcar and system extensions, under `root` and in an archive. tests/images has them on disks."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.layouts import as_booted

from tests.support.layouts import as_flatcar, as_ostree
from tests.support.modules import audit, ids, repair
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.sources import as_tar, inspect
from tests.support.trees import read_tree, write_tree

CGROUPFS = {CONFIG_TOML: "version = 2\n"}


@pytest.mark.parametrize("layout", [as_ostree, as_flatcar])
@pytest.mark.parametrize("files", [{}, CGROUPFS], ids=["healthy", "broken"])
def test_the_audit_is_that_of_the_booted_tree(tmp_path, layout, files):
    plain = containerd_node(tmp_path / "plain", files)
    expected, root = audit(plain), layout(plain, tmp_path / "root")
    assert ("cgroup.driver_mismatch" in ids(expected)) == bool(files)
    for result in (audit(root), inspect(root), inspect(as_tar(root, tmp_path / "root.tar"))):
        assert (result["findings"], result["unknown"]) == (expected["findings"], expected["unknown"])


def test_ostree_without_its_boot_partition_is_not_guessed_at(tmp_path):
    root = as_ostree(containerd_node(tmp_path / "plain"), tmp_path / "root")
    (root / "boot/loader").unlink()
    with pytest.raises(NodereadyError, match=r"2 deployments here.* Mount the boot partition"):
        audit(root)


def test_a_repair_writes_no_setting_beside_the_deployments(tmp_path):
    root = as_ostree(containerd_node(tmp_path / "plain", CGROUPFS), tmp_path / "root")
    before = read_tree(root)
    repair(root)
    assert read_tree(root) == before


def extension(name, release, folder="/etc/extensions"):
    top = f"{folder}/{name}/usr"
    return {f"{top}/lib/extension-release.d/extension-release.{name}": release, f"{top}/bin/tool": name}


@pytest.mark.parametrize(
    ("files", "winner"),
    [
        (extension("a", "ID=_any"), "a"),
        (extension("a", "ID=flatcar\nSYSEXT_LEVEL=1.0"), "a"),
        (extension("a", "ID=flatcar\nVERSION_ID=4081.2.0"), "a"),
        (extension("a", "ID=flatcar\nVERSION_ID=3815.2.0"), "base"),
        (extension("a", "ID=fedora\nSYSEXT_LEVEL=1.0"), "base"),
        (extension("a", "ID=_any\nSYSEXT_SCOPE=initrd"), "base"),
        (extension("a9", "ID=_any") | extension("a10", "ID=_any", "/var/lib/extensions"), "a10"),
        (extension("a", "ID=_any", "/var/lib/extensions") | {"/etc/extensions/a.raw": {"link": "/dev/null"}}, "base"),
        (extension("a", "ID=_any") | {"/usr/share/flatcar/etc/hosts": None}, "base"),
    ],
)
def test_which_extensions_are_merged(tmp_path, files, winner):
    system = {"/etc/os-release": "ID=flatcar\nVERSION_ID=4081.2.0\nSYSEXT_LEVEL=1.0\n", "/usr/bin/tool": "base"}
    write_tree(tmp_path, system | {"/usr/share/flatcar/etc/hosts": ""} | files)
    with as_booted(DiskFiles(str(tmp_path))) as booted:
        assert booted.read_text("/usr/bin/tool") == winner


def test_a_lower_layers_link_is_not_followed_on_this_machine(tmp_path):
    write_tree(tmp_path, {"/outside/secret": "CANARY", "/root/etc/d/own": ""})
    write_tree(tmp_path / "root", {"/usr/share/flatcar/etc/d": {"link": str(tmp_path / "outside")}})
    with as_booted(DiskFiles(str(tmp_path / "root"))) as booted:
        assert (booted.listdir("/etc/d"), booted.read_text("/etc/d/secret")) == (["own"], None)

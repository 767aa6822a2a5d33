"""Every disk format, partition table and file system, made by its real program. Run it with `make sources`."""

import importlib
import random
import shutil
import tarfile
import tempfile

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._sources.opening import open_source

from tests.support.layouts import as_flatcar
from tests.support.lvm import physical_volume
from tests.support.modules import audit, ids
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.sources import (
    as_btrfs,
    as_ext4,
    as_fat,
    as_squashfs,
    as_tar,
    as_xfs,
    converted,
    inspect,
    partitioned,
    tool,
)
from tests.support.trees import read_tree, write_tree

BROKEN = {CONFIG_TOML: "version = 2\n", "/usr/share/noise": random.Random(0).randbytes(900000)}
GRUB = {"/boot/grub/grub.cfg": "linux /vmlinuz ro systemd.unified_cgroup_hierarchy=0\n"}
UUID = "0b5e2c3a-1111-4222-8333-944444444444"
FLATCAR_USR = "type=5DFBF5F4-2848-4BAC-AA5E-0D9A20B745A6"
FORMATS = {
    "qcow2": ("qcow2",),
    "qcow2-version-2": ("qcow2", "-o", "compat=0.10"),
    "qcow2-compressed": ("qcow2", "-c"),
    "qcow2-zstd": ("qcow2", "-c", "-o", "compression_type=zstd"),
    "vmdk": ("vmdk",),
    "vmdk-stream": ("vmdk", "-o", "subformat=streamOptimized"),
    "vmdk-flat": ("vmdk", "-o", "subformat=monolithicFlat"),
    "vmdk-split": ("vmdk", "-o", "subformat=twoGbMaxExtentSparse"),
    "vhd": ("vpc", "-o", "force_size"),
    "vhd-fixed": ("vpc", "-o", "subformat=fixed,force_size"),
}


@pytest.fixture(scope="module", autouse=True)
def libraries():
    """Loaded once here, and not again in each reader."""
    for name in ("hypervisor.disk.qcow2", "volume.disk", "extfs", "xfs", "btrfs"):
        importlib.import_module(f"dissect.{name}")


def essence(result):
    return result["findings"], result["unknown"], result["node"]


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    root = containerd_node(tmp_path_factory.mktemp("node"), BROKEN)
    assert "cgroup.driver_mismatch" in ids(audit(root))
    return root


@pytest.fixture(scope="module")
def disk(node, tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    return partitioned(folder / "disk.raw", "gpt", {as_ext4(node, folder / "root"): ""})


def split_off(root, folder):
    """Moves a folder's files out of the root, to be a file system of their own."""
    place = (root / folder).rename(root.with_name(f"{folder}-files"))
    (root / folder).mkdir()
    return place


@pytest.mark.parametrize("options", FORMATS.values(), ids=list(FORMATS))
def test_a_format_is_read_whole_and_refused_when_cut(node, disk, tmp_path, options):
    image = converted(disk, tmp_path / "image", *options)
    assert essence(inspect(image)) == essence(audit(node))
    assert open_source(str(image)).read_bytes("/usr/share/noise") == BROKEN["/usr/share/noise"]
    largest = max(tmp_path.iterdir(), key=lambda path: path.stat().st_size)
    data = largest.read_bytes()
    for share in (0.2, 0.85):
        largest.write_bytes(data[: int(len(data) * share)])
        with pytest.raises(NodereadyError, match="truncated"):
            inspect(image)


@pytest.mark.parametrize("make", [as_ext4, as_xfs, as_btrfs, as_squashfs])
def test_a_file_system_gives_every_file(tmp_path, make):
    many = {f"/usr/share/many/file-{number}": str(number) for number in range(600)}
    root = containerd_node(tmp_path / "root", BROKEN | many | {"/usr/long": {"link": "/" + "x" * 200}})
    image = make(root, tmp_path / "image", **({"mebibytes": 16} if make is as_ext4 else {}))
    files = open_source(str(image))
    read = {path: {"link": to} if (to := files.readlink(path)) else files.read_bytes(path) for path in files.walk("/")}
    assert read == read_tree(root)
    assert essence(inspect(image)) == essence(audit(root))


@pytest.mark.parametrize(
    ("label", "boot", "var"),
    [
        ("gpt", "LABEL=BOOT", f"UUID={UUID}"),
        ("gpt", "UUID=00C0-FFEE", "PARTLABEL=data"),
        ("gpt", "/dev/nvme0n1p1", f"/dev/disk/by-partuuid/{UUID}"),
        ("dos", "/dev/sda1", "/dev/xvda6"),
    ],
)
def test_fstab_brings_in_boot_and_var(tmp_path, label, boot, var):
    fstab = f"{var} /var xfs defaults 0 0\n{boot} /boot vfat defaults 0 0\ntmpfs /tmp tmpfs defaults 0 0\n"
    root = containerd_node(tmp_path / "root", BROKEN | GRUB | {"/etc/fstab": fstab})
    expected = audit(root)
    assert expected["node"]["cgroup_mode"]["value"] == "v1"
    of_boot = as_fat(split_off(root, "boot"), tmp_path / "boot", "-n", "BOOT", "-i", "00C0FFEE")
    of_var = as_xfs(split_off(root, "var"), tmp_path / "var", "-m", f"uuid={UUID}")
    named = f"name=data, uuid={UUID}" if label == "gpt" else ""
    parts = {of_boot: "", as_ext4(root, tmp_path / "system"): "", of_var: named}
    assert essence(inspect(partitioned(tmp_path / "disk", label, parts))) == essence(expected)


def test_logical_volumes(tmp_path):
    fstab = "/dev/mapper/my--vg-var /var ext4 defaults 0 0\n"
    root = containerd_node(tmp_path / "root", BROKEN | {"/etc/fstab": fstab})
    expected, var = audit(root), as_ext4(split_off(root, "var"), tmp_path / "var")
    volume = physical_volume(tmp_path / "pv", "my-vg", {"var": var, "root": as_ext4(root, tmp_path / "system")})
    assert 'TYPE="LVM2_member"' in tool("blkid", "--probe", volume)
    assert essence(inspect(partitioned(tmp_path / "disk", "dos", {volume: "type=8e"}))) == essence(expected)


def test_btrfs_with_the_root_and_var_beside_each_other(tmp_path):
    """Debian 12's mkfs.btrfs makes no subvolumes, so these are folders. A mount names both in the same way."""
    fstab = "LABEL=pool / btrfs subvol=/system 0 0\nLABEL=pool /var btrfs subvol=var-files 0 0\n"
    root = containerd_node(tmp_path / "top/system", BROKEN | {"/etc/fstab": fstab})
    expected = audit(root)
    split_off(root, "var")
    assert essence(inspect(as_btrfs(root.parent, tmp_path / "disk", "--label", "pool"))) == essence(expected)


def test_what_is_on_another_disk_is_unknown_and_an_ova_may_hold_that_disk(tmp_path):
    root = containerd_node(tmp_path / "root", BROKEN | {"/etc/fstab": "/dev/sdb /var ext4 defaults 0 0\n"})
    expected, var = audit(root), as_ext4(split_off(root, "var"), tmp_path / "var")
    alone = inspect(as_ext4(root, tmp_path / "system"))
    assert any("puts it on /dev/sdb" in each["reason"] for each in alone["unknown"])
    assert set(ids(alone, "error")) == {"host.unreadable"}
    described = "".join(f'<File ovf:href="{name}.vmdk" ovf:id="{name}"/>' for name in ("system", "var"))
    (tmp_path / "node.ovf").write_text(f"<Envelope><References>{described}</References></Envelope>")
    with tarfile.open(tmp_path / "node.ova", "w") as ova:
        ova.add(tmp_path / "node.ovf", "node.ovf")
        for image in (var, tmp_path / "system"):
            ova.add(converted(image, image.with_suffix(".vmdk"), *FORMATS["vmdk-stream"]), f"{image.name}.vmdk")
    assert essence(inspect(tmp_path / "node.ova")) == essence(expected)


def test_a_vmdk_with_its_header_at_the_end_as_vmware_writes_it(node, disk, tmp_path):
    image = converted(disk, tmp_path / "image", *FORMATS["vmdk-stream"])
    data = image.read_bytes()
    streamed = data[:56] + b"\xff" * 8 + data[64:] + bytes(-len(data) % 512 + 512) + data[:512] + bytes(512)
    image.write_bytes(streamed)
    assert essence(inspect(image)) == essence(audit(node))
    image.write_bytes(streamed[:-512])
    with pytest.raises(NodereadyError, match="truncated"):
        inspect(image)


def test_a_sparse_disk_in_an_archive_as_compute_engine_takes_it(node, disk, tmp_path):
    tool("tar", "--format=oldgnu", "--sparse", "-czf", tmp_path / "image", "-C", disk.parent, disk.name)
    assert essence(inspect(tmp_path / "image")) == essence(audit(node))


def test_a_backing_file_is_read_only_from_beside_the_image(node, disk, tmp_path):
    converted(disk, tmp_path / "base.qcow2", "qcow2")
    tool("qemu-img", "create", "-f", "qcow2", "-b", "base.qcow2", "-F", "qcow2", tmp_path / "near.qcow2")
    tool("qemu-img", "create", "-f", "qcow2", "-b", disk, "-F", "raw", tmp_path / "far.qcow2")
    assert essence(inspect(tmp_path / "near.qcow2")) == essence(audit(node))
    with pytest.raises(NodereadyError, match="is not a file beside it"):
        inspect(tmp_path / "far.qcow2")


def test_encrypted_disks_and_two_systems_are_refused(node, tmp_path):
    secret = ("--object", "secret,id=key,data=example")
    options = "encrypt.format=aes,encrypt.key-secret=key"
    tool("qemu-img", "create", *secret, "-f", "qcow2", "-o", options, tmp_path / "locked.qcow2", "4M")
    (tmp_path / "luks").write_bytes(b"LUKS\xba\xbe\0\2".ljust(4096, b"\0"))
    twice = {as_ext4(node, tmp_path / name): "" for name in "ab"}
    for image, cause in (
        (tmp_path / "locked.qcow2", "it is encrypted"),
        (partitioned(tmp_path / "locked.raw", "gpt", {tmp_path / "luks": ""}), "partition 1 is encrypted with LUKS"),
        (partitioned(tmp_path / "two.raw", "gpt", twice), "several systems, on partition 1 and partition 2"),
    ):
        with pytest.raises(NodereadyError, match=cause):
            inspect(image)


def test_flatcar_as_a_disk_and_under_root(node, tmp_path):
    expected, root = audit(node), as_flatcar(node, tmp_path / "root", as_squashfs)
    assert essence(audit(root)) == essence(expected)
    usr = as_btrfs(split_off(root, "usr"), tmp_path / "usr")
    parts = {
        as_ext4(write_tree(tmp_path / "old", {"/lib/os-release": "ID=old"}), tmp_path / "old-usr"): FLATCAR_USR
        + ", attrs=48",
        usr: FLATCAR_USR + ", attrs=49",
        as_ext4(root, tmp_path / "system", "-L", "ROOT"): "",
    }
    assert essence(inspect(partitioned(tmp_path / "disk", "gpt", parts))) == essence(expected)


def test_the_deployment_that_real_ostree_made_the_default(node, tmp_path, monkeypatch):
    monkeypatch.setenv("OSTREE_SYSROOT_DEBUG", "mutable-deployments")  # Else they could not be removed.
    sysroot = tmp_path / "sysroot"
    sysroot.mkdir()
    tool("ostree", "admin", "init-fs", sysroot)
    tool("ostree", "admin", "os-init", f"--sysroot={sysroot}", "node")
    for name, plain in (("healthy", containerd_node(tmp_path / "healthy")), ("broken", node)):
        tree = shutil.copytree(plain, tmp_path / f"{name}-commit", symlinks=True)
        write_tree(tree, {"/usr/lib/modules/6.1/vmlinuz": name, "/usr/lib/os-release": "ID=debian\nPRETTY_NAME=Node"})
        (tree / "etc").rename(tree / "usr/etc")
        shutil.rmtree(tree / "var")
        tool("ostree", "commit", f"--repo={sysroot}/ostree/repo", f"--branch={name}", tree)
        tool("ostree", "admin", "deploy", f"--sysroot={sysroot}", "--os=node", name)
        shutil.copytree(plain / "var", sysroot / "ostree/deploy/node/var", symlinks=True, dirs_exist_ok=True)
        assert ids(audit(sysroot)) == ids(audit(plain))
    assert ids(inspect(as_tar(sysroot, tmp_path / "sysroot.tar"))) == ids(audit(node))
    boot = as_ext4(split_off(sysroot, "boot"), tmp_path / "boot")
    parts = {boot: "", as_xfs(sysroot, tmp_path / "system"): ""}
    assert ids(inspect(partitioned(tmp_path / "disk", "gpt", parts))) == ids(audit(node))


@pytest.mark.parametrize("kind", ["docker-archive", "oci-archive", "oci-dir"])
def test_what_podman_saves(node, tmp_path, kind):
    with tempfile.TemporaryDirectory() as run:  # Podman refuses a long path here.
        podman = ("podman", "--root", tmp_path / "store", "--runroot", run, "--storage-driver", "vfs")
        tool(*podman, "import", as_tar(node, tmp_path / "root.tar"), "localhost/node")
        tool(*podman, "save", "--format", kind, "--output", tmp_path / "saved", "localhost/node")
    assert essence(inspect(tmp_path / "saved")) == essence(audit(node))

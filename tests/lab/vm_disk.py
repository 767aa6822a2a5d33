"""The disk of the lab's virtual machine, as a folder: Debian 13, which boots cgroup v2 and cloud-init's newer units."""

import shutil
from pathlib import Path

from lab import cache, programs
from lab.disk import Disk
from lab.shell import run
from tests.support.ansible import CHECKOUT

SUITE = "trixie"
PACKAGES = (
    "linux-image-cloud-amd64,initramfs-tools,zstd,systemd,systemd-sysv,udev,dbus,python3,cloud-init,openssh-server,"
    "sudo,curl,procps,kmod,iproute2,iptables"
)
SET_UP = (
    "systemctl enable systemd-networkd",
    "systemctl mask getty.target",
    "rm -f /etc/systemd/system/timers.target.wants/* /etc/resolv.conf",
    "useradd --create-home --shell /bin/sh --password '*' lab",
)
# QEMU's own network, in which the machine reaches nothing.
FILES = {
    "etc/systemd/network/lab.network": "[Match]\nType=ether\n[Network]\nAddress=192.0.2.15/24\nGateway=192.0.2.2\n"
    "IPv6AcceptRA=no\nLinkLocalAddressing=no\n",
    "etc/resolv.conf": "nameserver 192.0.2.1\n",
    "etc/hostname": "vm\n",
    "etc/hosts": "127.0.0.1 localhost\n192.0.2.15 vm\n",
    "etc/fstab": "/dev/vda / ext4 defaults 0 0\n",
}


def base_archive(more: str) -> Path:
    packages = f"{PACKAGES},{more}"

    def build(folder: Path) -> None:
        hooks = [f'--customize-hook=chroot "$1" sh -c "{command}"' for command in SET_UP]
        run(
            *("mmdebstrap", "--variant=minbase", f"--include={packages}", "--dpkgopt=force-unsafe-io"),
            *("--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-exclude=/usr/share/locale/*"),
            *(*hooks, SUITE, str(folder / "rootfs.tar")),
            timeout=2400,
        )

    return cache.entry("vm", (SUITE, packages, SET_UP), build) / "rootfs.tar"


def unpack_system(root: Path, more: str, key: Path) -> None:
    """With `more` packages, and a new key for the user `lab`."""
    root.mkdir()
    run("tar", "--extract", "--numeric-owner", "--exclude=./dev/*", "--file", base_archive(more), "--directory", root)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    disk = Disk(root)
    disk.overlay(CHECKOUT / "lab/rootfs")
    for name, text in {**FILES, "etc/ssh/lab_authorized_keys": key.with_suffix(".pub").read_text()}.items():
        disk.write(name, text)


def unpack_node(root: Path, kubernetes: str, key: Path) -> None:
    """Debian's containerd as packaged, and a kubelet laid out as kubeadm's packages do. Nothing is prepared yet."""
    unpack_system(root, "conntrack,containerd,runc", key)
    disk = Disk(root)
    disk.overlay(CHECKOUT / "lab/files/kubernetes")
    for program in (programs.kubernetes(kubernetes) / "bin").iterdir():
        shutil.copy(program, root / "usr/bin")
    disk.link("etc/systemd/system/multi-user.target.wants/kubelet.service", "/usr/lib/systemd/system/kubelet.service")

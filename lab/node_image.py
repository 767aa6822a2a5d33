"""The image that every node starts from: Debian's packages and nothing of ours."""

from pathlib import Path

from . import cache
from .shell import PODMAN, LabError, podman, run

SUITE = "bookworm"
PACKAGES = (
    "systemd,systemd-sysv,dbus,python3,cloud-init,openssh-server,sudo,curl,ca-certificates,openssl,procps,kmod,"
    "iproute2,iptables,conntrack,ethtool,socat,containernetworking-plugins,runc,tini,libdevmapper1.02.1,"
    "dnsmasq-base,network-manager,systemd-resolved,isc-dhcp-client,libfaketime"
)
DISABLED = "NetworkManager NetworkManager-wait-online NetworkManager-dispatcher systemd-resolved ssh"
SET_UP = (
    f"systemctl disable {DISABLED}",
    "rm -f /etc/systemd/system/timers.target.wants/* /etc/resolv.conf",
    "groupadd --system docker",
    "useradd --create-home --shell /bin/sh --password '*' lab",
    "mkdir -p /opt/cni && ln -s /usr/lib/cni /opt/cni/bin",
)


def node_archive() -> Path:
    return cache.entry("node", (SUITE, PACKAGES, SET_UP), _build) / "rootfs.tar"


def node_image() -> str:
    """The image's name in Podman, built and imported if need be."""
    archive = node_archive()
    name = f"localhost/nodeready-lab:{archive.parent.name}"
    with cache.locked("import"):
        if run(*PODMAN, "image", "exists", name, check=False).returncode:
            podman("import", archive, name)
    return name


def own_image(name: str) -> str:
    if run(*PODMAN, "image", "exists", "--", name, check=False).returncode:
        raise LabError(f"root's Podman has no image {name}; get it with `sudo podman pull`, `build` or `import`")
    return name


def _build(folder: Path) -> None:
    hooks = [f'--customize-hook=chroot "$1" sh -c "{command}"' for command in SET_UP]
    run(
        *("mmdebstrap", "--variant=minbase", f"--include={PACKAGES}", "--dpkgopt=force-unsafe-io"),
        *("--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-exclude=/usr/share/locale/*"),
        *(*hooks, SUITE, str(folder / "rootfs.tar")),
        timeout=1500,
    )

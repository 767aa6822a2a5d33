"""The files that the `dns`, `accounts` and `host` families read on a usual node."""

from __future__ import annotations

from contextlib import suppress

from .._core.errors import NodereadyError
from .._fs.files import Files
from .._fs.masked import read_masked
from .._host.conf_files import conf_files
from .._host.resolv_conf import HOST_FILE, MANAGER_UPSTREAM, RESOLVED_STUB, RESOLVED_UPSTREAM
from .._systemd.units import Units
from .host import CREDENTIALS, MACHINE_IDS
from .prefetch import fetch, fetch_matching

_READ = """
/etc/fstab /etc/sysctl.conf /etc/nsswitch.conf /etc/systemd/resolved.conf /etc/NetworkManager/NetworkManager.conf
/etc/netplan/*.yaml /etc/systemd/network/*.network /etc/systemd/network/*.network.d/*.conf
/etc/resolvconf/resolv.conf.d/* /etc/systemd/zram-generator.conf /usr/lib/systemd/zram-generator.conf
""".split()
_MASKED = """
/etc/passwd /etc/group /etc/shadow /etc/gshadow /usr/lib/passwd /usr/lib/group /usr/share/baselayout/passwd
/usr/share/baselayout/group /etc/NetworkManager/system-connections/* /run/NetworkManager/system-connections/*
/usr/lib/NetworkManager/system-connections/* /etc/sysconfig/network-scripts/ifcfg-* /etc/network/interfaces
/etc/network/interfaces.d/* /etc/dhcp/dhclient.conf /etc/dhclient.conf
""".split()
_STAT = """
/etc/systemd/system-generators/zram-generator /usr/lib/systemd/system-generators/zram-generator
/etc/kubernetes/bootstrap-kubelet.conf /etc/modules-load.d/nodeready.conf /etc/systemd/network/*
""".split()
_FOLDERS = """
sysctl.d modules-load.d modprobe.d sysusers.d NetworkManager/conf.d systemd/resolved.conf.d
systemd/zram-generator.conf.d
""".split()


def prefetch_host(files: Files, units: Units, purpose: str) -> None:
    fetch_matching(files, (HOST_FILE, RESOLVED_STUB, RESOLVED_UPSTREAM, MANAGER_UPSTREAM, *_READ))
    fetch_matching(files, _STAT, "stat")
    for path in fetch_matching(files, _MASKED, "stat"):
        with suppress(NodereadyError):
            read_masked(files, path)
    for folder in _FOLDERS:
        with suppress(NodereadyError):
            for path in conf_files(files, folder):
                fetch(files, "read", path)
    with suppress(NodereadyError):
        for name in ("systemd-sysctl.service", "swap.target", *dict(units.linked("swap.target", ".wants"))):
            units.get(name)
    if purpose == "image":
        fetch_matching(files, MACHINE_IDS)
        fetch_matching(files, CREDENTIALS, "stat")

"""A sos report. It keeps each file at its own path, and what a command printed under sos_commands/PLUGIN."""

from __future__ import annotations

import json
import re

from ....module_utils._fs.source import Source
from .bundle import SYSTEMD, Bundle
from .journal import STAMP, seconds_of, text_of
from .outputs import Outputs

# What each plugin copies whole, by sos/report/plugins/NAME.py.
_COPIED = {
    "systemd": ("/etc/systemd", "/etc/modules-load.d", *SYSTEMD),
    "kubernetes": ("/etc/kubernetes",),
    "containerd": ("/etc/containerd", "/etc/cni/net.d"),
    "crio": ("/etc/containers", "/etc/crio/crio.conf", "/etc/crio/crio.conf.d"),
    "docker": ("/etc/docker/daemon.json",),
    "system": ("/etc/sysconfig", "/etc/default", "/etc/environment"),
    "kernel": (
        "/etc/sysctl.conf",
        *(f"{top}/{name}.d" for top in ("/etc", "/run", "/lib", "/usr/local/lib") for name in ("sysctl", "modprobe")),
    ),
    "networking": ("/etc/hosts", "/etc/hostname", "/etc/nsswitch.conf"),
    "filesys": ("/etc/fstab",),
    "cloud_init": ("/etc/cloud",),
}
_LEFT_OUT = ("/etc/kubernetes/pki/",)
_JOURNAL = "journalctl_--no-pager_--"


def open_sos_report(files: Source) -> Bundle | None:
    if not files.is_dir("/sos_commands"):
        return None
    local, utc = (_date(text_of(files, f"/sos_commands/date/{name}")) for name in ("date", "date_--utc"))
    mounts = text_of(files, "/proc/mounts")
    outputs = Outputs(
        files,
        units="/sos_commands/systemd/systemctl_list-units",
        processes="/sos_commands/process/ps_aux*",
        packages="/installed-[rd][pe][mb]s",
        statistics="/proc/stat",
        journals={"*": f"/sos_commands/*/{_JOURNAL}unit_{{}}", "": f"/sos_commands/logs/{_JOURNAL}boot"},
        clock=utc or local,
        ahead_of_utc=round((local - utc) / 900) * 900 if local and utc else 0,
        command_line=text_of(files, "/proc/cmdline").split(),
        cgroup_mode=mounts and ("v2" if " /sys/fs/cgroup cgroup2 " in mounts else "v1"),
        left_out=_LEFT_OUT,
    )
    plugins = _plugins(files)
    if outputs.installed and "cloud-init" not in outputs.installed:  # Its plugin then has nothing to copy.
        plugins.add("cloud_init")
    return Bundle("sos report", files, outputs, [path for plugin in plugins for path in _COPIED.get(plugin, ())])


def _plugins(files: Source) -> set[str]:
    """Those that ran to their end. Only the manifest, which sos writes since 4.0, names one that runs no command."""
    try:
        listed = json.loads(text_of(files, "/sos_reports/manifest.json"))["components"]["report"]["plugins"]
        return {name for name, plugin in listed.items() if not plugin.get("timeout_hit")}
    except (ValueError, LookupError):
        return set(files.listdir("/sos_commands"))


def _date(text: str) -> int | None:
    found = re.search(STAMP + r" \S+ ([12]\d{3})", text)
    return seconds_of(int(found[6]), *found.groups()[:5]) if found else None

"""The text that sh runs, and the first calls in it: all that a usual audit needs, or that leads to more."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ...module_utils._collect import dns, first_boot, leases, live
from ...module_utils._collect.named import HOLDS
from ...module_utils._collect.packages import RPM_FOLDERS, RPM_FORMAT
from ...module_utils._collect.paths import Paths
from ...module_utils._collect.recorder import KEY_MATERIAL
from ...module_utils._cri.running import DOCKER_SANDBOXES
from ...module_utils._fs.files import MAX_FILE_BYTES
from ...module_utils._fs.outline import KEPT
from ...module_utils._fs.summary import KNOWN_MODULES
from ...module_utils._host.conf_files import PREFIXES
from ...module_utils._host.daemons import HELPERS, Known
from ...module_utils._ignition.image import BINARIES as IGNITION_BINARIES
from ...module_utils._kubeadm import logs, record
from ...module_utils._live.evidence import DOCKERSHIM, SETTLE_SECONDS
from ...module_utils._live.service import ANSWER_SECONDS
from ...module_utils._logs.lines import JOURNAL_SECONDS, journal_command
from ...module_utils._systemd.launch import BINARY_FOLDERS
from ...module_utils._systemd.units import SEARCH_PATH
from .._boot.shell_files import render
from .answers import MAX_BYTES, Call

_FOLDER = Path(__file__).with_name("shell")
# What the request's own paths leave out, since the collector knows it by itself.
_READ = (
    *leases.PLACES,
    *(f"{folder}{stage}/*" for folder in dns.DISPATCHERS for stage in ("", "/pre-up.d")),
    *("/boot/loader/entries/*.conf", "/boot/grub*/grub.cfg", "/boot/grub*/grubenv", "/etc/default/grub.d/*.cfg"),
    *("/etc/default/grub", "/etc/kernel/cmdline", "/etc/selinux/config", "/lib/modules/*/modules.builtin"),
    *(f"{folder}/systemd/system-preset/*" for folder in PREFIXES),
    record.STATUS_PATH,
)
_STAT = (
    *(first_boot.KEPT, "/ostree/deploy", "/usr/share/flatcar/etc", "/usr/lib/os-release"),
    *(DOCKERSHIM, "/var/log/pods/kube-system_*/*/[.]"),
    *(f"{folder}/[.]" for folder in (*RPM_FOLDERS, "/usr/lib*/systemd", "/var/lib/nodeready/backups")),
)
_PACKAGES = ("systemd", "cloud-init", "ignition")
_OF_THE_KERNEL = (
    "net/unix",
    "net/fib_trie",
    "net/if_inet6",
    "mounts",
    "sys/kernel/hostname",
    "sys/kernel/random/boot_id",
)
# Values that the request to the API server needs, beside those of an outline.
_OF_A_KUBECONFIG = ("proxy-url", "tls-server-name")


def first_calls(request: Mapping[str, Any]) -> Iterator[Call]:
    paths = Paths(*request["paths"])
    daemons = [Known(*fields) for fields in request["daemons"].values()]
    units = [unit for known in daemons for unit in known.units]
    yield ("want_list", "/")
    yield from (("want_units", folder) for folder in SEARCH_PATH)
    yield from (("want_unit", unit) for unit in units)
    conf = [f"{folder}/{name}/*.conf" for folder in PREFIXES for name in paths.conf]
    patterns = {
        "read": (*paths.read, *paths.masked, *conf, *_READ),
        "tree": paths.tree,
        "settings": paths.followed,
        "stat": (*paths.stat, *_STAT),
        "cloud_cfg": ("/etc/cloud/cloud.cfg", "/etc/cloud/cloud.cfg.d/*.cfg"),
        "list": BINARY_FOLDERS,
        "outline": [path for known in daemons for path in known.kubeconfigs],
    }
    yield from (("matching", f"want_{action}", each) for action, given in patterns.items() for each in given)
    yield from (("matching", f"want_{holds}", pattern) for holds, pattern in paths.named)
    packages = sorted({*_PACKAGES, *(name for known in (*daemons, *HELPERS) for name in known.packages)})
    yield ("want_packages", *packages)
    if request["options"].get("has_user_data"):
        yield from (("matching", "want_stamps", pattern) for pattern in IGNITION_BINARIES)
    yield ("want_rpms", RPM_FORMAT, *packages)
    # What the diagnosis of a failed bootstrap starts from.
    yield ("want_tail", record.LOG_PATH)
    yield ("unless_there", record.KUBELET_CONF, "want_tail", logs.CLOUD_INIT_OUTPUT)
    yield from (("if_booted", *call) for call in _of_a_running_node(daemons, request["options"].get("evidence")))


def _of_a_running_node(daemons: list[Known], evidence: bool) -> Iterator[Call]:
    units = [unit for known in daemons for unit in known.units]
    if evidence:
        yield ("wait_for_young", *units)
    yield ("want_services", ",".join(("Id", *live.PROPERTIES)), *units)
    yield ("answer", "run", "10", "systemctl", "show-environment")
    yield from (("answer", "kernel", f"/proc/{name}") for name in _OF_THE_KERNEL)
    of_kubeadm = journal_command("kubeadm.service", 600)
    yield ("unless_there", record.KUBELET_CONF, "answer", "run", str(JOURNAL_SECONDS), *of_kubeadm)
    for known in (known for known in daemons if known.socket):
        yield from (("if_running", unit, f"want_{known.protocol}", known.socket) for unit in known.units)


def script(root: str, mark: str, calls: Iterable[Call]) -> str:
    programs = {f"{path.stem}_awk": _without_comments(path) for path in _FOLDER.glob("*.awk")}
    holds = " ".join(word.replace(r"\b", "^") for pair in HOLDS for word in pair)
    words = {
        "root": root,
        "mark": mark,
        "calls": "\n".join(map(shlex.join, calls)),
        "holds": holds,
        "kept_keys": " ".join(sorted({*KEPT, *_OF_A_KUBECONFIG})),
        "key_material": KEY_MATERIAL.pattern.decode(),
        "modules_pattern": rf"/({'|'.join(KNOWN_MODULES)})\.ko",
        "docker_sandboxes": DOCKER_SANDBOXES,
        "answer_seconds": str(ANSWER_SECONDS),
        "settle_seconds": str(SETTLE_SECONDS),
        "file_bytes": str(MAX_FILE_BYTES + 1),
        "most_bytes": str(MAX_BYTES),
    }
    return render("main.sh", words | programs, folder=_FOLDER)


def _without_comments(path: Path) -> str:
    lines = path.read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if not line.lstrip().startswith("#"))

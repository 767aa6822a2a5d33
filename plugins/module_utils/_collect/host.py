"""The node's side of the `host` family: the running kernel, and the dates of the kubelet's certificate."""

from __future__ import annotations

import base64
import posixpath
import re
import time
from typing import TypedDict

from .._fs.source import Source
from .._host.certificates import find_certificates

MODULES = ("overlay", "br_netfilter")
_SYSCTLS = """
net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables net.bridge.bridge-nf-call-ip6tables vm.overcommit_memory
vm.panic_on_oom kernel.panic kernel.panic_on_oops kernel.keys.root_maxkeys kernel.keys.root_maxbytes
""".split()
_KUBECONFIG = "/etc/kubernetes/kubelet.conf"
_ROTATED = "/var/lib/kubelet/pki/kubelet-client-current.pem"


class RunningKernel(TypedDict):
    container: bool
    sysctls: dict[str, str | None]
    swaps: list[str]
    modules: list[str]
    controllers: list[str]


class ClientCertificate(TypedDict):
    path: str
    not_before: float
    not_after: float
    now: float


def observe_kernel(disk: Source) -> RunningKernel:
    def read(path: str) -> str:
        return (disk.read_text(path) or "").strip()

    mounted = [row[0] for row in map(str.split, read("/proc/cgroups").split("\n")[1:]) if "0" not in row[1::2]]
    return {
        "container": disk.exists("/run/systemd/container"),
        "sysctls": {key: read("/proc/sys/" + key.replace(".", "/")) or None for key in _SYSCTLS},
        "swaps": [line.split()[0] for line in read("/proc/swaps").split("\n")[1:]],
        "modules": [line.partition(" ")[0] for line in read("/proc/modules").split("\n") if line.startswith(MODULES)],
        "controllers": read("/sys/fs/cgroup/cgroup.controllers").split() or mounted,
    }


def built_in_modules(disk: Source) -> list[str]:
    """Those that every installed kernel has built in."""
    lists = [disk.read_text(path) or "" for path in disk.glob("/lib/modules/*/modules.builtin")]
    return [name for name in MODULES if lists and all(f"/{name}.ko" in text for text in lists)]


def client_certificate(disk: Source) -> ClientCertificate | None:
    """The one that kubelet.conf names or holds. Its key is in the same file, so only the dates are sent."""
    config = disk.read_text(_KUBECONFIG) or ""
    named = re.search(r"""client-certificate["']?:[ \t]*["']?([^\s"',}]+)""", config)
    inline = re.search(r"""client-certificate-data["']?:[ \t]*["']?((?:[A-Za-z0-9+/]{4})+)(\w{2,3})?""", config)
    if inline:
        path, pem = _KUBECONFIG, base64.b64decode("".join(inline.groups("")) + "==")
    else:
        path = posixpath.join(posixpath.dirname(_KUBECONFIG), named.group(1)) if named else _ROTATED
        pem = disk.read_bytes(path) or b""
    for certificate in find_certificates(pem)[:1]:
        start, end = certificate.not_before.timestamp(), certificate.not_after.timestamp()
        return {"path": path, "not_before": start, "not_after": end, "now": time.time()}
    return None

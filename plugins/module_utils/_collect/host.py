"""The node's side of the `host` family: the running kernel, and the modules that are built in."""

from __future__ import annotations

from typing import TypedDict

from .._fs.source import Source

MODULES = ("overlay", "br_netfilter")
_SYSCTLS = """
net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables net.bridge.bridge-nf-call-ip6tables vm.overcommit_memory
vm.panic_on_oom kernel.panic kernel.panic_on_oops kernel.keys.root_maxkeys kernel.keys.root_maxbytes
""".split()


class RunningKernel(TypedDict):
    container: bool
    sysctls: dict[str, str | None]
    swaps: list[str]
    modules: list[str]
    controllers: list[str]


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

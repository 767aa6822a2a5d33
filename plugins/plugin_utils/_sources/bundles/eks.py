"""A bundle of eks-log-collector.sh (awslabs/amazon-eks-ami). Its files have names of their own, so each is put back."""

from __future__ import annotations

import posixpath
import re
import shlex
from functools import partial

from ....module_utils._fs.source import Source
from ..tree import Tree
from .bundle import SYSTEMD, UNIT_FOLDERS, Bundle
from .outputs import Outputs

_KUBELET = "/etc/kubernetes/kubelet"
_COPIES = {
    "/kubelet/config.json": f"{_KUBELET}/config.json",
    "/kubelet/config.json.d": f"{_KUBELET}/config.json.d",
    "/kubelet/kubelet-config.json": f"{_KUBELET}/kubelet-config.json",
    "/networking/resolv.conf": "/etc/resolv.conf",
    "/storage/fstab.txt": "/etc/fstab",
    "/cni": "/etc/cni/net.d",
}
_DUMP, _UNITS, _KUBECONFIG = (
    "/containerd/containerd-config.txt",
    "/kubelet/kubelet_service.txt",
    "/kubelet/kubeconfig.yaml",
)
_CONTAINERD_CONFIG = "/etc/containerd/config.toml"
_NOT_ON_EKS = ("/etc/kubernetes/kubelet.conf", "/var/lib/kubelet/pki/kubelet-client-current.pem")  # kubeadm's
# Of all the units it holds only the kubelet's, and of the kubelet's flags only those that a process shows.
_UNJUDGED = ("boot.", "host.no_", "kubelet.no_runtime")
_TICKS = 100


def open_eks_bundle(files: Source) -> Bundle | None:
    marks = ("/system/instance-id.txt", "/system/script-params.txt", "/kubelet/kubelet.log")
    if files.is_dir("/etc") or not any(map(files.is_file, marks)):
        return None
    outputs = Outputs(
        files,
        units="/system/services.txt",
        processes="/system/ps.txt",
        packages="/system/pkglist.txt",
        statistics="/system/procstat.txt",
        journals={
            "kubelet.service": "/kubelet/kubelet.log",
            "containerd.service": "/containerd/containerd-log.txt",
            "docker.service": "/docker/docker.log",
        },
    )
    outputs.clock = _clock(outputs.text(outputs.statistics))
    outputs.command_line = "".join(
        re.findall(r"Command line: (.*)", outputs.text("/kernel/dmesg.current"))[-1:]
    ).split()
    mounts = outputs.text("/storage/mounts.txt")
    outputs.cgroup_mode = mounts and ("v2" if " /sys/fs/cgroup type cgroup2 " in mounts else "v1")
    tree = Tree()
    for origin, place in _COPIES.items():
        _copy(files, origin, tree, place)
    stand_ins = _rebuild(tree, outputs)
    complete = (
        *SYSTEMD,
        *_NOT_ON_EKS,
        f"{_KUBELET}/config.json.d",
        *(["/etc/cni/net.d"] if files.is_dir("/cni") else ()),
    )
    gaps = {} if outputs.process("kubelet")[0] else {"kubelet.flags": "all the flags of a kubelet that did not run"}
    return Bundle("EKS log bundle", tree, outputs, complete, stand_ins=stand_ins, unjudged=_UNJUDGED, gaps=gaps)


def _clock(statistics: str) -> float | None:
    """The boot's time, and every tick that the first processor has counted since."""
    boot = re.search(r"(?m)^btime (\d{1,10})$", statistics)
    ticks = re.search(r"(?m)^cpu0((?: \d{1,12}){8})", statistics)
    return int(boot[1]) + sum(map(int, ticks[1].split())) / _TICKS if boot and ticks else None


def _copy(files: Source, origin: str, tree: Tree, place: str) -> None:
    for path in files.walk(origin) if files.is_dir(origin) else [origin]:
        entry = files.stat(path)
        # The collector writes its own notes among the CNI files, and `cp` gave each file the time of the copy.
        if entry and entry.kind == "file" and "cni-configuration-variables" not in path:
            tree.put(place + path.removeprefix(origin), entry._replace(mtime=0), partial(files.open, path))


def _usual_arguments(tree: Tree) -> str:
    """Those that every EKS image passes. The others are known only from a running kubelet."""
    config = f"{_KUBELET}/{'kubelet-' if tree.exists(f'{_KUBELET}/kubelet-config.json') else ''}config.json"
    folder = f" --config-dir={config}.d" if tree.exists(f"{config}.d") else ""
    return f"--kubeconfig=/var/lib/kubelet/kubeconfig --config={config}{folder}"


def _rebuild(tree: Tree, outputs: Outputs) -> dict[str, str]:
    """Adds the files that the bundle tells of and does not hold. Gives those that are not word for word the node's."""
    parts = re.split(r"(?m)^# (/\S+/kubelet\.service(?:\.d/[^\s/]+)?|/\S+/service\.d/[^\s/]+)\n", outputs.text(_UNITS))
    for path, text in zip(parts[1::2], parts[2::2], strict=True):
        tree.put_text(posixpath.normpath(path), text)
    made: dict[str, tuple[str, str]] = {}
    for name, program in (("kubelet", "kubelet"), ("containerd", "containerd"), ("docker", "dockerd")):
        unit, argv = f"{name}.service", outputs.process(program)[1]
        is_there = name == "kubelet" or argv or unit in outputs.states or (name == "containerd" and outputs.text(_DUMP))
        if is_there and not any(tree.exists(f"{folder}/{unit}") for folder in UNIT_FOLDERS):
            command = shlex.join(argv).replace("%", "%%") or f"/usr/bin/{program}"
            command = command if argv or name != "kubelet" else f"{command} {_usual_arguments(tree)}"
            made[f"/usr/lib/systemd/system/{unit}"] = (f"[Service]\nExecStart={command}\n", "")
    arguments = " ".join(outputs.process("kubelet")[1][1:]) or _usual_arguments(tree)
    made["/etc/eks/kubelet/environment"] = (f"NODEADM_KUBELET_ARGS={shlex.quote(arguments)}\n", "")
    if tree.exists(f"{_KUBELET}/config.json"):
        made["/etc/systemd/system/nodeadm-config.service"] = ("[Service]\nExecStart=/usr/bin/nodeadm\n", "")
    elif tree.exists(f"{_KUBELET}/kubelet-config.json"):
        made["/etc/eks/bootstrap.sh"] = ("", "")
    if re.search(r"(?m)^version = \d", dump := outputs.text(_DUMP)):
        # The dump has its imports merged in already, and may start with a warning.
        made[_CONTAINERD_CONFIG] = (re.sub(r'(?m)^(?:imports = .*|time=".*|WARN\[.*)', "", dump), _DUMP[1:])
    if outputs.text(_KUBECONFIG) or outputs.text(outputs.journals["kubelet.service"]):  # A kubelet was set up.
        made["/var/lib/kubelet/kubeconfig"] = (outputs.text(_KUBECONFIG), "")
    for path, (text, _) in made.items():
        tree.put_text(path, text)
    return {path: origin for path, (_, origin) in made.items()}

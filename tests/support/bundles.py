"""Small support bundles, laid out as their collectors' sources say."""

import shutil
from datetime import UTC, datetime

from .nodes import CONFIG_YAML, FLAGS_ENV
from .trees import write_tree

NOW = datetime(2026, 1, 1, 0, 30, tzinfo=UTC).timestamp()
_SOS_COPIES = (
    *("etc/systemd", "usr/lib/systemd/system", "etc/containerd", "etc/cni", "etc/kubernetes", "etc/default"),
    *("etc/os-release", "etc/fstab", "etc/resolv.conf", "etc/hostname", "etc/sysctl.d", "etc/modules-load.d"),
    *(CONFIG_YAML[1:], FLAGS_ENV[1:]),
)
_EKS_ARGUMENTS = "--config=/etc/kubernetes/kubelet/config.json --kubeconfig=/var/lib/kubelet/kubeconfig"
EKS_CONTAINERD = """\
imports = ["/etc/containerd/config.toml"]
version = 2
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  SystemdCgroup = true
"""


def journal(lines, hours_ahead=0):
    """Each line is how many seconds ago it was logged, by whom, and its text."""
    stamps = (datetime.fromtimestamp(NOW - ago + 3600 * hours_ahead, UTC) for ago, _, _ in lines)
    return "".join(f"{at:%b %d %H:%M:%S} node-1 {who}: {text}\n" for at, (_, who, text) in zip(stamps, lines))


def good_start(ago=3000):
    version = 'I0101 00:00:00.000000 700 server.go:487] "Kubelet version" kubeletVersion="v1.29.4-eks-1"'
    return [(ago, "systemd[1]", "Started kubelet.service."), (ago, "kubelet[700]", version)]


def crashes(words, ago=(30, 20, 10)):
    return [
        line
        for count, at in enumerate(ago, 1)
        for line in (
            (at, "systemd[1]", f"kubelet.service: Scheduled restart job, restart counter is at {count}."),
            (at, "systemd[1]", "Started kubelet.service."),
            (at - 1, f"kubelet[{900 + count}]", f'E0101 00:00:00.000000 1 run.go:74] "command failed" err="{words}"'),
            (at - 1, "systemd[1]", "kubelet.service: Main process exited, code=exited, status=1/FAILURE"),
        )
    ]


def _outputs(kubelet):
    """`kubelet` is its arguments, or None when it is between two crashes."""
    units = "  containerd.service loaded active running containerd\n  kubelet.service loaded {} kubelet\n"
    commands = {600: "/usr/bin/containerd", **({700: f"/usr/bin/kubelet {kubelet}"} if kubelet else {})}
    rows = (f"root {pid} 1.0 2.0 100 50 ? Ssl 23:40 0:10 {command}\n" for pid, command in commands.items())
    statistics = f"cpu0 100 0 100 399800 0 0 0 0 0 0\nbtime {int(NOW) - 4000}\n"
    return units.format("active running" if kubelet else "activating auto-restart"), "".join(rows), statistics


def sos_report(node, folder, log, *, running=True, hours_ahead=0):
    top = folder / "sosreport-node-1-2026-01-01-abcdefg"
    for name in (name for name in _SOS_COPIES if (node / name).exists()):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        if (node / name).is_dir():
            shutil.copytree(node / name, top / name, symlinks=True, ignore=shutil.ignore_patterns("pki"))
        else:
            shutil.copy(node / name, top / name)
    arguments = f"--kubeconfig=/etc/kubernetes/kubelet.conf --config={CONFIG_YAML}"
    arguments += " --container-runtime-endpoint=unix:///var/run/containerd/containerd.sock"
    units, processes, statistics = _outputs(arguments if running else None)
    dates = {"date": NOW + 3600 * hours_ahead, "date_--utc": NOW}
    commands = {
        "systemd/systemctl_list-units": units,
        "process/ps_auxwww": processes,
        "kubernetes/journalctl_--no-pager_--unit_kubelet": journal(log, hours_ahead),
        **{f"date/{name}": f"{datetime.fromtimestamp(at, UTC):%a %b %e %T UTC %Y}\n" for name, at in dates.items()},
        **{f"{plugin}/output": "" for plugin in ("containerd", "system", "kernel", "filesys")},
    }
    packages = (
        "ii  containerd 1.7.24-1 amd64 runtime\nii  kubeadm 1.29.4-1 amd64 tool\nii  systemd 252.39-1 amd64 init\n"
    )
    files = {"lib": {"link": "usr/lib"}, "installed-debs": packages, "proc/stat": statistics}
    files["proc/mounts"] = "cgroup2 /sys/fs/cgroup cgroup2 rw 0 0\n"
    write_tree(top, files | {f"sos_commands/{name}": text for name, text in commands.items()})
    return folder


def eks_bundle(folder, log, *, running=True, files=None):
    units, processes, statistics = _outputs(_EKS_ARGUMENTS if running else None)
    usual = {
        "system/instance-id.txt": "i-0123456789abcdef0\n",
        "system/services.txt": units,
        "system/ps.txt": processes,
        "system/procstat.txt": statistics,
        "system/pkglist.txt": "containerd-1.7.24-1.amzn2023.0.1.x86_64\nsystemd-252.23-2.amzn2023.x86_64\n",
        "storage/mounts.txt": "cgroup2 on /sys/fs/cgroup type cgroup2 (rw)\n",
        "networking/resolv.conf": "nameserver 192.0.2.53\n",
        "kubelet/kubelet.log": journal(log),
        "kubelet/kubelet_service.txt": "# /etc/systemd/system/kubelet.service\n[Service]\n"
        "EnvironmentFile=/etc/eks/kubelet/environment\nExecStart=/usr/bin/kubelet $NODEADM_KUBELET_ARGS\n",
        "kubelet/config.json": '{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",\n'
        '"cgroupDriver": "systemd", "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock"}\n',
        "kubelet/kubeconfig.yaml": "apiVersion: v1\nkind: Config\n",
        "containerd/containerd-config.txt": EKS_CONTAINERD,
    }
    return write_tree(folder, usual | (files or {}))

"""The container behind a node. What keeps a node away from its host is all here and in rootfs/."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import pod_images, programs
from .disk import Disk
from .shell import ULIMITS, LabError, patient, podman, run
from .spec import NodeSpec

HERE = Path(__file__).parent
FREEZER = Path("/sys/fs/cgroup/freezer")
KUBELET_STATE = "var/lib/kubelet"
# These cannot be on the container's own overlay file system. They are host folders, so they outlive a reboot.
VOLUMES = ("var/lib/containerd", "var/lib/docker", KUBELET_STATE)
MASKED = (
    *("systemd-sysctl.service", "systemd-binfmt.service", "systemd-modules-load.service", "systemd-pstore.service"),
    *("proc-sys-fs-binfmt_misc.automount", "sys-kernel-config.mount", "sys-kernel-debug.mount"),
    *("sys-kernel-tracing.mount", "sys-fs-fuse-connections.mount", "dev-hugepages.mount"),
    *("getty.target", "getty@.service", "console-getty.service", "systemd-udevd.service"),
    *("systemd-udev-trigger.service", "systemd-udevd-control.socket", "systemd-udevd-kernel.socket"),
    *("systemd-journald-audit.socket", "e2scrub_reap.service"),
)

# What a base image must bring, each with its Debian package.
NEEDED = {
    "systemctl": "systemd",
    "python3": "python3",
    "sshd": "openssh-server",
    "sudo": "sudo",
    "useradd": "passwd",
    "findmnt": "util-linux",
    "cloud-init": "cloud-init",
}


def create(container: str, label: str, image: str, spec: NodeSpec, folder: Path, public_key: str) -> None:
    mounts = [f"{source}:{target}:ro" for target, source in _programs(spec).items()]
    mounts += [f"{folder / volume}:/{volume}" for volume in VOLUMES]
    for volume in VOLUMES:
        (folder / volume).mkdir(parents=True)
    podman(
        *("create", "--name", container, "--label", label, "--hostname", spec.name, "--tty", "--pull", "never"),
        *("--network", "none", "--no-hosts", "--http-proxy=false", "--cgroupns", "private", "--systemd=false"),
        *("--memory", spec.memory, "--timeout", f"{patient(spec.lifetime):.0f}", "--pids-limit", "8192"),
        # Under Podman's own parent, all nodes together get the CPU share of one busy process.
        *("--cgroup-parent", "/"),
        # The clock and the kernel's modules are the host's.
        *("--cap-add", "ALL", "--security-opt", "seccomp=unconfined", "--security-opt", "unmask=/sys/fs/cgroup"),
        *("--security-opt", "apparmor=unconfined", "--cap-drop", "SYS_TIME,SYS_MODULE"),
        *ULIMITS,
        *("--env", "container=podman", "--volume", "/dev/null:/dev/kmsg", "--stop-signal", "SIGRTMIN+3"),
        *("--tmpfs", "/run", "--tmpfs", "/tmp:exec,mode=1777", *(f"--volume={mount}" for mount in mounts)),
        # Docker gives each of its containers the console device, and cannot give what it does not have.
        *(["--device-cgroup-rule", "c 5:1 rwm"] if spec.docker else []),
        # Whatever a base image says of these.
        *("--user", "0", "--image-volume", "ignore", "--no-healthcheck", "--entrypoint", "/usr/local/sbin/lab-init"),
        image,
    )
    with mounted(container) as disk:
        if spec.image is None:
            _install_lab(disk, spec, public_key)
            _install_units(disk, spec)
        else:
            _forget_last_boot(disk)
        _personalize(disk, spec)
        run("cp", "--archive", f"{disk.folder(KUBELET_STATE)}/.", folder / KUBELET_STATE)


def commit(container: str, folder: Path, image: str) -> None:
    """Saves a node as an image, with what its kubelet keeps in a volume."""
    with mounted(container) as disk:
        # The folder itself must stay: it is a running node's mount point.
        for stale in disk.folder(KUBELET_STATE).iterdir():
            disk.remove(f"{KUBELET_STATE}/{stale.name}")
        run("cp", "--archive", f"{folder / KUBELET_STATE}/.", disk.folder(KUBELET_STATE))
    podman("commit", "--quiet", container, image)


def remove(*containers: str) -> None:
    command = ("rm", "--force", "--time", "0", "--ignore", *containers)
    try:
        podman(*command)
    except LabError:
        # On cgroup v1 a frozen process dies only once it is thawed. The kill itself can catch runc with a pod frozen.
        for container in containers:
            _thaw(container)
        podman(*command)


def _thaw(container: str) -> None:
    if identity := podman("container", "inspect", "--format", "{{.Id}}", container, check=False):
        for state in sorted(FREEZER.glob(f"libpod-{identity}/**/freezer.state")):
            with suppress(OSError):  # A group can go away once its processes have.
                state.write_text("THAWED")


@contextmanager
def mounted(container: str) -> Iterator[Disk]:
    root = Path(podman("mount", container))
    try:
        yield Disk(root)
    finally:
        podman("unmount", container)


def _programs(spec: NodeSpec) -> dict[str, Path]:
    folders = _runtimes(spec)
    if spec.kubernetes:
        folders.append(programs.kubernetes(spec.kubernetes))
        if spec.kubectl or "control-plane" in spec.images:
            folders.append(programs.kubernetes(spec.kubernetes, "client"))
    mounts = {
        f"/usr/{'sbin' if path.name == 'dockerd' else 'bin'}/{path.name}": path
        for folder in folders
        for path in (folder / "bin").iterdir()
    }
    mounts.update({f"/opt/lab/{name}": programs.by_name(name) for name in spec.programs})
    for name in spec.images:
        mounts.update({f"/opt/lab/images/{path.name}": path for path in pod_images.archives(name, spec.kubernetes)})
    return mounts


def _runtimes(spec: NodeSpec) -> list[Path]:
    wanted = {"containerd": spec.containerd, "docker": spec.docker}
    return [programs.by_name(f"{name}-{version}") for name, version in wanted.items() if version]


def _install_lab(disk: Disk, spec: NodeSpec, public_key: str) -> None:
    lacking = [
        name
        for program, name in NEEDED.items()
        if not any(disk.has(f"/usr/{each}/{program}") for each in ("bin", "sbin"))
    ]
    if lacking:
        raise LabError(f"{spec.name}: {spec.base_image} cannot be a node; install these in it: {' '.join(lacking)}")
    disk.overlay(HERE / "rootfs")
    disk.write("/etc/ssh/lab_authorized_keys", public_key)
    disk.write("/etc/resolv.conf", "nameserver 192.0.2.1\n")
    for unit in MASKED:
        disk.link(f"/etc/systemd/system/{unit}", "/dev/null")


def _install_units(disk: Disk, spec: NodeSpec) -> None:
    for folder in _runtimes(spec):
        for unit in (folder / "units").iterdir():
            disk.write(f"/usr/lib/systemd/system/{unit.name}", unit.read_text())
            target = "sockets" if unit.suffix == ".socket" else "multi-user"
            disk.link(f"/etc/systemd/system/{target}.target.wants/{unit.name}", f"/lib/systemd/system/{unit.name}")
    for part in ("containerd", "docker", "kubernetes"):
        if getattr(spec, part):
            disk.overlay(HERE / "files" / part)
    if spec.kubernetes:
        disk.write("/etc/kubeadm-lab.yaml", _kubeadm_config(spec.kubernetes))


def _kubeadm_config(version: str) -> str:
    text = (HERE / "files/kubeadm-lab.yaml").read_text().replace("RELEASE", programs.KUBERNETES[version])
    if programs.minor(version) < 31:
        text = re.sub(r"(?m)^(dns|proxy): .*\n", "", text.replace("v1beta4", "v1beta3"))
    return text


def _forget_last_boot(disk: Disk) -> None:
    """As an image builder does, so that this boot is a first boot."""
    for leftover in ("/var/lib/cloud", "/var/log/journal", "/var/log/cloud-init.log", "/var/log/cloud-init-output.log"):
        disk.remove(leftover)
    disk.folder("/var/log/journal")
    disk.write("/etc/machine-id", "")


def _personalize(disk: Disk, spec: NodeSpec) -> None:
    disk.write("/etc/hosts", f"127.0.0.1 localhost\n192.0.2.{spec.address} {spec.name}\n")
    if spec.user_data is not None:
        disk.remove("/etc/cloud/cloud-init.disabled")
        disk.write("/var/lib/cloud/seed/nocloud/user-data", spec.user_data)
        disk.write("/var/lib/cloud/seed/nocloud/meta-data", f"instance-id: {spec.name}\n")
    elif spec.image is None:
        disk.write("/etc/cloud/cloud-init.disabled", "")
    for overlay in spec.overlays:
        disk.overlay(Path(overlay))
    for path, text in spec.files.items():
        disk.write(path, text)

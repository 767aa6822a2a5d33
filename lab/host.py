"""What the lab needs from the machine it runs on."""

import os
import shutil
from collections.abc import Mapping

from .shell import LabError

# Command, and the Debian package that has it.
TO_RUN = {"podman": "podman", "runc": "runc", "ip": "iproute2", "nsenter": "util-linux", "ssh": "openssh-client"}
# Only for what the cache does not hold yet.
TO_BUILD = {"mmdebstrap": "mmdebstrap debian-archive-keyring"}
_FEDORA_NAMES = {"iproute2": "iproute", "openssh-client": "openssh-clients", "debian-archive-keyring": "debian-keyring"}
_MICROMAMBA = '"${SHELL}" <(curl -L micro.mamba.pm/install.sh)'
_SUDO = 'sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" molecule test'


def missing_packages(wanted: Mapping[str, str]) -> list[str]:
    return [name for command, packages in wanted.items() if not shutil.which(command) for name in packages.split()]


def require(*, to_build: bool) -> None:
    """Raises LabError with everything that is missing, and the commands that install it."""
    steps = []
    if packages := missing_packages(TO_RUN | (TO_BUILD if to_build else {})):
        on_fedora = shutil.which("dnf") and not shutil.which("apt-get")
        names = " ".join(_FEDORA_NAMES.get(name, name) if on_fedora else name for name in packages)
        steps.append(f"Install the missing packages: sudo {'dnf' if on_fedora else 'apt-get'} install {names}")
    if to_build and not shutil.which("micromamba"):
        steps.append(f"Install micromamba, which fetches Kubernetes, and put it on PATH: {_MICROMAMBA}")
    if os.geteuid():
        steps.append(f"Run as root, because nodes run systemd and container runtimes: {_SUDO}")
    if steps:
        raise LabError("\n".join(["The lab cannot start on this machine yet.", *steps]))


def has_cgroup_v1() -> bool:
    """Nodes share the host's mode. Kubelet 1.18 runs only on v1, and only there is cgroupfs Docker's default."""
    return not os.path.exists("/sys/fs/cgroup/cgroup.controllers")

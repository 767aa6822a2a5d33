"""A disk booted in QEMU, for what a container cannot show: its own kernel, cgroup v2 and negative OOM scores."""

import shlex
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab.shell import LabError, Result, run, wait_until

# Newer features cost the emulator time. So do fine timers, which Go's scheduler sets thousands of times a second.
CPU = "Nehalem"
CHEAP_TO_EMULATE = "highres=off mitigations=off init_on_alloc=0 audit=0"
SSH_CONFIG = """\
Host vm
  HostName 127.0.0.1
  Port {port}
  User lab
  IdentityFile {key}
  IdentitiesOnly yes
  StrictHostKeyChecking no
  UserKnownHostsFile /dev/null
  LogLevel ERROR
  KexAlgorithms curve25519-sha256
  ConnectTimeout 120
"""


@dataclass(frozen=True)
class Machine:
    ssh_config: Path
    pid: int
    boot_seconds: float

    def run(self, script: str, *, check: bool = True, timeout: float = 300) -> Result:
        return run(
            "ssh", "-F", self.ssh_config, "vm", f"sudo sh -ec {shlex.quote(script)}", check=check, timeout=timeout
        )

    def output(self, script: str) -> str:
        return self.run(script).stdout.strip()


def make_disk(root: Path, path: Path, size: str) -> Path:
    run("mke2fs", "-q", "-t", "ext4", "-d", root, path, size, timeout=900)
    return path


@contextmanager
def booted(
    root: Path,
    key: Path,
    folder: Path,
    *,
    ready: str,
    timeout: float = 1800,
    size: str = "3G",
    memory: str = "2G",
    cores: int = 1,
) -> Iterator[Machine]:
    """Yields once the console has shown `ready`. The machine is emulated, so it needs no /dev/kvm."""
    disk, console = make_disk(root, folder / "disk.img", size), folder / "console.log"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "ssh_config").write_text(SSH_CONFIG.format(port=port, key=key))
    console.touch()
    command = [
        *("timeout", str(4 * timeout), "qemu-system-x86_64", "-accel", "tcg", "-cpu", CPU),
        *("-smp", str(cores), "-m", memory),
        *("-display", "none", "-no-reboot", "-serial", f"file:{console}", "-device", "virtio-rng-pci"),
        *("-kernel", str(next(root.glob("boot/vmlinuz-*"))), "-initrd", str(next(root.glob("boot/initrd.img-*")))),
        *("-append", f"root=/dev/vda rw console=ttyS0 systemd.default_timeout_start_sec=900 {CHEAP_TO_EMULATE}"),
        *("-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"),
        # restrict=on: the machine reaches nothing, and only this port reaches the machine.
        *("-nic", f"user,model=virtio-net-pci,restrict=on,net=192.0.2.0/24,hostfwd=tcp:127.0.0.1:{port}-192.0.2.15:22"),
    ]
    began = time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as qemu:
        try:
            wait_until(
                lambda: qemu.poll() is not None or ready.encode() in console.read_bytes(),
                f"the boot in {console}",
                timeout=timeout,
            )
            if qemu.returncode is not None:
                raise LabError(f"QEMU ended with status {qemu.returncode}; see {console}")
            yield Machine(folder / "ssh_config", qemu.pid, time.monotonic() - began)
        finally:
            qemu.terminate()
            disk.unlink()

"""A running node."""

import json
import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import network
from .shell import PODMAN, LabError, Result, is_alive, patient, podman, run, wait_until
from .spec import NodeSpec

if TYPE_CHECKING:
    from testinfra.host import Host


@dataclass(frozen=True)
class Node:
    spec: NodeSpec
    container: str
    switch: str

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def address(self) -> str:
        return f"{network.PREFIX}.{self.spec.address}"

    @property
    def host(self) -> "Host":
        """The node for testinfra, as root."""
        import testinfra  # A scenario that verifies with a playbook need not have it.

        return testinfra.get_host(f"podman://{self.container}")

    def run(self, script: str, *, stdin: str = "", check: bool = True, timeout: float = 300) -> Result:
        """Run a shell script as root; it ends at the first command that fails."""
        command = (*PODMAN, "exec", "--interactive", self.container, "sh", "-ec", script)
        return run(*command, stdin=stdin, check=check, timeout=timeout)

    def output(self, script: str) -> str:
        return self.run(script).stdout.strip()

    def succeeds(self, script: str) -> bool:
        return self.run(script, check=False).returncode == 0

    def read(self, path: str) -> str:
        return self.run(f"cat {shlex.quote(path)}").stdout

    def write(self, path: str, text: str, mode: str = "644") -> None:
        self.run(f"install -D -m {mode} /dev/stdin {shlex.quote(path)}", stdin=text)

    def journal(self, unit: str) -> str:
        return self.output(f"journalctl --boot --no-pager --output cat --unit {shlex.quote(unit)}")

    def console(self) -> str:
        """What the boot printed. An early ordering cycle shows here and nowhere else."""
        return podman("logs", self.container)

    def wait_for(self, script: str, *, timeout: float = 180) -> str:
        """Repeat a script until it succeeds, and return its output."""
        # The loop runs on the node, because entering the node costs more than most checks.
        # A slow machine gets longer pauses, or the checks would starve what they wait for.
        pause = f"sleep {patient(0.3):.1f}"
        loop = f'until out=$(sh -ec {shlex.quote(script)} 2>/dev/null); do {pause}; done; printf %s "$out"'
        result = self.run(f"timeout {patient(timeout)} sh -c {shlex.quote(loop)}", check=False, timeout=timeout + 60)
        if result.returncode:
            last = self.run(f"({script}) 2>&1 || journalctl --no-pager --lines 40", check=False).stdout
            raise LabError(f"{self.name}: waited {patient(timeout):.0f} s for: {script}\n{result.stderr}{last}")
        return result.stdout

    def boot(self) -> None:
        # Between init and start the namespaces exist and nothing runs, so the cable is in before systemd looks.
        podman("init", self.container)
        network.plug_in(self.switch, self.container, self.spec.address or 0, static=self.spec.static_network)
        podman("start", self.container)
        wait_until(lambda: self.succeeds("test -S /run/systemd/private"), f"systemd on {self.name}")
        if self.spec.wait:
            self.wait_for_boot()

    def wait_for_boot(self, *, timeout: float = 180) -> None:
        self.wait_for("systemctl is-system-running | grep -qE 'running|degraded'", timeout=timeout)

    def shut_down(self) -> None:
        monitor = podman("container", "inspect", "--format", "{{.State.ConmonPid}}", self.container)
        podman("stop", "--time", "60", self.container)
        # The monitor tidies up after `podman stop` has returned, and would take the next boot with it.
        wait_until(lambda: not is_alive(monitor), f"Podman to let go of {self.name}")

    def reboot(self) -> None:
        self.shut_down()
        self.boot()

    def add_pod_network(self) -> None:
        """Give pods addresses that work on this node only. A node is not Ready without this."""
        ranges = {"type": "host-local", "subnet": f"10.244.{self.spec.address}.0/24"}
        bridge = {"type": "bridge", "bridge": "cni0", "isDefaultGateway": True, "ipam": ranges}
        self.write(
            "/etc/cni/net.d/lab.conflist", json.dumps({"cniVersion": "0.4.0", "name": "lab", "plugins": [bridge]})
        )

    def load_images(self, *, timeout: float = 180) -> None:
        load = "docker load --quiet --input" if self.spec.docker else "ctr --namespace k8s.io images import"
        self.wait_for("docker version" if self.spec.docker else "ctr version", timeout=timeout)
        self.run(f'for archive in /opt/lab/images/*.tar; do {load} "$archive"; done')

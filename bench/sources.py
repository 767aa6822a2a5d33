"""The playbook `inspect` on a compressed qcow2, against that disk's boot and against a ten times larger disk."""

import os
import resource
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lab.disk import Disk
from tests.lab import inspecting, vm, vm_disk
from tests.lab.packages import prepare_host

READY = "The first boot is over."


class Cost(NamedTuple):
    seconds: float
    processor: float
    mebibytes: float


def memory_of(pid: int) -> float:
    """With its descendants, and shared pages counted once."""
    with suppress(OSError):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = [each for task in Path(f"/proc/{pid}/task").glob("*/children") for each in task.read_text().split()]
        own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
        return own + sum(memory_of(int(each)) for each in children)
    return 0


def children_processor() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def inspect(image: Path) -> Cost:
    began, before, peak = time.monotonic(), children_processor(), 0.0
    with inspecting.start_inspecting(image) as playbook:
        while playbook.poll() is None:
            peak = max(peak, memory_of(playbook.pid))
            time.sleep(0.05)
    assert inspecting.report_on(image)["node"]["kubelet"]["version"].startswith("1.34")
    return Cost(time.monotonic() - began, children_processor() - before, peak)


def boot(root: Path, folder: Path) -> Cost:
    with vm.booted(root, folder / "key", folder, ready=READY) as machine:
        qemu = (
            Path(f"/proc/{machine.pid}/task/{machine.pid}/children").read_text().split()[0]
        )  # It runs under `timeout`.
        times = Path(f"/proc/{qemu}/stat").read_text().rpartition(")")[2].split()[11:13]
        return Cost(machine.boot_seconds, sum(map(int, times)) / os.sysconf("SC_CLK_TCK"), 0)


def main() -> None:
    prepare_host({"qemu-system-x86_64": "qemu-system-x86", "qemu-img": "qemu-utils", "mke2fs": "e2fsprogs"})
    with inspecting.public_folder() as folder:
        root = folder / "root"
        vm_disk.unpack_node(root, "1.34", folder / "key")
        Disk(root).write("var/lib/cloud/seed/nocloud/user-data", f"#cloud-config\nfinal_message: {READY}\n")
        Disk(root).write("var/lib/cloud/seed/nocloud/meta-data", "instance-id: vm\n")
        images = [inspecting.compressed_qcow2(root, folder / f"{size}.qcow2", size) for size in ("3G", "30G")]
        rounds = [[inspect(image) for image in images] for _ in range(3)]
        small, large = (
            min(costs)._replace(mebibytes=max(c.mebibytes for c in costs)) for costs in zip(*rounds, strict=True)
        )
        for image, cost in zip(images, (small, large), strict=True):
            print(f"{image.name}, {image.stat().st_size >> 20} MiB: {cost.seconds:.1f} s, ", end="")
            print(f"{cost.processor:.1f} s of processor time, {cost.mebibytes:.0f} MiB of memory", flush=True)
        print(f"Ten times the disk: {large.seconds / small.seconds:.2f} times the time, ", end="")
        print(f"{large.processor / small.processor:.2f} times the processor time", flush=True)
        booted = boot(root, folder)
    print(f"The boot: {booted.seconds:.0f} s, which is {booted.seconds / small.seconds:.1f} audits; ", end="")
    print(f"{booted.processor:.0f} s of processor time, which is {booted.processor / small.processor:.1f} audits")


if __name__ == "__main__":
    main()

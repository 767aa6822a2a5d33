"""The lab on a host with cgroup v2: a QEMU machine that is handed a filled cache. Run it with `make lab-v2`."""

import os
import shutil
import sys

import pytest

from lab import pod_images, programs
from lab.disk import Disk
from lab.node_image import node_archive
from lab.shell import run
from tests.lab import example, vm, vm_disk
from tests.lab.packages import prepare_host
from tests.support.ansible import CHECKOUT

# What a user installs, but for what only fills the cache.
HOST_PACKAGES = "podman,runc,openssh-client,python3-venv"
LIBRARIES = "ansible-core molecule pytest-testinfra tomlkit"
ENVIRONMENT = "PATH=/opt/venv/bin:$PATH NODEREADY_LAB_CACHE=/opt/cache NO_COLOR=1 COLUMNS=400 LC_ALL=C.UTF-8"
# The machine is emulated, and many times slower than a real one.
ENVIRONMENT += " NODEREADY_LAB_PATIENCE=10 ANSIBLE_TIMEOUT=300"
HOURS = 3 * 3600


def cache_entries():
    archives = [path for name in ("pause", "workload", "control-plane") for path in pod_images.archives(name, "1.34")]
    return {
        *(path.parent for path in (*archives, node_archive())),
        *(programs.kubernetes("1.34", part) for part in ("node", "client", "server")),
        *map(programs.containerd, ("1.6", "1.7", "2.1")),
        *map(programs.debian, ("bookworm", "trixie")),
    }


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    prepare_host({"qemu-system-x86_64": "qemu-system-x86", "mke2fs": "e2fsprogs"})
    folder = tmp_path_factory.mktemp("v2")
    root = folder / "root"
    vm_disk.unpack_system(root, HOST_PACKAGES, folder / "key")
    disk = Disk(root)
    disk.write("/etc/cloud/cloud-init.disabled", "")
    run("cp", "--archive", *cache_entries(), disk.folder("/opt/cache"), timeout=900)
    wheels = ("--python-version", "3.13", "--only-binary", ":all:", "--constraint", CHECKOUT / "requirements/dev.txt")
    run(sys.executable, "-m", "pip", "download", *wheels, "--dest", disk.folder("/opt/wheels"), *LIBRARIES.split())
    collections = example.install(disk.folder("/opt/user"))
    example.copy_project(collections, root / "opt/user/project")
    tracked = run("git", "-C", CHECKOUT, "ls-files").stdout
    run("tar", "--create", "--file", root / "opt/checkout.tar", "-C", CHECKOUT, "--files-from", "-", stdin=tracked)
    with vm.booted(
        root, folder / "key", folder, ready="Multi-User System", size="20G", memory="8G", cores=2
    ) as machine:
        shutil.rmtree(root)
        install = f"/opt/venv/bin/pip install --no-index --find-links /opt/wheels {LIBRARIES}"
        machine.run(f"python3 -m venv /opt/venv; {install}", timeout=HOURS)
        yield machine


def run_in(machine, folder, command):
    result = machine.run(f"cd {folder}; {ENVIRONMENT} {command} 2>&1", check=False, timeout=HOURS)
    return result.returncode, result.stdout + result.stderr


def test_the_machine_has_cgroup_v2_and_can_build_nothing(machine):
    assert machine.output("stat --file-system --format %T /sys/fs/cgroup") == "cgroup2fs"
    assert machine.run("command -v mmdebstrap || command -v micromamba", check=False).returncode != 0


def test_the_example_passes(machine):
    status, output = run_in(
        machine, "/opt/user/project", "ANSIBLE_COLLECTIONS_PATH=/opt/user/collections molecule test"
    )
    assert status == 0 and "3 passed" in output, output


@pytest.mark.parametrize("scenario", os.environ.get("NODEREADY_V2_SCENARIOS", "harness").split())
def test_our_own_scenario_passes(machine, scenario):
    machine.run("mkdir -p /opt/checkout; tar --extract --file /opt/checkout.tar -C /opt/checkout")
    status, output = run_in(machine, "/opt/checkout", f"python -m tests.lab test {scenario}")
    assert status == 0, output


def test_no_node_is_left(machine):
    assert machine.output("podman ps --all --quiet") == ""

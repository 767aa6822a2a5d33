"""A disk that was prepared without booting it, and then its first boot. Run it with `make vm`."""

import json
import os
import shutil

import pytest

from lab.disk import Disk
from lab.shell import run
from tests.lab import inspecting, vm, vm_disk
from tests.lab.packages import prepare_host
from tests.support.ansible import CHECKOUT, run_playbook
from tests.support.modules import audit, run_module

# Debian's unit is ready when started, and protected. This makes it the unit of old images, and slower than cloud-init.
OLD_UNIT = """\
[Service]
Type=simple
OOMScoreAdjust=0
ExecStart=
ExecStart=/bin/sh /usr/local/bin/late /usr/bin/containerd
"""
LATE = 'until systemctl is-active --quiet cloud-config.service; do sleep 3; done\nsleep 60\nexec "$@"\n'
USER_DATA = """\
#cloud-config
runcmd:
- ctr --connect-timeout 5s plugins list >/run/plugins-at-runcmd || true
final_message: The first boot is over.
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    prepare_host({"qemu-system-x86_64": "qemu-system-x86", "qemu-img": "qemu-utils", "mke2fs": "e2fsprogs"})
    folder = tmp_path_factory.mktemp("vm")
    yield folder
    shutil.rmtree(folder / "root", ignore_errors=True)


@pytest.fixture(scope="module")
def disk(folder):
    """The audits of the disk before and after image_prepare."""
    root = folder / "root"
    vm_disk.unpack_node(root, "1.34", folder / "key")
    files = {
        "etc/systemd/system/containerd.service.d/slow.conf": OLD_UNIT,
        "usr/local/bin/late": LATE,
        "var/lib/cloud/seed/nocloud/user-data": USER_DATA,
        "var/lib/cloud/seed/nocloud/meta-data": "instance-id: vm\n",
    }
    for name, text in files.items():
        Disk(root).write(name, text)
    before = audit(root)
    run_playbook(folder, "nodeready.k8s.image", {"disk": root}, variables={"nodeready_gate_timeout": "600"})
    run_module("node_baseline", root, path=str(folder / "baseline.json"))
    return {"before": before, "after": audit(root)}


@pytest.fixture(scope="module")
def qcow2(folder, disk):
    """An ordinary user's audit of the prepared disk, as a compressed qcow2."""
    with inspecting.public_folder() as public:
        image = inspecting.compressed_qcow2(folder / "root", public / "node.qcow2")
        inspecting.start_inspecting(image).wait(timeout=900)
        return inspecting.report_on(image)


@pytest.fixture(scope="module")
def machine(folder, disk):
    with vm.booted(folder / "root", folder / "key", folder, ready="The first boot is over.") as machine:
        machine.run("systemctl is-system-running --wait", check=False)
        yield machine


@pytest.fixture(scope="module")
def live(folder, machine):
    compare = {"path": str(folder / "baseline.json"), "state": "compared"}
    save = {"content": "{{ {'audit': audit, 'drift': drift} | to_json }}", "dest": "/run/results.json"}
    tasks = [
        {"nodeready.k8s.node_audit": None, "register": "audit"},
        {"nodeready.k8s.node_baseline": compare, "register": "drift"},
        {"copy": save},
    ]
    (folder / "live.yml").write_text(
        json.dumps([{"hosts": "all", "become": True, "gather_facts": False, "tasks": tasks}])
    )
    environment = os.environ | {
        "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / ".collections"),
        "ANSIBLE_SSH_ARGS": f"-F {machine.ssh_config}",
        "ANSIBLE_PYTHON_INTERPRETER": "/usr/bin/python3",
        "ANSIBLE_PIPELINING": "true",
        "ANSIBLE_TIMEOUT": "120",
    }
    run("ansible-playbook", "--inventory", "vm,", folder / "live.yml", env=environment, timeout=1500)
    return json.loads(machine.output("cat /run/results.json"))


def ids(result):
    return sorted(finding["id"] for finding in result["findings"] if finding["severity"] != "info")


def test_the_disk_needed_preparing(disk):
    cured = ["boot.no_oom_protection", "boot.started_before_ready", "cgroup.driver_mismatch"]
    stays = ["reference.missing"]  # The disk has no CNI plugins.
    assert (ids(disk["before"]), ids(disk["after"])) == (cured + stays, stays)


def test_the_qcow2_gives_the_audit_of_the_folder(disk, qcow2):
    for key in ("findings", "unknown", "readiness", "node"):
        assert qcow2[key] == disk["after"][key]


def test_the_machine_has_cgroup_v2_and_the_newer_cloud_init_units(machine):
    assert machine.output("stat --file-system --format %T /sys/fs/cgroup") == "cgroup2fs"
    assert machine.output("systemctl is-active cloud-init-network.service") == "active"
    assert int(machine.output("systemctl --version").split()[1]) >= 257


def test_runcmd_found_cri_up(machine):
    rows = [line.split() for line in machine.output("cat /run/plugins-at-runcmd").splitlines()]
    assert [row[-1] for row in rows if row[:2] == ["io.containerd.grpc.v1", "cri"]] == ["ok"]
    assert "ready after" in machine.output("journalctl --boot --output cat --identifier nodeready-gate")
    assert "ordering cycle" not in machine.output("journalctl --boot --output cat _PID=1")


def test_the_kernel_spares_the_runtime(machine):
    assert machine.output("cat /proc/$(systemctl show --value --property MainPID containerd)/oom_score_adj") == "-999"


def test_the_audit_of_the_disk_agrees_with_that_of_the_machine(disk, qcow2, live):
    def essence(result):
        sides = [result["node"][side] for side in ("runtime", "kubelet")]
        drivers = [(side["version"], side["cgroup_driver"]["value"], side["cgroup_driver"]["origin"]) for side in sides]
        return ids(result), drivers, result["node"]["cgroup_mode"]["value"], result["node"]["layout"]

    assert essence(live["audit"]) == essence(disk["after"]) == essence(qcow2), live["audit"]["findings"]
    assert live["audit"]["node"]["runtime"]["cgroup_driver"]["running"] == "systemd", live["audit"]["unknown"]
    assert (live["drift"]["findings"], live["drift"]["unknown"]) == ([], [])

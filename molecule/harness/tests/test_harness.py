from dataclasses import replace

import pytest

from lab.container import FREEZER
from lab.host import has_cgroup_v1
from lab.plays import run_tasks
from lab.shell import is_alive, podman

CAP_SYS_MODULE, CAP_SYS_TIME = 16, 25


def test_nodes_boot_without_a_failed_unit(lab):
    for node in lab.nodes():
        assert node.output("systemctl --failed --no-legend") == ""


def test_ansible_logs_in_as_an_ordinary_user(lab):
    results = run_tasks(lab, ["first"], {"who": {"command": "printenv SUDO_USER"}})
    assert results["first"]["who"]["stdout"] == "lab"
    assert lab["first"].host.file("/var/lib/kubelet/mark").user == "root"


def test_nodes_reach_each_other_and_the_gateway_leads_nowhere(lab):
    first, second = lab["first"], lab["second"]
    second.run("systemctl start ssh")
    assert first.wait_for(f"socat -T1 -u TCP:{second.address}:22 -").startswith("SSH-2.0")
    gateway = replace(first, container=first.switch)
    assert gateway.output("ip route") == "192.0.2.0/24 dev lab0 proto kernel scope link src 192.0.2.1"


@pytest.mark.parametrize("path", ["/proc/sys/vm/swappiness", "/proc/sys/kernel/core_pattern", "/sys/kernel"])
def test_the_hosts_kernel_settings_are_read_only(lab, path):
    assert lab["first"].output(f"findmnt --noheadings --output VFS-OPTIONS --target {path}").startswith("ro,")


def test_the_kubelets_kernel_settings_are_plain_files(lab):
    assert lab["first"].output("stat --file-system --format %T /proc/sys/kernel/panic") == "tmpfs"


def test_a_node_cannot_set_the_clock_or_load_modules(lab):
    capabilities = int(lab["first"].output("awk '/CapBnd/ {print $2}' /proc/1/status"), 16)
    assert not capabilities & (1 << CAP_SYS_MODULE | 1 << CAP_SYS_TIME)


def test_a_reboot_keeps_the_disk_and_empties_run(lab):
    node = lab["first"]
    node.run("touch /run/mark")
    node.reboot()
    assert node.read("/var/lib/kubelet/mark") == "first"
    assert not node.host.file("/run/mark").exists
    assert "pause" in node.wait_for("ctr --namespace k8s.io images list --quiet")


def test_a_committed_node_has_a_first_boot(lab):
    machine_id = lab["second"].read("/etc/machine-id")
    user_data = "#cloud-config\nruncmd: [cp /var/lib/kubelet/mark /run/seen]\n"
    node = lab.start(replace(lab.commit("second"), name="fresh", user_data=user_data))
    assert node.wait_for("cat /run/seen") == "second"
    assert node.read("/etc/machine-id") != machine_id


@pytest.mark.skipif(not has_cgroup_v1(), reason="on cgroup v2 a frozen process can be killed")
def test_a_node_with_a_frozen_process_can_be_removed(lab):
    node, group = lab["first"], "/sys/fs/cgroup/freezer/paused"
    node.run(f"mkdir {group}; systemctl show --value --property MainPID systemd-journald >{group}/cgroup.procs")
    node.run(f"echo FROZEN >{group}/freezer.state")
    node.wait_for(f"grep FROZEN {group}/freezer.state")
    identity = podman("container", "inspect", "--format", "{{.Id}}", node.container)
    (frozen,) = (FREEZER / f"libpod-{identity}/paused/cgroup.procs").read_text().split()
    lab.remove("first")
    # Podman forgets a container at the second try, whatever still runs in it.
    assert not is_alive(frozen)

"""A flag that reaches the kubelet through systemd's own variables."""

from lab.plays import run_module

FLAG = "--cgroup-driver=cgroupfs"


def test_set_environment_decides_the_driver_until_the_next_reboot(lab):
    node = lab["node"]
    assert not run_module(lab, "node", "cgroup_driver")["failed"]
    node.run("touch /etc/default/kubelet; mv /etc/default/kubelet /run/aside")
    node.run(f"systemctl set-environment 'KUBELET_EXTRA_ARGS=--v=2 {FLAG}'; systemctl restart kubelet")
    try:
        node.wait_for(f"grep -qa -- {FLAG} /proc/$(systemctl show --value -p MainPID kubelet)/cmdline")
        driver = run_module(lab, "node", "node_audit")["node"]["kubelet"]["cgroup_driver"]
        assert (driver["after_restart"], driver["after_reboot"]) == ("cgroupfs", "systemd")
        assert "systemctl set-environment" in driver["origin"]
    finally:
        node.run("systemctl unset-environment KUBELET_EXTRA_ARGS; mv /run/aside /etc/default/kubelet")
        node.run("systemctl restart kubelet")

"""What cannot be found out is unknown, with the reason."""

from lab.plays import run_module, run_tasks


def reasons(result):
    assert not result["failed"], result
    return " ".join(each["reason"] for each in result["unknown"])


def test_a_frozen_runtime_is_a_finding_and_its_driver_is_unknown(lab, node):
    node.run("systemctl kill --kill-whom main --signal STOP containerd")
    try:
        result = run_module(lab, "node", "node_audit")
    finally:
        node.run("systemctl kill --kill-whom main --signal CONT containerd")
    assert any("containerd.service hangs" in each["message"] for each in result["findings"])
    assert "did not say which driver" in reasons(result)


def test_a_node_without_systemd(lab, node):
    # This folder is how every program, systemctl too, tells that systemd runs.
    node.run("mv /run/systemd/system /run/aside")
    try:
        assert "systemd is not running" in reasons(run_module(lab, "node", "node_audit"))
    finally:
        node.run("mv /run/aside /run/systemd/system")


def test_a_run_without_root(lab, node):
    node.run("chmod 600 /var/lib/kubelet/config.yaml")
    modules = ("node_audit", "cgroup_driver")
    results = run_tasks(lab, ["node"], {name: {f"nodeready.k8s.{name}": {}, "become": False} for name in modules})
    assert "run with become" in reasons(results["node"]["node_audit"])
    errors = [each["id"] for each in results["node"]["node_audit"]["findings"] if each["severity"] == "error"]
    assert errors == ["host.unreadable"]
    assert results["node"]["cgroup_driver"]["failed"] and "run with become" in results["node"]["cgroup_driver"]["msg"]

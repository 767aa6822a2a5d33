from pathlib import Path

USER_DATA = Path(__file__).parents[1] / "user-data"


def test_the_role_sets_the_limit_on_open_files(host):
    assert host.check_output("systemctl show --value --property LimitNOFILE containerd") == "16384"


def test_the_audit_finds_no_error(audit):
    assert [each["message"] for each in audit("node")["findings"] if each["severity"] == "error"] == []


def test_a_fresh_machine_joins_and_runs_a_pod(first_boot, lab):
    first_boot("node", USER_DATA.read_text())
    capacity = "kubectl --kubeconfig /etc/kubernetes/admin.conf get node node-fresh -o jsonpath={.status.capacity.pods}"
    assert lab["lab-control"].output(capacity) == "50"

"""A host whose interpreter does not exist, through Ansible itself."""

import json

from tests.support.ansible import run_playbook
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.snippets import BY_IGNITION
from tests.support.trees import read_tree

SAME = ("status", "findings", "unknown", "readiness", "node", "repair")
WITH_A_SECRET = 'version = 2\n[plugins."io.containerd.grpc.v1.cri".registry.configs.a.auth]\npassword = "CANARY"\n'


def test_it_is_audited_like_its_twin_and_is_not_changed(tmp_path):
    root = containerd_node(tmp_path / "root", {CONFIG_TOML: WITH_A_SECRET, **BY_IGNITION})
    before = read_tree(root)
    hosts = {"twin": root, "bare": {"nodeready_root": str(root), "ansible_python_interpreter": "/absent/python3"}}
    repair = {"nodeready.k8s.node_repair": {"root": str(root)}, "when": "inventory_hostname == 'bare'"}
    tasks = [{"import_role": {"name": "nodeready.k8s.audit"}}, repair]
    variables = {"nodeready_report_dir": str(tmp_path), "nodeready_fail_on": "never"}
    printed = run_playbook(tmp_path, tasks, hosts, "-vvv", variables=variables, check=False)

    first, second = json.loads((tmp_path / "report.json").read_text())["hosts"]
    assert [bool(host["repair"].pop("audited_with")) for host in (first, second)] == [False, True]
    assert "The report has the repair of bare, twin as a Butane snippet." in printed
    assert first["findings"]
    assert [first[key] for key in SAME] == [second[key] for key in SAME]
    assert "node_repair needs Python on the node" in printed
    assert "CANARY" not in printed
    assert read_tree(root) == before

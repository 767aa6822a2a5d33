"""playbooks/image.yml and the modules, through real Ansible."""

import json
import re

from tests.support.ansible import run_playbook
from tests.support.modules import audit, drivers, ids
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, UNITS, containerd_node
from tests.support.trees import build_node, load_cases, read_tree

CASES = load_cases("cgroup") | load_cases("boot")
BROKEN = ("gpu-image-moved-docker-config", "containerd-1-import-replaces-section", "containerd-cri-disabled")


def test_check_mode_then_the_fix_then_nothing(tmp_path):
    roots = {name: build_node(tmp_path / name, **CASES[name]) for name in (*BROKEN, "boot-started-is-not-ready")}
    original = {name: read_tree(root) for name, root in roots.items()}
    # image-builder passes every variable as a string.
    variables = {"nodeready_after_write_files": "false", "nodeready_gate_timeout": "77"}

    def run(*options):
        return run_playbook(tmp_path, "nodeready.k8s.image", roots, "--diff", *options, variables=variables)

    planned = run("--check", "-vvv")
    assert "native.cgroupdriver=systemd" in planned and "CANARY" not in planned
    assert {name: read_tree(root) for name, root in roots.items()} == original
    run()
    for root in roots.values():
        result = audit(root)
        assert ids(result, "error") == [] and set(drivers(result).values()) == {"systemd"}
        runs_kubeadm = result["node"]["layout"] != "eksctl"
        assert (b"timeout=77" in read_tree(root).get("/etc/nodeready/gate.sh", b"")) == runs_kubeadm
    assert re.findall(r"changed=(\d+)", run()) == ["0"] * len(roots)


def test_modules_keep_text_as_text_and_secrets_out_of_the_output(tmp_path):
    trap = "{{ lookup('pipe', 'touch evaluated') }}"
    files = {CONFIG_YAML: KUBELET_CONFIG + f'cgroupDriver: systemd\n"{trap}": 1\n'}
    root = containerd_node(tmp_path / "node", files | {f"{UNITS}/kubelet.service.d/\udcff\x1b[2J.conf": "Nice=1\n"})
    original = read_tree(root)

    def task(module, **options):
        return {f"nodeready.k8s.{module}": {"root": "{{ nodeready_root }}", **options}, "register": module}

    tasks = [
        task("node_audit"),
        {"debug": {"msg": "{{ node_audit.findings | map(attribute='message') | join }}"}},
        task("systemd_dropin", unit="containerd.service", name="proxy", settings={"Environment": {"P": "CANARY"}}),
        task("containerd_config", settings={"cri": {"sandbox_image": "mirror.example/pause:3.10"}}, run="both"),
        task("kubelet_config", settings={"maxPods": 9}, run="both"),
        task("node_rollback", run="both"),
        task("systemd_dropin", unit="containerd.service", name="proxy", state="absent"),
        task("cgroup_driver", root=str(tmp_path / "absent")) | {"ignore_errors": True},
    ]
    output = run_playbook(tmp_path, tasks, {"node": root}, "-vvv", "--diff")
    assert json.dumps(trap)[1:-1] in output and not list(tmp_path.rglob("evaluated"))
    assert "CANARY" not in output and "Traceback" not in output and "\x1b" not in output
    assert "is not a directory" in output and "+maxPods: 9" in output
    assert read_tree(root) == original

"""The roles image_baseline and image_verify, through real Ansible."""

import json
from xml.etree import ElementTree

from tests.support.ansible import run_playbook
from tests.support.fleet import read_report, statuses
from tests.support.modules import run_module
from tests.support.nodes import containerd_node, enabled
from tests.support.packer import shipped_variables
from tests.support.trees import build_node, read_tree

LAYERS = ["os", "kubelet", "containerd", "cloud-init"]
PACKAGES = {"kubelet": "1.34.3", "containerd": "1.7.24"}
TRAP = "{{ lookup('pipe', 'touch evaluated') }}"
PROFILE = "etc/NetworkManager/system-connections/eth0.nmconnection"
USER_DATA = f"## template: jinja\n#cloud-config\nbootcmd:\n- echo CANARY {TRAP}\n- systemctl restart containerd\n"


def test_only_images_that_are_sound_and_unchanged_pass(tmp_path):
    roots = {name: build_node(tmp_path / name, LAYERS, PACKAGES) for name in ("new", "same", "drifted", "hangs")}
    for name in ("same", "drifted"):
        for stage in ("base", "image"):
            run_module("node_baseline", roots[name], path=str(tmp_path / f"nodeready-baselines/{name}.{stage}.json"))
    build_node(roots["drifted"], LAYERS, PACKAGES | {"containerd": "1.7.25"})
    (tmp_path / "user-data").write_text(USER_DATA)
    original = {name: read_tree(root) for name, root in roots.items()}
    tasks = [{"include_role": {"name": f"nodeready.k8s.image_{role}"}} for role in ("baseline", "verify")]
    user_data = "{{ lookup('file', 'user-data') if inventory_hostname == 'hangs' else '' }}"

    output = run_playbook(tmp_path, tasks, roots, "-vvv", variables={"nodeready_user_data": user_data}, check=False)

    report = read_report(tmp_path / "nodeready-report")
    assert statuses(report) == {"new": "incomplete", "same": "healthy", "drifted": "error", "hangs": "error"}
    junit = ElementTree.parse(tmp_path / "nodeready-report/junit.xml").getroot()
    assert {suite.get("name") for suite in junit if suite.get("failures") != "0"} == {"drifted", "hangs"}
    assert "This image does not pass. In the base image: containerd went from 1.7.24 to 1.7.25." in output
    assert "This image does not pass. The boot hangs" in output
    assert output.count("failed=1") == 2
    assert "CANARY" not in output + str(report) and not list(tmp_path.rglob("evaluated"))
    recorded = {path.name for path in (tmp_path / "nodeready-baselines").iterdir()}
    assert {"new.base.json", "new.image.json"} <= recorded and "hangs.image.json" not in recorded
    assert {name: read_tree(root) for name, root in roots.items()} == original


def test_the_audit_playbook_takes_versions_and_user_data_as_words(tmp_path):
    roots = {"node": build_node(tmp_path / "node", [*LAYERS, "cgroup-v1"], PACKAGES)}
    (tmp_path / "user-data").write_text(USER_DATA)
    words = "nodeready_versions=kubelet=1.35,containerd=2.1 nodeready_user_data_file=user-data"
    output = run_playbook(tmp_path, "nodeready.k8s.audit", roots, "-e", words, check=False)
    assert "With kubelet 1.35 and containerd 2.1: " in output and "boot.deadlock" in output


def test_a_build_that_a_warning_or_an_unknown_stops_says_why(tmp_path):
    files = {"warned": {"/etc/machine-id": "a" * 32}, "unsure": {"/etc/resolv.conf": None, "/etc/resolv.conf/a": ""}}
    roots = {name: build_node(tmp_path / name, LAYERS, PACKAGES, files[name]) for name in files}
    tasks = [{"include_role": {"name": "nodeready.k8s.image_verify"}}]
    variables = {"nodeready_fail_on": "warning", "nodeready_baseline": "ignore"}
    output = run_playbook(tmp_path, tasks, roots, variables=variables, check=False)
    assert "This image does not pass. /etc/machine-id holds a machine id" in output
    assert "This image does not pass. A check could not run: /etc/resolv.conf: it is a directory" in output


def test_image_builders_targets_share_no_baseline_and_no_report(tmp_path):
    """As Packer passes the shipped variables, for two targets whose build_name is the same."""
    tasks = [{"ansible.builtin.include_role": {"name": "nodeready.k8s.image_verify"}}]
    for builder, containerd in (("qemu", "1.7.24"), ("amazon-ebs", "1.6.20")):
        target = {"build_name": "ubuntu-2404", "kubernetes_semver": "v1.29.4", "kubevirt": "false"}
        words = shipped_variables(target)["ansible_user_vars"]
        root = containerd_node(tmp_path / builder, joined=False, containerd=containerd)
        run_playbook(tmp_path, tasks, {"default": root}, "-e", f"packer_builder_type={builder}", "-e", words)
    names = ["ubuntu-2404-amazon-ebs-v1.29.4", "ubuntu-2404-qemu-v1.29.4"]
    assert sorted(path.parent.name for path in tmp_path.glob("nodeready-report/*/junit.xml")) == names
    assert sorted(path.name for path in tmp_path.glob("nodeready-baselines/*")) == [f"{n}.image.json" for n in names]


def test_a_build_takes_the_variables_that_a_stray_nameservers_remedy_names(tmp_path):
    lease = "lease {\n fixed-address 192.0.2.29;\n option domain-name-servers 192.0.2.26;\n}\n"
    files = {
        **enabled("NetworkManager.service"),
        "/var/lib/NetworkManager/dhclient-eth0.lease": lease,
        f"/{PROFILE}": "[ipv4]\nmethod=auto\ndns=203.0.113.198;\n",
    }
    choices = {
        "unlisted": {"nodeready_nameservers": ["192.0.2.53"]},
        "listed": {"nodeready_nameservers": ["203.0.113.198"]},
        "replaced": {"nodeready_nameservers": ["192.0.2.53"], "nodeready_prepare_repairs": ["dns"]},
        "removed": {"nodeready_follow_dhcp": True, "nodeready_prepare_repairs": ["dns"]},
    }
    hosts = {
        name: {"nodeready_root": str(containerd_node(tmp_path / name, files, joined=False)), **variables}
        for name, variables in choices.items()
    }
    tasks = [{"include_role": {"name": f"nodeready.k8s.image_{role}"}} for role in ("prepare", "verify")]
    run_playbook(tmp_path, tasks, hosts, variables={"nodeready_baseline": "ignore"})
    report = read_report(tmp_path / "nodeready-report")
    assert statuses(report) == dict.fromkeys(hosts, "healthy") | {"unlisted": "warning"}
    kept = {name for name in hosts if "203.0.113.198" in (tmp_path / name / PROFILE).read_text()}
    assert kept == {"unlisted", "listed"}
    assert "-e nodeready_follow_dhcp=true" in json.dumps(report)

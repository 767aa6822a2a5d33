import base64
import io
import json
import re
import tarfile
from dataclasses import replace
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pytest

from lab.host import has_cgroup_v1
from lab.plays import run_playbook, run_tasks
from tests.support.modules import audit

TOML = "/etc/containerd/config.toml"
APPEND = f"""\
## template: jinja
#cloud-config
write_files:
- {{path: /root/token, content: "CANARY {{{{ v1.local_hostname }}}}"}}
- path: {TOML}
  append: true
  content: |
    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
    SystemdCgroup = true
"""
# containerd 2 has no such shim.
OLD_SHIM = f"#!/bin/sh\n: CANARY\nsed -i 's/runc.v2/runc.v1/' {TOML}\nsystemctl restart containerd\n"


def multipart(*parts):
    message = MIMEMultipart()
    for part in parts:
        message.attach(MIMEText(part, "plain"))
    return message.as_string()


JOIN = """\
- path: /root/join.yaml
  content: |
    apiVersion: kubeadm.k8s.io/v1beta4
    kind: JoinConfiguration
    discovery: {file: {kubeConfigPath: /root/CANARY.conf}}
    nodeRegistration: {kubeletExtraArgs: {v: "2"}}
"""
# One boot shows three failures, since the two passes of write_files and runcmd each go on without the others.
FAILING = f"""\
#cloud-config
users: [{{name: deploy, passwd: $6$salt$CANARY}}]
write_files:
{JOIN}- {{path: /root/owned, owner: deploy}}
- {{path: /root/after-owned}}
- {{path: /root/late-owned, owner: deploy, defer: true}}
- {{path: /root/null, content: null, defer: true}}
- {{path: /root/after-null, defer: true}}
runcmd:
- kubeadm join --config /root/join.yaml
"""
FAILURES = ["boot.write_files_stops", "boot.write_files_stops", "boot.kubeadm_config_refused"]
USER_DATA = {
    "failing": FAILING,
    "twice": APPEND,
    "hangs": "#cloud-config\nbootcmd:\n- ': CANARY'\n- systemctl restart containerd\n",
    "replaced": multipart(APPEND, "#cloud-config\nwrite_files: [{path: /root/other}]\n", OLD_SHIM),
}
UPGRADE = {"kubelet": "1.35", "containerd": "2.1"}


@pytest.fixture(scope="module")
def audits(lab, tmp_path_factory):
    """Each user data and the upgrade on the running node, in one play at -vvv; then a first boot with each."""
    folder, node = tmp_path_factory.mktemp("audits"), lab["image"]
    for name, text in USER_DATA.items():
        (folder / name).write_text(text)
    options = {name: {"user_data": f"{{{{ lookup('file', '{folder}/{name}') }}}}"} for name in USER_DATA}
    options |= {"upgrade": {"versions": UPGRADE}}
    options |= {"both": {"versions": {"containerd": "2.1"}, "user_data_file": f"{folder}/replaced"}}
    tasks = [{"nodeready.k8s.node_audit": each, "register": name} for name, each in options.items()]
    results = ", ".join(f"'{name}': {name}" for name in options)
    save = {"content": f"{{{{ {{{results}}} | to_json }}}}", "dest": "/root/audits.json"}
    play = {"hosts": "all", "become": True, "gather_facts": False, "tasks": [*tasks, {"copy": save}]}
    (folder / "play.yml").write_text(json.dumps([play]))
    done = run_playbook(lab, folder / "play.yml", "-vvv")
    found = json.loads(node.read("/root/audits.json"))
    found["seen"] = {"output": done.stdout + done.stderr, "journal": node.output("journalctl --no-pager --output json")}
    image = lab.commit("image")
    lab.start_all(replace(image, name=name, user_data=text, wait=False) for name, text in USER_DATA.items())
    return found


def errors(audit):
    return [finding["id"] for finding in audit["findings"] if finding["severity"] == "error"]


def test_user_data_reaches_neither_the_output_nor_the_journal(audits):
    assert "boot.deadlock" in audits["seen"]["output"]
    assert "nodeready.k8s._collect" in audits["seen"]["journal"]
    assert "CANARY" not in json.dumps(audits)


def test_containerd_fails_at_the_line_foreseen(lab, audits):
    assert errors(audits["twice"]) == ["containerd.broken_config"]
    lab["twice"].wait_for("journalctl --unit containerd | grep 'duplicated tables'")
    assert f"({audits['twice']['findings'][0]['line']}, " in lab["twice"].journal("containerd")


def test_the_boot_hangs_as_foreseen(lab, audits):
    assert errors(audits["hangs"]) == ["boot.deadlock"]
    node = lab["hangs"]
    node.wait_for("pgrep -f '^systemctl restart containerd'")
    node.wait_for("systemctl list-jobs | grep -E 'containerd.service +(re)?start +waiting'")
    assert node.succeeds("systemctl list-jobs | grep -E 'cloud-init.service +start +running'")


def test_the_later_part_replaces_the_list_as_foreseen(lab, audits):
    assert errors(audits["replaced"]) == []
    assert "boot.user_data_replaced" in [finding["id"] for finding in audits["replaced"]["findings"]]
    node = lab["replaced"]
    node.wait_for_boot()
    assert node.succeeds(f"test -e /root/other && ! test -e /root/token && grep runc.v1 {TOML} && ctr version")


def test_write_files_and_kubeadm_stop_as_foreseen(lab, audits):
    assert errors(audits["failing"]) == FAILURES
    node = lab["failing"]
    node.wait_for("test -e /var/lib/cloud/instance/boot-finished")
    owners = node.output("cd /root; stat --format '%n %U' *owned *null 2>/dev/null || true").split("\n")
    assert sorted(owners) == ["late-owned deploy", "owned root"]
    assert re.search("cannot unmarshal.*kubeletExtraArgs", node.read("/var/log/cloud-init-output.log"))
    assert not node.succeeds("kubeadm config validate --config /root/join.yaml")


def test_the_user_data_that_cloud_init_kept_explains_each_node(lab, audits):
    lab["failing"].wait_for("test -e /var/lib/cloud/instance/boot-finished")
    lab["replaced"].wait_for_boot()
    results = run_tasks(lab, ["failing", "replaced"], {"audit": {"nodeready.k8s.node_audit": {}}})
    assert errors(results["failing"]["audit"]) == FAILURES
    assert "boot.user_data_failed" in [finding["id"] for finding in results["failing"]["audit"]["findings"]]
    assert errors(results["replaced"]["audit"]) == []
    assert "CANARY" not in json.dumps(results)


def test_a_node_that_hangs_before_ssh_is_explained_from_its_disk(lab, audits, tmp_path):
    node = lab["hangs"]
    node.wait_for("pgrep -f '^systemctl restart containerd'")
    folders = "etc usr/lib/systemd usr/lib/os-release lib var/lib/cloud"
    node.run(f"tar -C / -cf - {folders} | base64 >/root/disk")
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(node.read("/root/disk")))) as archive:
        archive.extractall(tmp_path, filter="tar")
    found = {each["id"]: each["path"] for each in audit(tmp_path)["findings"]}
    assert found["boot.deadlock"] == "/var/lib/cloud/instance/user-data.txt"


def test_the_upgrade_preview_of_a_running_node(lab, audits):
    on_v1 = has_cgroup_v1()
    assert errors(audits["upgrade"]) == ["kubelet.cgroup_v1_refused"] * on_v1
    assert errors(audits["both"]) == ["containerd.broken_handler"]

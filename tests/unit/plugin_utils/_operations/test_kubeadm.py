import json

import pytest
from ansible_collections.nodeready.k8s.plugins.action.kubeadm import ActionModule
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._core.origin import Origin
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.rules import KUBELET_FAILING
from ansible_collections.nodeready.k8s.plugins.plugin_utils._boot.guard import SCRIPT_PATH
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.live.daemons import NOT_RUNNING
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.runner import Verdict
from ansible_collections.nodeready.k8s.plugins.plugin_utils._operations.kubeadm import with_audit
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.session import Session

from tests.support.fake_kubeadm import JOINED, TOKEN, install_kubeadm, say
from tests.support.modules import LocalTransport, audit, ids, run_module
from tests.support.trees import PROGRAM, build_node, load_cases, read_tree, write_tree

WAITING = "[wait-control-plane] Waiting for the kubelet to boot up the control plane"
LINK = "/usr/local/sbin/kubeadm"
MISMATCH = load_cases("cgroup")["containerd-no-config"]


@pytest.fixture
def node(tmp_path):
    return build_node(tmp_path, **{**MISMATCH, "files": {**MISMATCH.get("files", {}), "/usr/bin/kubeadm": PROGRAM}})


def kubeadm(root, script, socket, check=False, **options):
    arguments = {name: spec.get("default") for name, spec in ActionModule.SPEC.items()}
    arguments |= {"command": "join", "args": f"api:6443 --cri-socket {socket}", "wait_for_runtime": False}
    arguments |= {"root": str(root), "executable": install_kubeadm(root, script), **options}
    return ActionModule.perform(Session(LocalTransport(), "kubeadm", arguments, check, True))


@pytest.fixture
def socket(tmp_path):
    return tmp_path / "none"


def test_the_audit_explains_what_kubeadm_could_not_and_remembers_the_failure(node, socket):
    write_tree(node, {"/etc/kubernetes/kubelet.conf": None})
    script = say(WAITING, f"error: {TOKEN}") + "exit 1"
    result = kubeadm(node, script, socket, command="init", args=f"--cri-socket {socket}", token=TOKEN)
    assert (result["failed"], result["cause"], result["exit_code"]) == (True, "kubeadm.driver_mismatch", 1)
    assert result["msg"].startswith("kubeadm init failed in phase wait-control-plane.")
    assert "cgroup.driver_mismatch" in ids(result)
    assert "kubeadm.failed" in ids(audit(node))
    assert TOKEN not in json.dumps([result, audit(node)])


def test_the_audit_gives_the_line_of_the_error_that_both_quote():
    words = "unknown flag: --no-such-flag"
    located = NOT_RUNNING.found("It exits.", Origin("/etc/default/kubelet", 2), quote=words, remedy="Correct it.")
    for quote, line in ((words, 2), ("another error", None)):
        result = {"phase": "kubelet-start", "findings": [KUBELET_FAILING.found("It fails.", quote=quote).as_dict()]}
        cause = with_audit(result, Verdict((located,), ()))["findings"][0]
        assert (cause["id"], cause["line"]) == ("kubeadm.kubelet_failing", line)


def test_a_worker_of_another_cluster_is_left_alone_with_a_note(tmp_path, socket):
    result = kubeadm(write_tree(tmp_path, JOINED), "exit 1", socket)
    assert (result["changed"], result["state"]) == (False, "joined")
    assert "192.0.2.10:6443, not api:6443" in result["notes"][0]


def test_an_absent_config_fails_except_in_check_mode(tmp_path, socket):
    assert kubeadm(tmp_path, "", socket, check=True, config="/a.yaml")["diff"] == {
        "before": "fresh\n",
        "after": "joined\n",
    }
    with pytest.raises(NodereadyError, match="no such file"):
        kubeadm(tmp_path, "", socket, config="/a.yaml")


def test_the_guard_is_opt_in_and_comes_off_cleanly(node):
    run_module("node_prepare", node)
    before = read_tree(node)
    assert run_module("node_prepare", node, kubeadm_guard=True)["files"] == [SCRIPT_PATH, LINK]
    assert (node / SCRIPT_PATH[1:]).stat().st_mode & 0o111
    assert "kubeadm.guard_bypassed" not in ids(audit(node))
    assert not run_module("node_prepare", node, kubeadm_guard=True)["changed"]
    assert not run_module("node_prepare", node)["changed"]
    run_module("node_prepare", node, kubeadm_guard=False)
    assert read_tree(node) == before


def test_the_guard_never_replaces_kubeadm(node):
    with pytest.raises(NodereadyError, match="never replaces"):
        run_module("node_prepare", node, kubeadm_guard=True, kubeadm_guard_folder="/usr/bin")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("Environment=PATH=/usr/bin:/usr/local/sbin\nExecStart=/etc/kubeadm.sh", "finds /usr/bin/kubeadm"),
        ("ExecStart=/usr/bin/kubeadm join", "by its full path"),
    ],
)
def test_a_path_that_misses_the_guard_is_reported(node, lines, words):
    write_tree(node, {"/etc/systemd/system/kubeadm.service": f"[Service]\n{lines}\n"})
    assert any(words in note for note in run_module("node_prepare", node, kubeadm_guard=True)["notes"])
    assert "kubeadm.guard_bypassed" in ids(audit(node))

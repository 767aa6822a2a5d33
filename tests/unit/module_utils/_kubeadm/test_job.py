import json
import multiprocessing
import os
import signal

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm import job
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.request import Request

from tests.support.fake_kubeadm import (
    ADDING_MEMBER,
    DISCOVERING,
    JOINED,
    KEY,
    PREFLIGHT,
    PULLING,
    RETRYING,
    TOKEN,
    eventually,
    install_kubeadm,
    is_alive,
    say,
)
from tests.support.runtime_server import RuntimeServer, version_reply
from tests.support.trees import read_tree, write_tree

SHORT = 4  # a deadline that is meant to pass, and by which a shell has printed its lines
HALF = {"/etc/kubernetes/bootstrap-kubelet.conf": ""}
# One child ignores SIGTERM, and one has left both its parent and its session.
HANG = "trap '' TERM; sleep 600 & echo $$ $! >pids; (setsid sleep 600 & echo $! >>pids); wait\n"


@pytest.fixture
def run(tmp_path, socket_path, monkeypatch):
    monkeypatch.setattr(job, "_FIRST_PAUSE_SECONDS", 0.01)

    def run(script, check_mode=False, **fields):
        defaults = {"command": "join", "timeout": 120, "socket": socket_path, "wait_for_runtime": False}
        request = Request(**{**defaults, "executable": install_kubeadm(tmp_path, script), **fields})
        return job.run_job(request, check_mode, str(tmp_path))

    return run


def ids(result):
    return [finding["id"].partition(".")[2] for finding in result["findings"]]


def status(root):
    return json.loads((root / "var/lib/nodeready/bootstrap.json").read_text())


def calls(root):
    return (root / "calls").read_text().splitlines() if (root / "calls").exists() else []


def test_success_with_secrets_only_in_a_private_file_that_then_goes(run, tmp_path):
    script = "cp -p run/nodeready/kubeadm.yaml seen\n" + say(f"kubeadm join x --token {TOKEN} \\", KEY, "odd-secret")
    result = run(script, documents=[{"kind": "JoinConfiguration", "token": TOKEN}], secrets=["odd-secret"])
    log = tmp_path / "var/log/nodeready/kubeadm.log"
    assert (result["state"], result["changed"], status(tmp_path)["state"]) == ("joined", True, "succeeded")
    assert calls(tmp_path) == [f"join --config={tmp_path}/run/nodeready/kubeadm.yaml --v=5"]
    assert json.loads((tmp_path / "seen").read_text()[4:])["apiVersion"] == "kubeadm.k8s.io/v1beta4"
    assert {path.stat().st_mode & 0o777 for path in (log, tmp_path / "seen")} == {0o600}
    assert not (tmp_path / "run/nodeready/kubeadm.yaml").exists()
    assert "kubeadm join x --token ********" in log.read_text()
    assert not [secret for secret in (TOKEN[7:], KEY, "odd-secret") if secret in log.read_text()]


def test_the_deadline_ends_the_whole_family(run, tmp_path):
    result = run(
        say(PREFLIGHT, PULLING, "I1225 07:00:01.1 4 checks.go:8] pulling: x.example/etcd:3") + HANG, timeout=SHORT
    )
    assert (result["timed_out"], result["phase"], ids(result)) == (True, "image-pull", ["image_pull_stalled"])
    assert "x.example/etcd:3" in result["findings"][0]["message"]
    assert [is_alive(pid) for pid in (tmp_path / "pids").read_text().split()] == [False] * 3


def test_the_deadline_holds_when_the_module_is_killed(run, tmp_path):
    module = multiprocessing.get_context("fork").Process(target=run, args=(HANG,), kwargs={"timeout": SHORT})
    module.start()
    assert eventually((tmp_path / "pids").exists)
    os.kill(module.pid, signal.SIGKILL)
    assert eventually(lambda: status(tmp_path)["state"] == "failed")
    assert status(tmp_path)["timed_out"]
    assert not any(map(is_alive, (tmp_path / "pids").read_text().split()))


def test_an_etcd_join_is_reported_left_running_and_not_run_twice(run, tmp_path):
    script = say(ADDING_MEMBER) + "for _ in $(seq 2400); do [ -e go ] && exit; sleep 0.1; done"
    result = run(script, timeout=SHORT)
    assert (result["timed_out"], result["left_running"], ids(result)) == (True, True, ["etcd_join_overdue"])
    assert is_alive(result["pid"])
    assert run(script, timeout=1, reset=True)["left_running"]
    (tmp_path / "go").touch()
    assert eventually(lambda: status(tmp_path)["state"] == "succeeded")
    assert len(calls(tmp_path)) == 1


@pytest.mark.parametrize(
    ("lines", "attempts"),
    [
        ([PULLING, "\t[ERROR ImagePull]: failed to pull image x: connection refused"], 3),
        ([PULLING, "\t[ERROR ImagePull]: failed to pull image x: not found"], 1),
        ([DISCOVERING, RETRYING + "dial tcp 192.0.2.1:6443: connect: connection refused"], 3),
        ([DISCOVERING, RETRYING + "connection refused", RETRYING + "could not find a JWS signature in the"], 1),
        ([PREFLIGHT, "\t[ERROR CRI]: container runtime is not running"], 3),
        ([PREFLIGHT, "\t[ERROR CRI]: container runtime is not running", "\t[ERROR Swap]: on"], 1),
        ([ADDING_MEMBER, "error execution phase control-plane-join/etcd: connection refused"], 1),
    ],
)
def test_only_what_is_safe_and_may_pass_is_retried(run, lines, attempts):
    result = run(say(*lines) + "[ $(wc -l <calls) = 3 ]")
    assert (result["runs"], result["exit_code"]) == (attempts, 0 if attempts == 3 else 1)


def test_a_retry_that_is_cut_short_keeps_the_earlier_cause(run):
    refused = say("[ERROR ImagePull]: failed to pull image x: connection refused")
    result = run(say(PULLING) + "[ -e once ] && exec sleep 600\ntouch once\n" + refused + "exit 1", timeout=SHORT)
    assert (result["timed_out"], ids(result)) == (True, ["image_pull_refused"])


@pytest.mark.parametrize(("methods", "cause"), [({}, ["cri_disabled"]), ({"Version": version_reply()}, [])])
def test_kubeadm_runs_only_once_cri_answers(run, tmp_path, socket_path, methods, cause):
    with RuntimeServer(socket_path, methods):
        result = run("", wait_for_runtime=True, timeout=SHORT if cause else 120)
    assert (ids(result), len(calls(tmp_path))) == (cause, 0 if cause else 1)


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        (JOINED, {"reset": True}, ("joined", False, [])),
        (HALF, {}, ("half_joined", False, ["leftovers"])),
        ({**HALF, "/var/lib/etcd/member/snap": ""}, {"reset": True}, ("half_joined", False, ["leftovers"])),
        (HALF, {"reset": True, "check_mode": True}, ("half_joined", True, [])),
        ({}, {"check_mode": True}, ("fresh", True, [])),
    ],
)
def test_these_write_nothing(run, tmp_path, files, options, expected):
    install_kubeadm(write_tree(tmp_path, files), "")
    before = read_tree(tmp_path)
    result = run("", **options)
    assert (result["state"], result["changed"], ids(result)) == expected
    assert read_tree(tmp_path) == before
    assert not (tmp_path / "var/lib/nodeready").exists()


def test_reset_comes_first_when_asked(run, tmp_path):
    write_tree(tmp_path, HALF)
    assert run("rm -rf etc", reset=True)["state"] == "joined"
    assert [call.split()[0] for call in calls(tmp_path)] == ["reset", "join"]


def test_a_late_failure_leaves_a_half_joined_node_although_its_files_look_whole(run, tmp_path):
    write_tree(tmp_path / "staged", JOINED)
    assert run(say("[addons] Applied essential addon: CoreDNS") + "cp -r staged/* .; exit 1")["changed"]
    assert "stopped in phase addon" in run("")["findings"][0]["message"]
    os.utime(tmp_path / "etc/kubernetes/kubelet.conf", (1, 1))  # as after a reset and a join by hand
    assert run("")["state"] == "joined"


def test_a_missing_kubeadm_is_a_message(run):
    with pytest.raises(NodereadyError, match="/absent/kubeadm is not installed"):
        run("", executable="/absent/kubeadm")


def test_a_reset_that_fails_leaves_the_node_half_joined(run, tmp_path):
    write_tree(tmp_path / "staged", JOINED)
    run(say("[addons] Applied essential addon: CoreDNS") + "cp -r staged/* .; exit 1")
    result = run(say(PREFLIGHT) + "exit 1", reset=True)
    assert (result["phase"], run("")["state"]) == ("reset", "half_joined")


def test_check_mode_waits_for_a_bootstrap_that_is_under_way(run, tmp_path, monkeypatch):
    # On a scratch root, no record counts as that of a live process.
    monkeypatch.setattr(job.record, "is_in_progress", lambda status, _files: status.state in ("running", "overdue"))
    write_tree(tmp_path / "staged", JOINED)
    script = "cp -r staged/* .\n" + say(ADDING_MEMBER)
    script += "for _ in $(seq 2400); do [ -e go ] && exit; sleep 0.1; done"
    assert run(script, timeout=SHORT)["left_running"]
    try:
        result = run(script, check_mode=True, timeout=1)
    finally:
        (tmp_path / "go").touch()
    assert (ids(result), result["left_running"]) == (["timed_out"], True)
    assert run(script, check_mode=True)["state"] == "joined"


def test_a_success_that_cannot_be_recorded_is_still_one(run, tmp_path):
    write_tree(tmp_path / "staged", JOINED)
    script = "cp -r staged/* .\n" + say("[addons] Applied")
    script += "until grep -q addon var/lib/nodeready/bootstrap.json; do sleep 0.1; done\n"
    result = run(script + "mkdir var/lib/nodeready/bootstrap.json.new")
    assert (result["state"], run("")["state"]) == ("joined", "joined")

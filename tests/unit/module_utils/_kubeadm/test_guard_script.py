import json
import os
import shutil
import subprocess

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.diagnosis import diagnose
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.evidence import Evidence
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.progress import Progress
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.record import read_status
from ansible_collections.nodeready.k8s.plugins.module_utils._secrets.tokens import mask
from ansible_collections.nodeready.k8s.plugins.plugin_utils._boot.guard_script import guard_script

from tests.support.fake_kubeadm import (
    ADDING_MEMBER,
    DISCOVERING,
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
from tests.support.trees import write_tree

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
WAITING = "[wait-control-plane] Waiting for the kubelet to boot up the control plane"


@pytest.fixture
def guard(tmp_path, socket_path):
    """Runs the guard in a scratch root, where the console and the journal are files."""

    def run(script, *arguments, timeout=120, unit="cloud-final.service", shell="/bin/sh", stdin=""):
        install_kubeadm(tmp_path, script)
        programs = {
            "/sbin/kubeadm": guard_script(timeout, str(tmp_path)),
            "/sbin/systemd-cat": f"#!/bin/sh\ncat >>'{tmp_path}/journal'\n",
            "/sbin/journalctl": "#!/bin/sh\n",
        }
        config = f"nodeRegistration:\r\n  criSocket: 'unix://{socket_path}'\r\n"
        files = {"/proc/self/cgroup": f"0::/system.slice/{unit}\n", "/run/config": config, "/dev/console": ""}
        write_tree(tmp_path, {**programs, **files})
        for path in programs:
            (tmp_path / path[1:]).chmod(0o755)
        return subprocess.run(
            [shell, tmp_path / "sbin/kubeadm", *(arguments or ["join"]), "--config", tmp_path / "run/config"],
            env={"PATH": f"{tmp_path}/sbin:{tmp_path}/usr/bin:{os.defpath}"},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=240,
        )

    with RuntimeServer(socket_path, {"Version": version_reply()}) as run.server:
        yield run


def status(root):
    return read_status(DiskFiles(str(root)))


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
@pytest.mark.parametrize("unit", ["cloud-final.service", "cloud-init-main.service", "kubeadm.service"])
def test_streams_and_exit_code_pass_through(guard, tmp_path, unit, shell):
    done = guard("cat; echo trouble >&2; exit 3", "-v", "4", "init", unit=unit, shell=shell, stdin="given\n")
    assert (done.returncode, done.stdout, done.stderr.splitlines()[0]) == (3, "given\n", "trouble")
    assert (tmp_path / "calls").read_text() == f"-v 4 init --config {tmp_path}/run/config\n"
    assert (status(tmp_path).state, status(tmp_path).command, status(tmp_path).exit_code) == ("failed", "init", 3)
    assert os.listdir(tmp_path / "run") == ["config"]


@pytest.mark.parametrize(
    ("arguments", "unit"),
    [
        (["join"], "ssh.service"),
        (["join"], "not-kubeadm.service"),
        (["token", "create"], "cloud-final.service"),
        (["init", "phase", "certs"], "cloud-final.service"),
        (["init", "--dry-run"], "cloud-final.service"),
    ],
)
def test_anything_else_is_left_alone(guard, tmp_path, arguments, unit):
    assert guard("exit 7", *arguments, unit=unit).returncode == 7
    assert (tmp_path / "calls").read_text() == f"{' '.join(arguments)} --config {tmp_path}/run/config\n"
    assert status(tmp_path) is None


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
def test_the_deadline_ends_the_family_and_says_why_in_three_places(guard, tmp_path, shell):
    hang = "trap '' TERM; setsid sleep 600 & echo $$ $! >pids; (sleep 600 & echo $! >>pids); wait"
    assert guard(say(PREFLIGHT, PULLING) + hang, timeout=4, shell=shell).returncode == 124
    assert eventually(lambda: not any(map(is_alive, (tmp_path / "pids").read_text().split())))
    assert (status(tmp_path).timed_out, status(tmp_path).cause) == (True, "kubeadm.image_pull_stalled")
    for place in ("journal", "dev/console"):
        assert "in phase image-pull. Likely cause: kubeadm.image_pull_stalled" in (tmp_path / place).read_text()


def test_an_etcd_join_is_reported_and_finishes(guard, tmp_path):
    done = guard(say(ADDING_MEMBER) + "until [ -s journal ]; do sleep 0.1; done", timeout=4)
    assert (done.returncode, status(tmp_path).state) == (0, "succeeded")
    assert "kubeadm.etcd_join_overdue" in (tmp_path / "journal").read_text()


def test_kubeadm_still_runs_when_cri_never_answers(guard, tmp_path):
    guard.server.methods.clear()
    assert guard("exit 1", timeout=8).returncode == 1
    assert status(tmp_path).cause == "kubeadm.cri_disabled"


def test_a_crashing_pod_is_named(guard, tmp_path):
    folder = "var/log/pods/kube-system_etcd-node_1f/etcd"
    guard(say(WAITING) + f"sleep 0.1; mkdir -p {folder}; echo 'T stderr F no space' >{folder}/3.log; exit 1")
    assert status(tmp_path).message == "etcd keeps exiting: no space"


@pytest.mark.parametrize(
    ("cause", "lines"),
    [
        ("leftovers", [PREFLIGHT, "\t[ERROR FileAvailable--etc-x]: exists", "\t[ERROR Port-10250]: in use"]),
        ("image_pull_refused", [PULLING, '\t[ERROR ImagePull]: failed to pull image "x\\y": é refused']),
        ("token_invalid", [DISCOVERING, RETRYING + "connection refused", RETRYING + "could not find a JWS signature"]),
        ("endpoint_unresolvable", [DISCOVERING, RETRYING + "dial tcp: lookup x on y: connection refused"]),
        ("no_proxy_missing", [DISCOVERING, RETRYING + 'Get "https://x/api?timeout=10s": Forbidden']),
        ("failed", [WAITING, "no network config found in /etc/cni/net.d", f"error: {TOKEN} http://a:pw@proxy {KEY}"]),
    ],
)
def test_the_guard_and_the_module_agree(guard, tmp_path, cause, lines):
    guard(say(*lines) + "exit 1")
    progress = Progress(lines=map(mask, lines))
    assert (status(tmp_path).cause, status(tmp_path).phase) == (f"kubeadm.{cause}", progress.phase)
    assert diagnose(Evidence("join", progress))[0].id == f"kubeadm.{cause}"
    assert (tmp_path / "var/log/nodeready/kubeadm.log").read_text().splitlines() == list(map(mask, lines))
    assert TOKEN not in json.dumps(status(tmp_path).message) + (tmp_path / "dev/console").read_text()


def test_advice_on_an_errors_own_line_is_left_out_by_both(guard, tmp_path):
    line = "\t[ERROR Port-10250]: in use[preflight] If you know what you are doing, you can make a check non-fatal"
    guard(say(PREFLIGHT, line) + "exit 1")
    assert status(tmp_path).message.endswith("in use")
    assert Progress(lines=[line]).last_lines() == ["[ERROR Port-10250]: in use"]

import json
import os

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import FileProblem
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.last_run import last_run
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.logs import CLOUD_INIT_OUTPUT
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.membership import MANIFESTS, assess
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.record import LOG_PATH, STATUS_PATH, read_status

from tests.support.fake_kubeadm import JOINED, KUBELET_CONF, PREFLIGHT
from tests.support.trees import write_tree

GAVE_UP = f"{PREFLIGHT}\nerror execution phase preflight: errors occurred:\n\t[ERROR FileAvailable--x]: x exists\n"
EMBEDDED = {
    "/etc/kubernetes/kubelet.conf": KUBELET_CONF.replace("client-certificate:", "client-certificate-data:"),
    "/etc/kubernetes/manifests/kube-apiserver.yaml": "",
}


def recorded(**values):
    failure = {"format": 1, "state": "failed", "phase": "discovery", "cause": "kubeadm.token_invalid"}
    return {STATUS_PATH: json.dumps({**failure, **values})}


@pytest.mark.parametrize(
    ("files", "causes"),
    [
        ({}, None),
        (recorded(), ["token_invalid"]),
        (recorded(state="succeeded"), None),
        ({**recorded(), **JOINED}, None),
        ({**recorded(phase="addon", kubelet_conf=1), **JOINED}, None),
        (recorded(state="running", cause=""), ["interrupted"]),
        ({**recorded(source="guard", cause="kubeadm.failed"), LOG_PATH: GAVE_UP}, ["leftovers"]),
        ({CLOUD_INIT_OUTPUT: GAVE_UP}, ["leftovers"]),
        ({CLOUD_INIT_OUTPUT: GAVE_UP + PREFLIGHT}, None),
        ({CLOUD_INIT_OUTPUT: GAVE_UP, **JOINED}, None),
    ],
)
def test_a_failure_counts_until_the_node_has_joined(tmp_path, files, causes):
    found = last_run(DiskFiles(str(write_tree(tmp_path, files))), booted=False)
    assert (found and [cause.partition(".")[2] for cause, _ in found["causes"]]) == causes


@pytest.mark.parametrize(
    ("text", "words"),
    [('{"format": 2}', "newer"), ("{", "not JSON"), ("[]", "no format"), ('{"format": 1, "pid": "x"}', "pid")],
)
def test_a_status_file_that_is_not_ours_is_refused(tmp_path, text, words):
    with pytest.raises(FileProblem, match=words):
        last_run(DiskFiles(str(write_tree(tmp_path, {STATUS_PATH: text}))), booted=False)


@pytest.mark.parametrize(
    ("files", "api_is_up", "state"),
    [
        ({"/etc/kubernetes/pki/ca.crt": "", "/etc/kubernetes/manifests/kube-vip.yaml": ""}, False, "fresh"),
        ({**JOINED, "/etc/kubernetes/bootstrap-kubelet.conf": ""}, False, "joined"),
        ({**JOINED, "/pki.pem": None}, True, "half_joined"),
        (EMBEDDED, False, "half_joined"),
        (EMBEDDED, True, "joined"),
    ],
)
def test_membership_without_a_record(tmp_path, files, api_is_up, state):
    assert assess(DiskFiles(str(write_tree(tmp_path, files))), None, lambda _: api_is_up).state == state


@pytest.mark.parametrize(
    ("record", "manifest_time", "cause"),
    [
        ({"state": "running", "phase": "etcd-join", "cause": "", "kubelet_conf": 300}, 100, "kubeadm.interrupted"),
        ({"phase": "tls-bootstrap", "cause": "kubeadm.timed_out"}, 100, "kubeadm.timed_out"),
        ({"state": "running", "phase": "etcd-join", "cause": "", "kubelet_conf": 150}, 100, None),
        ({"phase": "tls-bootstrap", "cause": "kubeadm.timed_out"}, 290, None),
    ],
    ids=["rebooted", "the kubelet went on alone", "rebooted and joined again", "failed and joined again"],
)
def test_a_control_plane_whose_kubeadm_never_finished_has_not_joined(tmp_path, record, manifest_time, cause):
    write_tree(tmp_path, {**recorded(**record), **JOINED, MANIFESTS[0]: "", "/var/lib/etcd/member/snap": ""})
    for path, seconds in {MANIFESTS[0]: manifest_time, STATUS_PATH: 200, "/etc/kubernetes/kubelet.conf": 300}.items():
        os.utime(tmp_path / path[1:], (seconds, seconds))
    files = DiskFiles(str(tmp_path))
    membership, found = assess(files, read_status(files), lambda _: True), last_run(files, booted=False)
    assert (membership.state, membership.protected) == (("half_joined", True) if cause else ("joined", False))
    assert (found and found["causes"][0][0]) == cause


UUID = "0b1f7c52-3e55-4c0e-9d0e-5a6f3b1c2d4e"


@pytest.mark.parametrize(
    ("command", "pod", "seconds", "is_finished"),
    [
        ("init", f"kube-system_kube-proxy-x7k2p_{UUID}", 300, True),
        ("init", f"kube-system_kube-proxy-x7k2p_{UUID}", 50, False),
        ("init", f"kube-system_coredns-66bc5c9577-9qv4m_{UUID}", 300, False),
        ("init", f"kube-system_etcd-control_{UUID.replace('-', '')}", 300, False),
        ("join", f"kube-system_kube-proxy-x7k2p_{UUID}", 300, False),
    ],
    ids=["finished by hand", "an earlier cluster's pod", "init's own pod", "a static pod", "a join's kubelet went on"],
)
def test_an_init_that_was_finished_by_hand_has_joined(tmp_path, command, pod, seconds, is_finished):
    failure = recorded(command=command, phase="addon", kubelet_conf=100)
    write_tree(tmp_path, {**failure, **JOINED, MANIFESTS[0]: "", f"/var/log/pods/{pod}/main/0.log": ""})
    for path, time in {"/etc/kubernetes/kubelet.conf": 100, STATUS_PATH: 200, f"/var/log/pods/{pod}": seconds}.items():
        os.utime(tmp_path / path[1:], (time, time))
    files = DiskFiles(str(tmp_path))
    assert assess(files, read_status(files), lambda _: True).state == ("joined" if is_finished else "half_joined")
    assert (last_run(files, booted=False) is None) == is_finished

import os
import random
import socket

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm import endpoints
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.diagnosis import diagnose
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.evidence import Crash, Evidence, crashed_pods
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.progress import Progress
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.proxy import proxy_for
from ansible_collections.nodeready.k8s.plugins.module_utils._secrets.tokens import mask

from tests.support.fake_kubeadm import ADDING_MEMBER, DISCOVERING, KEY, PREFLIGHT, RETRYING, TOKEN
from tests.support.trees import write_tree

WAITING = "[wait-control-plane] Waiting for the kubelet to boot up the control plane"
EXPIRED = (
    RETRYING + "x509: certificate has expired or is not yet valid: current time 2030-01-01T00:00:00Z is after 2027"
)
CRASH = Crash("etcd", 3, "/var/log/pods/x/3.log", ("no space left",))


def api(state, ahead=None):
    return endpoints.Reach("192.0.2.10", 6443, state, state, clock_ahead=ahead)


@pytest.mark.parametrize(
    ("lines", "more", "causes"),
    [
        ([DISCOVERING, EXPIRED], {"api": api("answers", 9e7)}, ["clock_skew"]),
        ([DISCOVERING, EXPIRED], {"api": api("answers", 1)}, ["certificate_expired"]),
        ([DISCOVERING], {"api": api("silent")}, ["endpoint_unreachable"]),
        ([DISCOVERING], {"api": api("answers"), "proxy": "p:3128"}, ["no_proxy_missing"]),
        ([DISCOVERING], {"api": api("refused"), "proxy": "p:3128"}, ["endpoint_refused", "no_proxy_missing"]),
        (
            [DISCOVERING, RETRYING + "could not find a JWS signature"],
            {"api": api("answers"), "proxy": "p"},
            ["token_invalid"],
        ),
        ([DISCOVERING, RETRYING + "connection refused", WAITING], {}, ["timed_out"]),
        ([PREFLIGHT, "\t[WARNING CRI]: container runtime is not running"], {}, ["timed_out"]),
        ([PREFLIGHT, "\t[ERROR Port-10250]: Port 10250 is in use"], {}, ["preflight_failed"]),
        ([PREFLIGHT, "[ERROR CRI]: unknown service runtime.v1.RuntimeService"], {}, ["cri_disabled"]),
        (
            ["[preflight] Pulling images", "failed to create new CRI runtime service[preflight] If you know what you"],
            {},
            ["runtime_not_ready"],
        ),
        ([WAITING], {"api": api("silent")}, ["timed_out"]),
        ([ADDING_MEMBER, "error: error execution phase etcd-join: x"], {"api": api("silent")}, ["etcd_join_failed"]),
        ([WAITING], {"api": api("refused")}, ["endpoint_refused"]),
        ([WAITING], {"api": api("refused"), "crashes": (CRASH,)}, ["control_plane_crashing"]),
        ([WAITING], {"kubelet_journal": ("failed to run Kubelet: swap is on",)}, ["kubelet_failing"]),
        ([WAITING], {"kubelet_journal": ("panic: unrecognized feature gate: X",)}, ["kubelet_failing"]),
        ([WAITING], {"kubelet_journal": ("panic: mended since", "it runs", "it still runs")}, ["timed_out"]),
        ([WAITING], {"kubelet_journal": ("failed to get sandbox image x",)}, ["image_pull_refused"]),
        (
            ["[download-certs] Downloading", "error decoding secret data with provided key"],
            {},
            ["certificate_key_invalid"],
        ),
    ],
)
def test_causes(lines, more, causes):
    found = diagnose(Evidence("join", Progress(lines=lines), timed_out=True, **more))
    assert [finding.id for finding in found] == [f"kubeadm.{cause}" for cause in causes]


def test_the_cni_line_and_stack_traces_are_never_the_last_word():
    trace = [
        "k8s.io/kubernetes/cmd/kubeadm/app.Run",
        "\tk8s.io/x/run.go:50",
        "runtime.main",
        "\truntime/asm_amd64.s:17",
    ]
    progress = Progress(lines=[WAITING, "cni config load failed: no network config found in /etc/cni/net.d", *trace])
    assert progress.last_lines() == [WAITING]


@pytest.mark.parametrize(
    ("old", "new", "ended"),
    [([], [0], None), ([], [4], 4), ([], [3, 4], 3), ([4], [5], None), ([4], [6], 6), ([4], [], None)],
)
def test_a_crash_is_a_restart_since_kubeadm_began(tmp_path, old, new, ended):
    folder = "var/log/pods/kube-system_etcd-node_1f/etcd"
    write_tree(tmp_path, {f"{folder}/{n}.log": f"2026-01-01T00:00:00Z stderr F run {n}\n" for n in old + new})
    for number in old:
        os.utime(tmp_path / f"{folder}/{number}.log", (1, 1))
    found = [crash.lines for crash in crashed_pods(DiskFiles(str(tmp_path)), since=100)]
    assert found == ([] if ended is None else [(f"run {ended}",)])


@pytest.mark.parametrize(
    ("host", "exceptions", "direct"),
    [
        ("192.0.2.10", "192.0.2.0/24", True),
        ("192.0.2.10", "192.0.2.1, 192.0.2.*, .10", False),
        ("192.0.2.10", "192.0.2.10:6443", True),
        ("192.0.2.10", "192.0.2.10:443", False),
        ("2001:db8::1", "[2001:db8:0::1]:6443", True),
        ("API.example.org", "example.org", True),
        ("example.org", ".example.org", False),
        ("api.example.org", "*.example.org", True),
        ("badexample.org", "example.org,10.0.0.0/8", False),
        ("api.example.org", "x, *", True),
        ("127.0.0.2", "", True),
    ],
)
def test_no_proxy_is_read_as_go_reads_it(host, exceptions, direct):
    environment = {"https_proxy": "http://user:secret@proxy:3128", "NO_PROXY": exceptions}
    assert proxy_for(host, 6443, environment) == (None if direct else "proxy:3128")


def test_a_probe_tells_a_closed_port_from_a_silent_one():
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        address = f"https://127.0.0.1:{server.getsockname()[1]}"
        assert endpoints.reach(address, 1, "/", 60).state == "refused"
        server.listen()
        assert endpoints.reach(address, 1, "/", 3).state == "silent"


def test_secrets_are_masked_between_any_punctuation_and_names_are_not():
    chance = random.Random(4)
    for _ in range(300):
        before, after = (
            chance.choice(["", " ", '"', "'", "=", "token: "]),
            chance.choice(["", " x", '"', ",", ".", "\\n"]),
        )
        assert TOKEN[7:] not in mask(before + TOKEN + after)
        assert KEY not in mask(before + KEY + after)
    harmless = f"sha256:{KEY} node01.internalexample1.org kubeadm.k8s.io/v1beta4"
    assert mask(harmless) == harmless


def test_a_proxy_that_carried_the_discovery_is_not_blamed_for_a_later_failure():
    lines = [
        DISCOVERING,
        "[kubelet-start] Starting",
        'error execution phase kubelet-start: a Node with name "a" exists',
    ]
    evidence = Evidence("join", Progress(lines=lines), api=api("answers"), proxy="p:3128")
    assert [finding.id for finding in diagnose(evidence)] == ["kubeadm.failed"]
    evidence = Evidence("init", Progress(lines=[WAITING]), api=api("answers"), proxy="p:3128")
    assert [finding.id for finding in diagnose(evidence)] == ["kubeadm.no_proxy_missing"]


@pytest.mark.parametrize("line", [f"tokens: [{TOKEN} {TOKEN} {TOKEN}]", f"{TOKEN},{TOKEN}", "http://a:p@56789abcdef@x"])
def test_no_part_of_a_secret_is_left_beside_another(line):
    assert "56789abcdef" not in mask(line)


def test_a_failure_of_the_first_addon_is_in_that_phase():
    before = '[kubelet-finalize] Updating "/etc/kubernetes/kubelet.conf" to point to a rotatable kubelet client'
    failure = "error: error execution phase addon/coredns: unable to create/update the DNS service"
    assert [Progress(lines=lines).phase for lines in ([before], [before, failure])] == ["kubelet-finalize", "addon"]

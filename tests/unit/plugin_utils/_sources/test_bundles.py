import json
import os

import pytest

from tests.support.bundles import EKS_CONTAINERD, NOW, crashes, eks_bundle, good_start, sos_report
from tests.support.modules import ids
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, FLAGS_ENV, containerd_node
from tests.support.sources import as_tar, inspect

REFUSED = "failed to parse kubelet flag: unknown flag: --made-up token=abcdef.0123456789abcdef"


@pytest.fixture
def sos(tmp_path):
    def make(log, files=None, **more):
        folder = sos_report(containerd_node(tmp_path / "node", files), tmp_path / "report", log, **more)
        for path in folder.rglob("*"):
            os.utime(path, (NOW - 9000, NOW - 9000), follow_symlinks=False)
        return inspect(as_tar(folder, tmp_path / "report.tar.xz", "xz"))

    return make


@pytest.fixture
def eks(tmp_path):
    return lambda log, **more: inspect(as_tar(eks_bundle(tmp_path / "eks", log, **more), tmp_path / "eks.tgz", "gz"))


@pytest.fixture(params=["sos", "eks"])
def bundle(request):
    return request.getfixturevalue(request.param)


def finding(result, name):
    return next(each for each in result["findings"] if each["id"] == name)


def test_a_healthy_node_has_no_fault_and_is_not_called_healthy(bundle):
    result = bundle(good_start())
    assert ids(result) == []
    assert {side: result["node"][side]["version"] for side in ("runtime", "kubelet")} == {
        "runtime": "1.7.24",
        "kubelet": "1.29.4",
    }
    assert {each["state"] for each in result["readiness"]} == {"unknown"}
    reasons = {each["check"]: each["reason"] for each in result["unknown"]}
    assert reasons["reference.daemon_programs"].endswith("the bundle did not collect it")
    assert "become" not in json.dumps(result)


def test_a_crashing_kubelet_is_quoted_with_its_secret_hidden(bundle):
    result = bundle(good_start() + crashes(REFUSED), running=False)
    assert ids(result, "error") == ["unit.not_running"]
    assert "unknown flag: --made-up" in finding(result, "unit.not_running")["quote"]
    assert "0123456789abcdef" not in json.dumps(result)


def test_errors_before_the_last_good_start_are_history(bundle):
    # They fall in the year before, which the journal does not print.
    assert ids(bundle(crashes(REFUSED, (3500, 3400, 3300)) + good_start())) == []


@pytest.mark.parametrize("hours", [-8, 9])
def test_the_journal_is_in_the_nodes_own_time(sos, hours):
    assert ids(sos(good_start() + crashes(REFUSED), running=False, hours_ahead=hours), "error") == ["unit.not_running"]


def test_a_fault_in_a_collected_file_has_its_path(sos):
    result = sos(good_start(), {CONFIG_TOML: "version = 2\n"})
    assert ids(result, "error") == ["cgroup.driver_mismatch"]


@pytest.mark.parametrize("path", [CONFIG_YAML, FLAGS_ENV])
def test_a_file_that_was_not_collected_is_unknown_and_the_log_still_counts(sos, path):
    result = sos(good_start() + crashes(REFUSED), {path: None}, running=False)
    assert ids(result) == ["unit.not_running"]
    assert f"{path}: the bundle did not collect it" in [each["reason"] for each in result["unknown"]]


def test_a_file_that_sos_has_scrubbed_is_unknown(sos):
    cluster = "{server: 'https://192.0.2.10:6443', certificate-authority-data: ***** SCRUBBED BASE64 PEM *****}"
    result = sos(good_start(), {"/etc/kubernetes/kubelet.conf": f"clusters: [{{name: c, cluster: {cluster}}}]\n"})
    assert ids(result) == []
    assert "kubelet.conf: the bundle's collector blanked" in str([each["reason"] for each in result["unknown"]])


def test_the_drivers_of_an_eks_node_are_compared(eks):
    dump = {"containerd/containerd-config.txt": EKS_CONTAINERD.replace("true", "false")}
    mismatch = finding(eks(good_start(), files=dump), "cgroup.driver_mismatch")
    assert (mismatch["path"], mismatch["line"]) == (CONFIG_TOML, 6)
    assert "containerd/containerd-config.txt in the bundle" in mismatch["message"]


@pytest.mark.parametrize(
    "left_out",
    ["kubelet/kubelet_service.txt", "kubelet/config.json", "containerd/containerd-config.txt", "system/services.txt"],
)
def test_an_eks_bundle_without_one_of_its_files_raises_no_alarm(eks, left_out):
    assert ids(eks(good_start(), files={left_out: None})) == []

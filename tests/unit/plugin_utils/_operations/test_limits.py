"""Files that are denied, huge or odd end in an audit that says what it could not do."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Unreadable
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.runner import MAX_RESULTS

from tests.support.modules import audit, ids, repair
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, UNITS, containerd_node

OVERRIDE = f"{UNITS}/kubelet.service.d/20-site.conf"


@pytest.mark.parametrize(
    "denied",
    ["/etc/", f"{UNITS}/", "/usr/local/", "/usr/lib/systemd/system/containerd.service", "/var/lib/kubelet/"],
)
def test_a_path_that_needs_root_gives_unknown_and_one_error(tmp_path, monkeypatch, denied):
    def guarded(method, is_denied):
        def call(self, real):
            if is_denied(real):
                raise Unreadable(real, "permission denied; run with become")
            return method(self, real)

        return call

    def inside(real):
        return denied.endswith("/") and real.startswith(denied)

    containerd_node(tmp_path, {"/usr/local/bin/tool": ""})
    monkeypatch.setattr(DiskFiles, "_lstat", guarded(DiskFiles._lstat, inside))
    monkeypatch.setattr(DiskFiles, "names", guarded(DiskFiles.names, lambda real: inside(real + "/")))
    monkeypatch.setattr(DiskFiles, "content", guarded(DiskFiles.content, lambda real: real == denied))
    result = audit(tmp_path)
    assert ids(result) == ["host.unreadable"] and "run with become" in str(result["unknown"])
    assert not repair(tmp_path, check=True)["changed"]


def test_a_path_that_no_file_system_can_hold_is_a_finding(tmp_path):
    containerd_node(tmp_path, {OVERRIDE: "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --config=/\\ud800\n"})
    assert "kubelet.broken_config" in ids(audit(tmp_path))


@pytest.mark.parametrize(
    "files",
    [
        {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=" + "--cgroup-driver=systemd " * 2500},
        {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=" + "''x" * 50000},
        {OVERRIDE: "[Service]\nEnvironment=A=" + "\\s" * 70000},
        {OVERRIDE: "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet " + "${" * 70000},
    ],
)
def test_a_command_line_past_the_limits_is_unknown(tmp_path, files):
    assert "the limit is" in str(audit(containerd_node(tmp_path, files))["unknown"])


def test_a_check_stops_after_a_stated_number_of_findings(tmp_path):
    keys = "".join(f"key{number}: 1\n" for number in range(3 * MAX_RESULTS))
    result = audit(containerd_node(tmp_path, {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\n{keys}"}))
    assert len(ids(result)) == MAX_RESULTS and f"only the first {MAX_RESULTS}" in str(result["unknown"])


def test_a_pattern_that_multiplies_through_links_is_unknown(tmp_path):
    loops = {f"/srv/{name}": {"link": "."} for name in "abcdefghij"}
    containerd_node(tmp_path, {OVERRIDE: f"[Service]\nEnvironmentFile=-/srv{'/*' * 12}\n", **loops})
    assert "the limit is" in str(audit(tmp_path)["unknown"])


def test_one_environment_file_named_again_and_again_is_unknown(tmp_path):
    files = {OVERRIDE: "[Service]\n" + "EnvironmentFile=/etc/site\n" * 20, "/etc/site": "#" * 500000}
    assert "the limit is" in str(audit(containerd_node(tmp_path, files))["unknown"])


def test_a_file_whose_lines_end_in_carriage_returns_alone_is_unknown(tmp_path):
    files = {"/etc/sysctl.d/99-site.conf": "# site\rnet.ipv4.ip_forward = 0\r"}
    assert "99-site.conf:1: it has a lone carriage return" in str(audit(containerd_node(tmp_path, files))["unknown"])

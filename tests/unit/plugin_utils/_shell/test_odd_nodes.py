"""Trees that are unlike the cases, and shells that answer badly."""

import os
import shutil

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.probes import VERSIONS
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.session import Session
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.collector import ShellCollector

from tests.support.modules import audit, run_module
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, FLAGS_ENV, KUBELET_CONFIG, UNITS, containerd_node
from tests.support.shell import ShellTransport, expected_audit

AWKWARD = "a b'c\"d$(touch made)`touch made`*[\\é"
DROP_INS = f"{UNITS}/kubelet.service.d"
CGROUPFS = f"{KUBELET_CONFIG}cgroupDriver: cgroupfs"
TREES = {
    "awkward names": {
        f"{DROP_INS}/{AWKWARD}.conf": "[Service]\nRestrat=always",
        f"{DROP_INS}/line\nbreak.conf": "[Service]\nRestrat=never\r\n",
        f"{DROP_INS}/-\udcff.conf": b"\xef\xbb\xbf[Service]\0\xff",
        f"/etc/sysctl.d/{AWKWARD}.conf": {"link": f"/mnt/{AWKWARD}/sysctl"},
        f"/mnt/{AWKWARD}/sysctl": "net.ipv4.ip_forward = 0\n",
    },
    "links out and in a loop": {
        CONFIG_YAML: {"link": "../../../../../../../etc/hostname"},
        CONFIG_TOML: {"link": "/etc/containerd/config.toml"},
        "/etc/resolv.conf": {"link": "/proc/self/status"},
    },
    "a file too large": {CONFIG_TOML: "#" * (1024 * 1024 + 1)},
    "a file just small enough": {CONFIG_TOML: "#" * 1024 * 1024},
    "settings far away": {
        FLAGS_ENV: 'KUBELET_KUBEADM_ARGS="--config=/srv/site/kubelet.yaml"\n',
        "/srv": {"link": "var/srv"},
        "/var/srv/site/kubelet.yaml": f"{CGROUPFS}\nresolvConf: /srv/site/resolv.conf\n",
        "/var/srv/site/resolv.conf": "nameserver 127.0.0.53\n",
        CONFIG_TOML: 'version = 2\nimports = ["site/*.toml"]\n',
        "/etc/containerd/site/a.toml": 'version = 2\nimports = ["/srv/site/b.toml"]\n',
        "/var/srv/site/b.toml": "version = 2\nrooot = 1\n",
    },
    "programs without packages": {
        "/var/lib/dpkg/status": None,
        "/usr/bin/kubelet": {"program": b"\x7fELF\0v1.31.2\0go1.22.1\0"},
        "/usr/bin/containerd": {"program": b"#!/usr/bin/absent\r\n\0v1.7.3\0"},
    },
}


@pytest.mark.parametrize("files", TREES.values(), ids=list(TREES))
def test_an_odd_tree_gives_the_same_audit(tmp_path, files):
    root, transport = containerd_node(tmp_path / AWKWARD, files), ShellTransport(cwd=tmp_path)
    result = audit(root, transport=transport)
    assert result == expected_audit(root)
    assert result != expected_audit(containerd_node(tmp_path / "usual"))
    assert len(transport.sent) <= 2
    assert list(tmp_path.rglob("made")) == []


def test_a_fifo_does_not_hang_it(tmp_path):
    os.mkfifo(containerd_node(tmp_path, {CONFIG_YAML: None}) / CONFIG_YAML[1:])
    assert audit(tmp_path, transport=ShellTransport(timeout=120)) == expected_audit(tmp_path)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_which_is_sh_on_coreos_and_flatcar(tmp_path):
    containerd_node(tmp_path, TREES["awkward names"] | TREES["settings far away"])
    assert audit(tmp_path, transport=ShellTransport(("bash", "--posix"))) == expected_audit(tmp_path)


def test_ignition_user_data_is_judged_by_the_nodes_own_ignition(tmp_path):
    binary = {"program": b"\x7fELF ignition/v2/config/v3_0/types ignition/v2/config/v3_1/types"}
    containerd_node(tmp_path, {"/usr/lib/dracut/modules.d/30ignition/ignition": binary})
    user_data, transport = '{"ignition": {"version": "3.4.0"}}', ShellTransport()
    result = audit(tmp_path, user_data=user_data, transport=transport)
    assert result == expected_audit(tmp_path, user_data=user_data)
    assert "30ignition" in str(result["findings"])
    assert len(transport.sent) <= 2


def test_the_linkers_version_wins_over_the_sources_and_the_first_over_the_rest(tmp_path):
    binary = b"text1.7.24+unknowntext\x001.7.24~ds1-6\x00\x001.7.24~ds1\x00"
    containerd_node(tmp_path, {"/var/lib/dpkg/status": None, "/usr/bin/containerd": {"program": binary}})
    session = Session(ShellTransport(), "test", {"root": str(tmp_path)})
    assert session.examine(lambda node: node.fact(VERSIONS))["containerd"]["version"] == "1.7.24~ds1-6"


def test_a_baseline_is_the_same(tmp_path):
    root, path = containerd_node(tmp_path / "root"), str(tmp_path / "baseline.json")
    assert run_module("node_baseline", root, path=path, state="recorded")["changed"]
    assert not run_module("node_baseline", root, path=path, state="recorded", transport=ShellTransport())["changed"]


def test_a_disk_that_a_boot_puts_together_is_refused(tmp_path):
    containerd_node(tmp_path / "ostree/deploy/fcos/deploy/abc.0")
    with pytest.raises(NodereadyError, match="ostree deployments"):
        audit(tmp_path, transport=ShellTransport())


def test_a_root_that_is_no_folder(tmp_path):
    with pytest.raises(NodereadyError, match="is not a directory"):
        audit(tmp_path / "absent", transport=ShellTransport())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda output: output[: len(output) // 2], "did not run to its end"),
        (lambda output: output[:200] + output[400:], "is damaged"),
        (lambda output: output.replace("\n", " tar awk\n", 1), "needs these too: tar awk"),
    ],
)
def test_a_spoilt_answer_is_never_an_audit(tmp_path, spoil, message):
    collect = ShellCollector(lambda script: spoil(ShellTransport().run(script)))
    with pytest.raises(NodereadyError, match=message):
        audit(containerd_node(tmp_path), transport=lambda _, request: collect(request))


def test_a_terminal_and_a_login_message_change_nothing(tmp_path):
    collect = ShellCollector(lambda script: f"Welcome\n{ShellTransport().run(script)}Bye\n".replace("\n", "\r\n"))
    assert audit(containerd_node(tmp_path), transport=lambda _, request: collect(request)) == expected_audit(tmp_path)

"""A host that cannot be judged does not pass."""

import errno
import os

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.host import host_from_result
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.junit import render_junit
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.report import Report

from tests.support.modules import audit, ids
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, FLAGS_ENV, containerd_node, enabled
from tests.support.trees import build_node, write_tree

PACKAGES = {"kubelet": "1.29.4", "containerd": "1.7.24"}


def test_an_empty_folder_or_a_boot_partition_is_no_system(tmp_path):
    assert ids(audit(tmp_path), "error") == ["host.no_system"]
    assert ids(audit(write_tree(tmp_path, {"/EFI/BOOT/BOOTX64.EFI": ""})), "error") == ["host.no_system"]


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (["os"], ["kubelet.not_installed", "host.no_runtime"]),
        (["os", "containerd"], ["kubelet.not_installed"]),
        (["os", "kubelet"], ["host.no_runtime"]),
        (["os", "kubelet", "containerd"], []),
    ],
)
def test_a_node_needs_a_kubelet_and_a_runtime(tmp_path, layers, expected):
    assert ids(audit(build_node(tmp_path, layers, PACKAGES)), "error") == expected


def test_a_runtime_that_we_do_not_know_is_not_called_healthy(tmp_path):
    flags = "KUBELET_KUBEADM_ARGS=--container-runtime-endpoint=unix:///run/isulad.sock\n"
    assert ids(audit(containerd_node(tmp_path, {FLAGS_ENV: flags})), "error") == ["host.no_runtime"]


def test_a_provisioner_may_supply_them_at_the_first_boot(tmp_path):
    build_node(tmp_path, ["os", "containerd"], PACKAGES, enabled("nodeadm-config.service"))
    assert ids(audit(tmp_path), "error") == []


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("packages: [kubelet, kubeadm, containerd]", []),
        ("runcmd: ['curl -sfL https://get.k3s.example | sh -']", []),
        ("runcmd: ['apt-get install -y kubelet']", ["host.no_runtime"]),
        ("packages: [htop]", ["kubelet.not_installed", "host.no_runtime"]),
        ("runcmd: ['systemctl start containerd kubelet']", ["kubelet.not_installed", "host.no_runtime"]),
    ],
)
def test_so_may_user_data(tmp_path, script, expected):
    build_node(tmp_path, ["os", "cloud-init"], {"cloud-init": "22.4.2"})
    result = audit(tmp_path, user_data=f"#cloud-config\n{script}\n")
    assert [each for each in ids(result, "error") if not each.startswith("boot.")] == expected
    assert result["unknown"]


@pytest.mark.parametrize("path", [CONFIG_YAML, CONFIG_TOML, "/etc/fstab"])
def test_a_host_that_needs_root_does_not_pass_without_it(tmp_path, monkeypatch, path):
    """Root is never refused, so the refusal is made here."""
    containerd_node(tmp_path, {"/etc/fstab": ""})
    real_open = os.open

    def refusing(name, *rest, **options):
        if name == f"{tmp_path}{path}":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(name, *rest, **options)

    monkeypatch.setattr(os, "open", refusing)
    (finding,) = (each for each in audit(tmp_path)["findings"] if each["severity"] == "error")
    assert finding["id"] == "host.unreadable" and path in finding["message"]


def test_nor_does_one_whose_runtime_is_past_a_limit(tmp_path):
    assert ids(audit(containerd_node(tmp_path, {CONFIG_TOML: "#" * 2**21})), "error") == ["host.unreadable"]


def test_a_newer_release_is_said_and_fails_nothing(tmp_path):
    result = audit(containerd_node(tmp_path, kubelet="1.99.0", containerd="9.0.0"))
    assert ids(result) == [] and "outside the releases we know" in str(result["unknown"])
    assert {each["state"] for each in result["readiness"]} <= {"predicted", "later"}
    report = Report((host_from_result("a", result),), "warning")
    assert report.failing == [] and "<failure" not in render_junit(report)
    older = host_from_result("a", audit(containerd_node(tmp_path, containerd="1.2.0")))
    assert Report((older,), "warning").failing == ["a"]

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._baseline.capture import capture

from tests.support.evidence import Worker
from tests.support.modules import audit, ids, with_node
from tests.support.nodes import FLAGS_ENV, containerd_node
from tests.support.runtime_nodes import crio_node
from tests.support.trees import build_node


def about_versions(root, **arguments):
    found = audit(root, **arguments)["findings"]
    return [f"{each['severity']} {each['id']}" for each in found if each["id"].startswith("versions.")]


@pytest.mark.parametrize(
    ("kubelet", "containerd", "expected"),
    [
        ("1.26.0", "1.5.18", ["error versions.cri_mismatch"]),
        ("1.25.16", "1.5.18", []),
        ("1.26.0", "1.6.0", []),
        ("1.22.17", "2.0.0", ["error versions.cri_mismatch"]),
        ("1.23.0", "2.0.0", []),
        ("1.34.3", "1.7.24", []),
        ("1.35.0", "1.7.24", ["info versions.runtime_outgrown"]),
        ("1.37.0", "1.7.24", ["warning versions.runtime_outgrown"]),
        ("1.37.0", "2.0.0", []),
    ],
)
def test_the_runtime_must_suit_the_kubelet(tmp_path, kubelet, containerd, expected):
    flags = "--container-runtime=remote --container-runtime-endpoint=unix:///run/containerd/containerd.sock"
    files = {FLAGS_ENV: f'KUBELET_KUBEADM_ARGS="{flags}"\n'} if kubelet < "1.27" else {}
    assert about_versions(containerd_node(tmp_path, files, kubelet=kubelet, containerd=containerd)) == expected


def test_an_image_with_containerd_1_only_gets_advice(tmp_path):
    root = containerd_node(tmp_path, joined=False, kubelet="1.37.0")
    assert about_versions(root, purpose="image") == ["info versions.runtime_outgrown"]


@pytest.mark.parametrize(("crio", "expected"), [("1.19.6", ["error versions.cri_mismatch"]), ("1.29.4", [])])
def test_an_old_crio_has_no_cri_v1(tmp_path, crio, expected):
    assert about_versions(crio_node(tmp_path, crio)) == expected


@pytest.mark.parametrize(
    ("kubeadm", "kubelet", "fits"),
    [
        ("1.30.0", "1.30.9", True),
        ("1.29.9", "1.30.0", False),
        ("1.32.0", "1.29.4", True),
        ("1.33.0", "1.29.4", False),
        ("1.28.0", "1.27.4", True),
        ("1.28.0", "1.26.4", False),
    ],
)
def test_kubeadm_must_suit_the_kubelet(tmp_path, kubeadm, kubelet, fits):
    root = containerd_node(tmp_path, kubelet=kubelet, kubeadm=kubeadm)
    assert about_versions(root) == ([] if fits else ["warning versions.kubeadm_skew"])


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        ({"kubelet": "1.30"}, []),
        ({"kubelet": "1.31"}, ["warning versions.upgrade_skew"]),
        ({"containerd": "1.5"}, ["error versions.cri_mismatch"]),
    ],
)
def test_a_preview_shows_the_skew_that_an_upgrade_brings(tmp_path, versions, expected):
    assert about_versions(containerd_node(tmp_path, kubeadm="1.29.4"), versions=versions) == expected


@pytest.mark.parametrize(
    ("layer", "package", "version"), [("containerd", "containerd", "2.4.0"), ("crio", "cri-o", "1.37.0")]
)
def test_current_releases_are_inside_the_model(tmp_path, layer, package, version):
    root = build_node(tmp_path, ["os", "kubelet", layer], {package: version, "kubelet": "1.37.0"})
    result = audit(root, purpose="image")
    assert (ids(result, "error"), result["unknown"]) == ([], [])


def test_a_baseline_has_the_release_of_kubeadm(tmp_path):
    baseline = with_node(containerd_node(tmp_path, kubeadm="1.30.2"), capture)
    assert baseline.sections["called_programs"]["kubeadm"].value == "1.30.2"


@pytest.mark.parametrize(("server", "is_ahead"), [("v1.29.4", True), ("v1.30.0", False)])
def test_a_previewed_kubelet_must_not_be_ahead_of_its_api_server(tmp_path, server, is_ahead):
    worker = Worker(tmp_path)
    worker.evidence["api"]["version"] = server
    assert ("versions.upgrade_skew" in ids(worker.audit(versions={"kubelet": "1.30"}))) == is_ahead

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from tests.support.modules import LocalTransport, ids, run_module
from tests.support.trees import build_node, write_tree

PACKAGES = {"kubelet": "1.34.3", "containerd": "1.7.24"}
WAIVER = "nodeready_waivers:\n  - {id: drift.version, reason: planned, expires: 2999-01-01}\n"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "baselines"


@pytest.fixture
def gate(tmp_path, folder):
    def run(stage="image", files=None, packages=None, **arguments):
        root = build_node(tmp_path / "image", ["os", "kubelet", "containerd"], PACKAGES | (packages or {}), files)
        return run_module("_image_gate", root, stage=stage, name="a/b", directory=str(folder), **arguments)

    return run


def test_the_first_build_records_and_says_that_nothing_was_compared(gate, folder):
    first = gate()
    assert first["recorded"] == [str(folder / "a_b.image.json")]
    assert "drift" in [each["check"] for each in first["unknown"]]
    second = gate()
    assert not second["changed"] and "drift" not in [each["check"] for each in second["unknown"]]


def test_a_broken_image_check_mode_and_ignore_record_nothing(gate, folder):
    gate(check=True)
    gate(baseline="ignore")
    assert ids(gate(files={"/etc/containerd/config.toml": "["}), "error")
    assert not folder.exists()


def test_compare_needs_a_baseline_and_record_accepts_drift(gate):
    with pytest.raises(NodereadyError, match="no such baseline"):
        gate(baseline="compare")
    gate()
    newer = {"containerd": "1.7.25"}
    assert ids(gate(packages=newer), "error") == ["drift.version"]
    assert ids(gate(packages=newer, drift_fail_on="warning")) == []
    assert gate(packages=newer, baseline="record")["changed"]
    assert ids(gate(packages=newer, baseline="compare")) == []


def test_drift_of_the_base_image_counts_even_when_the_build_evens_it_out(gate):
    gate("base")
    gate()
    base = gate("base", packages={"containerd": "1.6.20"})
    assert [each["message"] for each in gate(base_image=base["captured"])["findings"]] == [
        "In the base image: containerd went from 1.7.24 to 1.6.20."
    ]


def test_a_second_attempt_on_the_same_machine_still_sees_the_base_image(gate, tmp_path):
    booted = LocalTransport({"booted": True})
    base = gate("base", transport=booted)
    write_tree(tmp_path / "image", {base["keep_at"]: base["captured"]})
    assert gate("base", packages={"containerd": "2.1.9"}, transport=booted)["findings"] == []


def test_waivers_are_read_from_beside_the_baselines(gate, folder):
    gate()
    (folder / "waivers.yml").write_text(WAIVER)
    result = gate(packages={"containerd": "1.7.25"})
    assert (ids(result), [each["id"] for each in result["waived"]]) == ([], ["drift.version"])
    for text in (WAIVER.replace("reason", "why"), WAIVER.replace("2999-01-01", "soon")):
        (folder / "waivers.yml").write_text(text)
        with pytest.raises(NodereadyError, match=r"waivers\.yml:2: "):
            gate()

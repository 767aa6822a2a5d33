import os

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
def image_check(tmp_path, folder):
    def run(stage="image", files=None, packages=None, **arguments):
        root = build_node(tmp_path / "image", ["os", "kubelet", "containerd"], PACKAGES | (packages or {}), files)
        return run_module("_image_check", root, stage=stage, name="a/b", directory=str(folder), **arguments)

    return run


def test_the_first_build_records_and_says_that_nothing_was_compared(image_check, folder):
    first = image_check()
    assert first["recorded"] == [str(folder / "a_b.image.json")]
    assert "drift" in [each["check"] for each in first["unknown"]]
    second = image_check()
    assert not second["changed"] and "drift" not in [each["check"] for each in second["unknown"]]


def test_a_broken_image_check_mode_and_ignore_record_nothing(image_check, folder):
    image_check(check=True)
    image_check(baseline="ignore")
    assert ids(image_check(files={"/etc/containerd/config.toml": "["}), "error")
    assert not folder.exists()


def test_compare_needs_a_baseline_and_record_accepts_drift(image_check):
    with pytest.raises(NodereadyError, match="no such baseline"):
        image_check(baseline="compare")
    image_check()
    newer = {"containerd": "1.7.25"}
    assert ids(image_check(packages=newer), "error") == ["drift.version"]
    assert ids(image_check(packages=newer, drift_fail_on="warning")) == []
    assert image_check(packages=newer, baseline="record")["changed"]
    assert ids(image_check(packages=newer, baseline="compare")) == []


def test_drift_of_the_base_image_counts_even_when_the_build_evens_it_out(image_check):
    image_check("base")
    image_check()
    base = image_check("base", packages={"containerd": "1.6.20"})
    assert [each["message"] for each in image_check(base_image=base["captured"])["findings"]] == [
        "In the base image: containerd went from 1.7.24 to 1.6.20."
    ]


def test_a_second_attempt_on_the_same_machine_still_sees_the_base_image(image_check, tmp_path):
    booted = LocalTransport({"booted": True})
    base = image_check("base", transport=booted)
    write_tree(tmp_path / "image", {base["keep_at"]: base["captured"]})
    assert image_check("base", packages={"containerd": "2.1.9"}, transport=booted)["findings"] == []


def test_so_does_one_after_a_reboot_and_another_machine_does_not(image_check, tmp_path):
    booted = LocalTransport({"booted": True})
    machine_id = write_tree(tmp_path / "image", {"/etc/machine-id": "5" * 32}) / "etc/machine-id"
    image_check("base", transport=booted)
    assert image_check("base", packages={"containerd": "2.1.9"}, transport=booted)["findings"] == []
    os.utime(machine_id, (1, 1))
    assert "drift.version" in ids(image_check("base", packages={"containerd": "2.1.9"}, transport=booted))


def test_waivers_are_read_from_beside_the_baselines(image_check, folder):
    image_check()
    (folder / "waivers.yml").write_text(WAIVER)
    result = image_check(packages={"containerd": "1.7.25"})
    assert (ids(result), [each["id"] for each in result["waived"]]) == ([], ["drift.version"])
    for text in (WAIVER.replace("reason", "why"), WAIVER.replace("2999-01-01", "soon")):
        (folder / "waivers.yml").write_text(text)
        with pytest.raises(NodereadyError, match=r"waivers\.yml:2: "):
            image_check()

import pytest

from tests.support.modules import run_module
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, containerd_node

SET = KUBELET_CONFIG + "cgroupDriver: systemd\nmaxPods: 5\nimageGCLowThresholdPercent: 50\n"


@pytest.mark.parametrize(
    ("module", "settings", "meant"),
    [
        ("kubelet_config", {"maxPod": None}, "maxPods"),
        ("containerd_config", {"cri": {"containerd": {"runtimes": {"Runc": None}}}}, "runc"),
        ("kubelet_config", {"maxPods": None}, None),
        ("kubelet_config", {"imageGCHighThresholdPercent": None}, None),
    ],
)
def test_a_null_that_misses_its_key_says_so(tmp_path, module, settings, meant):
    notes = run_module(module, containerd_node(tmp_path, {CONFIG_YAML: SET}), settings=settings)["notes"]
    assert [note.rpartition(" ")[2] for note in notes if "removed nothing" in note] == ([f"{meant}?"] if meant else [])

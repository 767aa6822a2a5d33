"""Keys of the kubelet's file that are left without a value. kubelet 1.34 judged `syncFrequency`."""

import pytest

from tests.support.modules import audit, ids, run_module
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, containerd_node


def with_line(root, line):
    return containerd_node(root, {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\n{line}\n"})


@pytest.mark.parametrize(("key", "starts"), [("syncFrequency", False), ("cpuCFSQuotaPeriod", True), ("maxPods", True)])
def test_only_a_duration_that_is_no_pointer_needs_a_value(tmp_path, key, starts):
    assert bool(ids(audit(with_line(tmp_path, f"{key}:")), "error")) != starts


def test_null_still_removes_a_duration(tmp_path):
    root = with_line(tmp_path, "syncFrequency: 5s")
    assert run_module("kubelet_config", root, settings={"syncFrequency": None})["changed"]
    assert "syncFrequency" not in (root / CONFIG_YAML[1:]).read_text()

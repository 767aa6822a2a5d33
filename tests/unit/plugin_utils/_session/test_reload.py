"""A reload of systemd can take the GPUs from running containers."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._apply import writer

from tests.support.modules import rollback, run_module
from tests.support.nodes import containerd_node


@pytest.mark.parametrize(
    ("gpus", "allowed", "reloads"), [(True, "none", False), (True, "drain", True), (False, "none", True)]
)
def test_gpus_in_use_are_spared_unless_the_node_is_drained(tmp_path, monkeypatch, gpus, allowed, reloads):
    root, calls = containerd_node(tmp_path), []

    class Manager:
        is_unit_path = writer.manager.is_unit_path
        is_running = bool

        def reload():
            calls.append("reload")

    monkeypatch.setattr(writer, "manager", Manager)
    monkeypatch.setattr(writer, "runs_nvidia_containers", lambda: gpus)
    dropin = {"unit": "kubelet.service", "name": "site", "settings": {"LimitNOFILE": 4096}}
    results = [
        run_module("systemd_dropin", root, allow_disruption=allowed, **dropin),
        rollback(root, allow_disruption=allowed),
    ]
    assert len(calls) == 2 * reloads
    assert [(each["reloaded"], "daemon-reload" in str(each["notes"])) for each in results] == [
        (reloads, not reloads)
    ] * 2

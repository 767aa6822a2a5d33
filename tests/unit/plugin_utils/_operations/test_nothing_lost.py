"""A change keeps the settings, and a result the faults, that it was not about."""

import yaml

from tests.support.modules import LocalTransport, audit, ids, repair, run_module
from tests.support.nodes import CONFIG_YAML, UNITS, booted, containerd_node, process
from tests.support.trees import read_tree

NO_OOM_SCORE = {f"{UNITS}/containerd.service.d/oom.conf": "[Service]\nOOMScoreAdjust=0\n"}


def with_kubelet(**state):
    usual = booted()["live"]["services"]["kubelet.service"]
    return LocalTransport(booted(services={"kubelet.service": usual | state}))


def test_a_first_eviction_threshold_keeps_the_built_in_ones(tmp_path):
    settings = {"evictionHard": {"memory.available": "1Gi", "imagefs.available": None}}
    run_module("kubelet_config", containerd_node(tmp_path, kubelet="1.34.3"), settings=settings)
    written = yaml.safe_load(read_tree(tmp_path)[CONFIG_YAML])["evictionHard"]
    assert written == {
        "memory.available": "1Gi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%",
        "imagefs.inodesFree": "5%",
    }
    assert not run_module("kubelet_config", tmp_path, settings=settings)["changed"]


def test_repairing_one_fault_does_not_hide_that_the_kubelet_is_down(tmp_path):
    silent = process("/usr/bin/containerd", None, answer={"state": "no_answer", "detail": "it hangs"})
    dead = process("", None, state="failed", detail="failed", pid=0, answer=None)
    transport = LocalTransport(booted(services={"kubelet.service": dead, "containerd.service": silent}))
    result = repair(containerd_node(tmp_path, NO_OOM_SCORE), transport=transport)
    assert [each["id"] for each in result["repaired"]] == ["boot.no_oom_protection"]
    assert "unit.not_running" in [each["id"] for each in result["remaining"]]
    assert "it hangs" in str(result["remaining"])


def test_a_kubelet_caught_between_two_crashes_is_not_healthy(tmp_path):
    result = audit(containerd_node(tmp_path), transport=with_kubelet(restarts=40, started=5e9 - 1))
    assert "restarted it 40 times" in str(result["unknown"])
    assert "restarted it" not in str(audit(tmp_path, transport=with_kubelet(restarts=40))["unknown"])


def test_a_process_that_is_hidden_from_us_is_unknown_and_not_down(tmp_path):
    result = audit(containerd_node(tmp_path), transport=with_kubelet(pid=0, argv=[], answer=None))
    assert "unit.not_running" not in ids(result) and "cannot be seen" in str(result["unknown"])

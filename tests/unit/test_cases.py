"""Every case in tests/cases: audit, check mode, repair, a second repair, and rollback."""

import json

import pytest

from tests.support.modules import LocalTransport, audit, drivers, ids, repair, rollback, run_module
from tests.support.trees import build_node, node_cases, read_tree

CASES = node_cases()
RANK = ["info", "warning", "error"].index


def cases_with(*keys):
    chosen = {name: case for name, case in CASES.items() if all(key in case for key in keys)}
    return pytest.mark.parametrize("case", chosen.values(), ids=list(chosen))


def holds(tree, text):
    return any(isinstance(content, bytes) and text.encode() in content for content in tree.values())


@cases_with()
def test_the_audit_says_what_the_programs_do_in_one_round_trip(case, tmp_path):
    original, transport = read_tree(build_node(tmp_path, **case)), LocalTransport()
    result = audit(tmp_path, transport=transport)
    assert transport.calls == ["_collect"]
    assert read_tree(tmp_path) == original
    assert "CANARY" not in json.dumps(result)
    assert case.get("drivers", {}).items() <= drivers(result).items()
    if "finding" in case:
        grave = [each for each in result["findings"] if RANK(each["severity"]) >= RANK(case["finding"]["severity"])]
        assert any(name in json.dumps(grave) for name in case["finding"]["names"])
    if "quiet" in case:
        assert ids(result, "error") == []
        assert [each for each in ids(result) if each.partition(".")[0] in case["quiet"]] == []
        assert result["unknown"] == []


@cases_with()
def test_a_repair_is_predicted_stable_and_reversible(case, tmp_path):
    original = read_tree(build_node(tmp_path, **case))
    known_errors = set(ids(audit(tmp_path), "error"))
    planned = repair(tmp_path, check=True)
    assert read_tree(tmp_path) == original
    done = repair(tmp_path)
    repaired, after = read_tree(tmp_path), audit(tmp_path)
    assert (planned["changed"], planned.get("diff")) == (done["changed"], done.get("diff"))
    assert "CANARY" not in json.dumps(done)
    assert not repair(tmp_path)["changed"]
    assert set(ids(after, "error")) <= (set() if "repair" in case else known_errors)
    if "repair" in case:
        assert done["changed"]
        assert set(drivers(after).values()) == {"systemd"}
        assert all(holds(repaired, text) for text in case["repair"].get("keep", []))
    if case.get("untouched"):
        assert repaired == original
    assert all(repaired[path] == original[path] for path in case.get("refuse", []))
    assert rollback(tmp_path)["changed"] == done["changed"]
    assert read_tree(tmp_path) == original


@cases_with("drivers", "repair")
def test_cgroup_driver_alone_fixes_every_mismatch(case, tmp_path):
    build_node(tmp_path, **case)
    result = run_module("cgroup_driver", tmp_path)
    assert {side: result["before"][side]["cgroup_driver"]["value"] for side in case["drivers"]} == case["drivers"]
    assert drivers(audit(tmp_path)) == {"runtime": "systemd", "kubelet": "systemd"}
    assert all(holds(read_tree(tmp_path), text) for text in case["repair"].get("keep", []))
    assert not run_module("cgroup_driver", tmp_path)["changed"]

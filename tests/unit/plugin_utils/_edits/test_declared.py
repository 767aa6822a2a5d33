"""nodeready_settings in the audit, the image and the repair."""

import json

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError, Refusal

from tests.support.modules import audit, ids, repair, rollback, run_module
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, KUBELET_CONFIG, UNITS, containerd_node
from tests.support.trees import read_tree, write_tree

DROP_IN = f"{UNITS}/containerd.service.d/20-site.conf"
SITE = {"unit": "containerd.service", "name": "20-site"}
MAX_PODS = {"kubelet_config": {"settings": {"maxPods": 200}}}
LIST = [
    MAX_PODS,
    {"name": "Log more", "nodeready.k8s.containerd_config": {"settings": {"debug": {"level": "debug"}}}},
    {"systemd_dropin": {**SITE, "settings": {"LimitNOFILE": 1048576, "Environment": {"DB_PW": "CANARY"}}}},
]
KUBELET = KUBELET_CONFIG + "cgroupDriver: systemd\n"


def places(result):
    return [(each["path"], each["line"]) for each in result["findings"] if each["id"] == "settings.differs"]


@pytest.mark.parametrize("kubelet", ["1.29.4", "1.34.3"])
def test_an_image_baked_with_a_list_passes_the_audit_with_it_and_a_second_run_changes_nothing(tmp_path, kubelet):
    root = containerd_node(tmp_path, joined=False, kubelet=kubelet)
    original = read_tree(root)
    assert len(places(audit(root, settings=LIST))) == 3
    baked = run_module("node_prepare", root, settings=LIST)
    assert DROP_IN in baked["files"] and "CANARY" not in str(baked)
    assert baked["restart_required"][-2:] == ["containerd.service", "kubelet.service"]
    assert ids(audit(root, settings=LIST, purpose="image")) == []
    assert not run_module("node_prepare", root, settings=LIST)["changed"]
    rollback(root, backup=baked["backup"])
    assert read_tree(root) == original


def test_the_audit_names_the_line_that_decides_and_no_declared_value(tmp_path):
    flag = {"/etc/default/kubelet": "# ours\nKUBELET_EXTRA_ARGS=--max-pods=50\n"}
    files = {CONFIG_YAML: KUBELET + "maxPods: 200\n", DROP_IN: "# Managed by nodeready.k8s.\n[Service]\nNice=1\n"}
    result = audit(containerd_node(tmp_path, files | flag), settings=LIST)
    assert places(result) == [("/etc/default/kubelet", 2), (CONFIG_TOML, None), (DROP_IN, 3)]
    assert all(each["repairable"] and each["severity"] == "warning" for each in result["findings"][:3])
    assert DROP_IN in result["repair"]["files"] and "CANARY" not in str(result)


def test_a_drop_in_that_a_later_one_overrides_differs_there(tmp_path):
    root = containerd_node(tmp_path)
    repair(root, settings=LIST)
    later = f"{UNITS}/containerd.service.d/zz.conf"
    write_tree(root, {later: "[Service]\nLimitNOFILE=1024\n"})
    assert places(audit(root, settings=LIST)) == [(later, 2)]
    assert [each["id"] for each in repair(root, settings=LIST)["remaining"]].count("settings.differs") == 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"kubelet_config": {"settings": {"maxPod": 1}}}, r"item 4 \(kubelet_config\).*did you mean maxPods"),
        ({"kubelet_config": {"settings": {"maxPods": 300}}}, r"item 1 .* undone by a later item"),
        ({"kubelet_config": {"settings": {"cgroupDriver": "cgroupfs"}}}, "cgroup.driver"),
        ({"kubelet-config": {}}, "item 4 .* kubelet_config"),
        ({"kubelet_config": {"setting": {"a": "CANARY"}}}, "no option setting"),
        ({"kubelet_config": {"settings": "CANARY"}}, "item 4 .*'settings'"),
        ({"kubelet_config": {"settings": {}, "root": "/"}}, "leave out root"),
        ({"kubelet_config": {}, "when": True}, "one module's name"),
        ("kubelet_config", "one module's name"),
    ],
)
@pytest.mark.parametrize("module", ["node_prepare", "node_repair"])
def test_a_bad_item_refuses_the_whole_list(tmp_path, module, bad, cause):
    root = containerd_node(tmp_path)
    before = read_tree(root)
    with pytest.raises(NodereadyError, match=cause) as refusal:
        run_module(module, root, settings=[*LIST, bad])
    assert read_tree(root) == before and "CANARY" not in str(refusal.value)


def test_the_audit_reports_an_item_that_is_refused_and_promises_no_repair(tmp_path):
    result = audit(containerd_node(tmp_path), settings=[MAX_PODS, {"kubelet_config": {"settings": {"maxPod": 1}}}])
    assert ids(result) == ["settings.differs", "settings.cannot_apply"]
    assert not any(each["repairable"] for each in result["findings"]) and not result["repair"]["files"]


def test_two_items_make_a_change_that_neither_could_make_alone(tmp_path):
    runc = {"cri": {"containerd": {"runtimes": {"runc": {"options": {"SystemdCgroup": False}}}}}}
    both = [{"containerd_config": {"settings": runc}}, {"kubelet_config": {"settings": {"cgroupDriver": "cgroupfs"}}}]
    root = containerd_node(tmp_path)
    assert repair(root, settings=both, only=["settings"])["files"] == [CONFIG_TOML, CONFIG_YAML]
    assert not repair(root, settings=both)["changed"]
    with pytest.raises(Refusal, match="undone by"):
        run_module("node_prepare", root, settings=both)


@pytest.mark.parametrize(
    "choice",
    [
        {"skip": ["settings"]},
        {"only": ["cgroup"]},
        {"waivers": [{"id": "settings.differs", "reason": "a big node", "expires": "2999-01-01"}]},
    ],
)
def test_the_list_is_left_out_as_a_finding_would_be(tmp_path, choice):
    result = repair(containerd_node(tmp_path), settings=[MAX_PODS], **choice)
    assert not result["changed"] and result["remaining"][0]["id"] == "settings.differs"


def test_asking_for_the_settings_without_any_is_refused(tmp_path):
    with pytest.raises(Refusal, match="no nodeready_settings"):
        repair(containerd_node(tmp_path), only=["settings.differs"])


def test_settings_and_repairs_are_one_plan(tmp_path):
    root = containerd_node(tmp_path, {CONFIG_YAML: KUBELET_CONFIG + "cgroupDriver: cgroupfs\n"})
    result = repair(root, settings=LIST)
    assert {each["id"] for each in result["repaired"]} >= {"settings.differs", "cgroup.driver_mismatch"}
    assert ids(audit(root, settings=LIST)) == []


@pytest.mark.parametrize("text", [json.dumps([MAX_PODS]), "- kubelet_config:\n    settings: {maxPods: 200}\n"])
def test_the_list_may_be_text(tmp_path, text):
    assert repair(containerd_node(tmp_path), settings=text)["files"] == [CONFIG_YAML]


def test_text_that_does_not_parse_is_not_quoted(tmp_path):
    with pytest.raises(NodereadyError, match=r"not valid JSON or YAML at line 1, column \d+$"):
        audit(containerd_node(tmp_path), settings="[{a: CANARY")

import re

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._ansible.audience import for_role
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.catalog import rules
from ansible_collections.nodeready.k8s.plugins.plugin_utils._input.variables import inputs

from tests.support.modules import LocalTransport, run_module
from tests.support.nodes import booted, containerd_node

AUDIT, BUILD = "nodeready.k8s.audit", "nodeready.k8s.image_verify"


def remedy(name, role):
    result = {"findings": [{"id": name, "remedy": rules()[name].remedy, "repairable": True}]}
    return for_role(result, role)["findings"][0]["remedy"]


@pytest.mark.parametrize(
    ("name", "role", "words"),
    [
        ("containerd.ignored_table", "", "run `node_repair` with `only: [containerd.ignored_table]`"),
        ("containerd.ignored_table", "site.own.role", "run `node_repair` with `only: [containerd.ignored_table]`"),
        ("containerd.ignored_table", AUDIT, "`remediate` playbook with `-e nodeready_only=containerd.ignored_table`"),
        ("containerd.ignored_table", BUILD, "role with `-e nodeready_prepare_repairs=containerd.ignored_table`"),
        ("host.swap_at_boot", BUILD, "add `-e nodeready_prepare_repairs=host.swap_at_boot`"),
        ("docker.broken_config", AUDIT, "Correct the file. The `remediate` playbook can"),
        ("dns.stray_nameserver", AUDIT, "`-e nodeready_follow_dhcp=true`"),
        ("kubeadm.leftovers", "nodeready.k8s.bootstrap", "`-e nodeready_kubeadm_reset=true`"),
        ("static_pod.unread", AUDIT, "with a `kubelet_config` item in `nodeready_settings`"),
    ],
)
def test_a_remedy_says_what_this_user_types(name, role, words):
    assert words in remedy(name, role)


@pytest.mark.parametrize("role", [AUDIT, BUILD])
def test_no_remedy_gives_a_roles_user_a_module_option_or_a_variable_that_does_not_exist(role):
    for name in rules():
        text = remedy(name, role)
        assert not re.search(r"`(node_repair|node_audit|only|skip|versions|nameservers|follow_dhcp)[`:]", text), name
        assert set(re.findall(r"nodeready_\w+", text)) <= inputs(), name
        assert for_role({"remedy": text}, role) == {"remedy": text}, "a result may pass through several tasks"


@pytest.mark.parametrize(
    ("module", "arguments"),
    [("cgroup_driver", {"driver": "cgroupfs"}), ("kubelet_config", {"settings": {"cgroupRoot": "/pods"}})],
)
def test_a_change_that_needs_a_drain_names_the_variable(tmp_path, module, arguments):
    with pytest.raises(NodereadyError) as refusal:
        run_module(module, containerd_node(tmp_path), transport=LocalTransport(booted()), **arguments)
    assert for_role({"msg": str(refusal.value)}, BUILD)["msg"].endswith("`-e nodeready_allow_disruption=drain`")


def test_refusals_and_unknowns_get_variables_and_a_nodes_own_text_stays():
    quoted = {"message": "`root: /x` is bad", "quote": "`only: [a]`"}
    given = {
        "msg": "this node runs pods; drain the node, then set `allow_disruption: drain`",
        "unknown": [{"reason": "give it with `versions: {kubelet: VERSION}`"}],
    }
    shown = for_role(given | quoted, AUDIT)
    assert shown["msg"].endswith("`-e nodeready_allow_disruption=drain`")
    assert shown["unknown"] == [{"reason": "give it with `-e nodeready_versions=kubelet=VERSION`"}]
    assert quoted.items() <= shown.items()

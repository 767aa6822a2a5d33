import re

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._input import variables

from tests.support.ansible import CHECKOUT


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((each, "root") for each in ("nodeready_rot", "nodeready_roto", "node_ready_root", "NODEREADY_ROOT")),
        *((each, "skip") for each in ("nodready_skip", "nodeready-skip", "nodeready_skips")),
        ("nodeready_host", "hosts"),
        ("nodeready_waiver", "waivers"),
        ("nodeready_version", "versions"),
        ("nodeready_failon", "fail_on"),
        ("nodeready_disruption", "allow_disruption"),
        ("nodeready_kube_config", "kubeconfig"),
    ],
)
def test_a_near_miss_is_refused_with_the_right_spelling(typed, meant):
    with pytest.raises(NodereadyError, match=rf"{typed} is not .* did you mean nodeready_{meant}\?"):
        variables.require_no_near_miss({typed: "x"})


def test_a_looser_likeness_counts_after_dash_e():
    given = {"nodeready_report_directory": "out"}
    variables.require_no_near_miss(given)
    with pytest.raises(NodereadyError, match=r"did you mean nodeready_report_dir\?"):
        variables.require_no_near_miss(given, given)


def test_nothing_that_the_manual_names_or_a_role_sets_is_refused():
    pages = [*CHECKOUT.glob("docs/*.md"), *CHECKOUT.glob("roles/*/*/*.yml"), *CHECKOUT.glob("examples/*/*")]
    names = {name for page in pages if page.is_file() for name in re.findall(r"nodeready_\w+", page.read_text())}
    assert {"nodeready_audit", "nodeready_remediation", "nodeready_bootstrap_token"} < names
    variables.require_no_near_miss(dict.fromkeys(names, "x"), names)


def test_nor_are_the_users_own_variables():
    own = {
        **dict.fromkeys(("root", "node_root", "node_role", "nodeready_result", "nodeready_enabled"), "x"),
        "nodeready_baselines": {"changed": False},
        "nodeready_roots": {"a": "/mnt/a"},
        "nodeready_root": "{{ nodeready_roots[inventory_hostname] }}",
    }
    variables.require_no_near_miss(own)
    assert variables.unknown(["nodeready_dry_run", "nodeready_root", "nodeready_slice_0a", "x"]) == [
        "nodeready_dry_run"
    ]


def test_every_role_checks_its_variables_first():
    for tasks in CHECKOUT.glob("roles/*/tasks/main.yml"):
        assert re.search(r"- name: .*\n  (\S+):", tasks.read_text())[1] == "nodeready.k8s._variables", tasks

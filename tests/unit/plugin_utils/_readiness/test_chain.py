from ansible_collections.nodeready.k8s.plugins.module_utils._core.findings import Unknown
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks import catalog
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.links import LINKS
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.runner import Verdict
from ansible_collections.nodeready.k8s.plugins.plugin_utils._readiness.chain import readiness

from tests.support.modules import audit, with_node
from tests.support.nodes import CONFIG_TOML, containerd_node


def states(result):
    return {each["link"]: each["state"] for each in result["readiness"]}


def test_a_healthy_disk_is_predicted_and_never_proved(tmp_path):
    found = states(audit(containerd_node(tmp_path)))
    assert list(found) == list(LINKS[:-1])
    assert set(found.values()) <= {"predicted", "later"}
    assert found["kubelet"] == found["cluster"] == "predicted"


def test_an_image_leaves_to_later_what_the_join_supplies(tmp_path):
    found = states(audit(containerd_node(tmp_path, joined=False)))
    assert (found["identity"], found["cluster"], found["runtime"]) == ("later", "later", "predicted")


def test_an_error_fails_its_link_and_is_the_evidence(tmp_path):
    result = audit(containerd_node(tmp_path, {CONFIG_TOML: "version = [\n"}))
    (runtime,) = (each for each in result["readiness"] if each["state"] == "failed")
    assert runtime["link"] == result["findings"][0]["link"] == "runtime"
    assert runtime["evidence"].startswith("containerd.broken_config: ")


def test_a_waived_error_fails_no_link(tmp_path):
    containerd_node(tmp_path, {CONFIG_TOML: "version = [\n"})
    waiver = {"id": "containerd.broken_config", "reason": "known", "expires": "2999-01-01"}
    assert "failed" not in states(audit(tmp_path, waivers=[waiver])).values()


def test_a_check_that_could_not_run_makes_its_link_unknown(tmp_path):
    verdict = Verdict((), (Unknown("dns.lookups", "no answer"), Unknown("a.b", "no luck", link="images")))
    found = with_node(containerd_node(tmp_path), lambda node: readiness(node, verdict))
    assert [each.link for each in found if each.state == "unknown"] == ["images", "cluster"]


def test_every_rule_names_a_real_link():
    assert {rule.link for rule in catalog.rules().values()} <= {None, *LINKS}

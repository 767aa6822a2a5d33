"""report.html in Chromium, with 5,000 hosts and with hostile text."""

import shlex
from pathlib import Path

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.text import printable

from tests.browser.sample import CRASH, write_page
from tests.support import fleet
from tests.support.modules import audit
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.snippets import BY_IGNITION

HOSTILE = (
    '</script><script>window.hit=1</script><!--<script><img src=x onerror="window.hit=1">'
    "'><svg/onload=window.hit=1>&amp; $data {{ 6 * 7 }} \u2028\u202e\\u003c é"
)
# Values that the report itself interprets, and so checks against a list.
CHECKED_KEYS = ("severity", "disruption", "only", "state")
ELEMENTS = "document.querySelectorAll('*').length"


def test_5000_hosts_make_a_small_page(page, large):
    page.open(large)
    assert page.texts("#verdict") == ["500 of 5,000 hosts fail"]
    assert page.texts("#statuses b") == ["470", "30", "0", "110", "70", "4,390"]
    assert page.texts(".cause > summary .count")[:2] == ["370 hosts", "60 hosts"]
    assert page.evaluate(ELEMENTS) < 2000
    assert Path(large).stat().st_size < 1.5 * 2**20
    page.click("#hosts .more")
    assert len(page.texts(".host")) == 300


def test_a_cause_shows_the_winner_the_loser_the_diff_and_the_command(page, large):
    page.open(large)
    kubelet = page.texts(".side:last-child .chain:last-child li")
    assert kubelet == [
        "overriddensystemd /var/lib/kubelet/config.yaml:3",
        "winscgroupfs /var/lib/kubelet/kubeadm-flags.env:1",
    ]
    assert "--cgroup-driver=systemd" in page.texts(".diff .added")[0]
    page.click(".kinds button:nth-child(2)")
    assert page.texts(".cause .name")[0] == "gpu-1"
    assert len(page.texts(".command pre")[0]) < 400 and "--limit" not in page.texts(".command pre")[0]
    page.click(".command button")
    page.wait_for("document.querySelector('.command button').textContent !== 'Copy'")


def test_the_command_keeps_to_the_hosts_that_are_shown_or_says_that_it_does_not(page, large):
    page.open(large)
    whole = shlex.split(page.texts(".command pre")[0])
    page.type_into("#search", "batch-7")
    assert shlex.split(page.texts(".command pre")[0]) == [*whole, "--limit", "batch-7"]
    page.type_into("#search", "atch-1")
    assert shlex.split(page.texts(".command pre")[0]) == whole
    assert page.texts(".cause .note b") == ["It also repairs 169 hosts that the filters hide. "]


def test_each_card_shows_its_own_change_and_its_notes(page, tmp_path):
    result = audit(fleet.many_faults(tmp_path / "node"))
    page.open(write_page({"a": result, "b": result}, tmp_path))
    page.open_everything()
    shown = page.evaluate(
        """[...document.querySelectorAll('.cause:has(.command)')].map((card) =>
        ['summary .rule', '.change summary code', '.change .note'].map((selector) =>
        [...card.querySelectorAll(selector)].map((each) => each.textContent)))"""
    )
    changes = [each for each in result["repair"]["causes"] if each["diff"]]
    assert len(changes) > 3 and any("kubeadm" in note for each in changes for note in each["notes"])
    assert sorted((rules[0], files, len(notes)) for rules, files, notes in shown) == sorted(
        (each["id"], each["files"], len(each["notes"])) for each in changes
    )


def test_a_node_that_ignition_set_up_shows_its_snippet(page, tmp_path):
    result = audit(containerd_node(tmp_path / "node", {CONFIG_TOML: "version = 2\n", **BY_IGNITION}))
    page.open(write_page({"a": result}, tmp_path))
    page.open_everything()
    shown = page.evaluate("[...document.querySelectorAll('.snippet pre')].map((each) => each.textContent)")
    assert shown == [result["repair"]["snippet"]["text"]] * 2


def test_a_change_that_differs_between_hosts_says_so_and_leads_to_each(page, tmp_path):
    def with_label(label):
        flags = f'KUBELET_KUBEADM_ARGS="--cgroup-driver=cgroupfs --node-labels=rack={label}"\n'
        return audit(fleet.build_case(tmp_path / label, fleet.MISMATCH, {"/var/lib/kubelet/kubeadm-flags.env": flags}))

    left, right = with_label("left"), with_label("right")
    page.open(write_page({"a": left, "b": left}, tmp_path))
    assert page.texts(".command") and not page.texts(".differs")
    page.open(write_page({"a": left, "b": left, "c": right}, tmp_path))
    assert "This one is for 2 hosts" in page.texts(".differs")[0] and "rack=left" in page.texts(".added")[0]
    page.follow(".differs a")
    assert "rack=right" in page.texts(".cause .added")[0] and page.texts(".command pre")[0].endswith("--limit c")


def test_the_fleet_shows_how_many_fail_at_each_link_and_a_link_is_a_filter(page, large):
    page.open(large)
    failing = dict(zip(page.texts("#readiness .label"), page.texts("#readiness b"), strict=True))
    assert {link: count for link, count in failing.items() if count != "0"} == {
        "boot": "100",
        "runtime": "370",
        "kubelet": "40",
    }
    page.follow("#readiness a")
    assert page.texts("#matches") == ["100 of 5,000 hosts, broken at boot"]
    assert page.texts(".cause.error > summary .rule") == ["boot.ordering_cycle", "unit.not_running"]


def test_a_host_shows_its_first_broken_link_and_the_programs_own_words(page, large):
    page.open(large, "#host=ingress-1")
    assert page.texts(".host .first .label") == ["boot"] and page.texts(".broken samp") == [CRASH]
    page.open(large, "#host=worker-1")
    assert set(page.texts(".host .state")) == {"\u2713 proved"} and not page.texts(".broken")


def test_each_reason_for_a_lost_host_has_a_card(page, tmp_path):
    said = {"a": "No route to host", "b": "Permission denied", "c": "Connection refused", "d": "Connection refused"}
    hosts = {name: {"unreachable": True, "msg": f"ssh: connect to host {name}: {why}"} for name, why in said.items()}
    page.open(write_page(hosts, tmp_path))
    assert page.texts(".gap .count") == ["2 hosts", "1 host", "1 host"]
    assert [each.rpartition(": ")[2] for each in page.texts(".gap .preview")] == [said[name] for name in "cab"]


def test_a_host_with_an_error_also_counts_as_not_fully_checked(page, results, tmp_path):
    partly = {**results["batch-1"], "unknown": [{"check": "dns.servers", "reason": "permission denied"}]}
    page.open(write_page({"a": results["batch-1"], "b": partly}, tmp_path))
    assert page.texts("#statuses .incomplete") == ["1not fully checked, of any status"]
    page.click("#statuses .incomplete")
    assert page.texts(".host > summary b") == ["b"]


def test_the_cycle_is_marked_and_no_box_covers_another(page, large):
    page.open(large)
    page.type_into("#search", "ordering_cycle")
    assert sorted(page.texts(".boot .unit.cycle text")) == ["cloud-final", "kubelet", "multi-user.target"]
    assert len(page.texts(".boot .edge.cycle")) == 3
    assert page.texts(".boot .blamed")[0].endswith("kubelet.service.d/wait.conf:2")
    boxes = page.evaluate(
        "[...document.querySelectorAll('.boot rect')].map((each) => each.getBoundingClientRect().toJSON())"
    )
    apart = [
        a["right"] <= b["left"] or a["bottom"] <= b["top"]
        for a in boxes
        for b in boxes
        if (a["x"], a["y"]) < (b["x"], b["y"])
    ]
    assert len(apart) == len(boxes) * (len(boxes) - 1) / 2 and all(apart)


def test_a_run_that_passes_is_not_green_unless_every_host_is_healthy(page, results, tmp_path):
    unknown = {"findings": [], "unknown": [{"check": "cgroup.drivers", "reason": "permission denied"}]}
    page.open(write_page({"a": results["worker-1"], "b": unknown}, tmp_path))
    assert page.texts("#verdict.warning") == ["1 of 2 hosts needs a look"]
    page.open_everything()
    assert page.texts(".gap .body p") == ["permission denied"]


def spoiled(value):
    if isinstance(value, dict):
        return {name: each if name in CHECKED_KEYS else spoiled(each) for name, each in value.items()}
    if isinstance(value, list):
        return [spoiled(each) for each in value]
    return value + HOSTILE if isinstance(value, str) else value


@pytest.mark.parametrize("policy", [True, False], ids=["with-policy", "without-policy"])
def test_every_text_stays_text(page, results, tmp_path, policy):
    """Also with the content security policy off, which would otherwise hide a fault in the page's own code."""
    hosts = {name + HOSTILE: spoiled(results[name]) for name in ("batch-1", "edge-1", "ingress-1", "remote-1")}
    waived = [{**results["batch-1"]["findings"][0], "reason": "", "expires": ""}]
    hosts["__proto__"] = spoiled({"findings": [], "waived": waived, "unknown": [{"check": "", "reason": ""}]})
    page.call("Page.setBypassCSP", enabled=not policy)
    page.open(write_page(printable(hosts), tmp_path, title=HOSTILE))
    page.call("Page.setBypassCSP", enabled=False)
    page.open_everything()
    assert page.evaluate("window.hit") is None
    assert page.evaluate("document.querySelectorAll('img, [onload], [onerror], main script').length") == 0
    assert len(page.texts(".host")) == 5
    for selector in (
        "h1",
        "option",
        ".host b",
        ".finding p",
        ".rule",
        ".chain",
        ".diff",
        ".boot title",
        ".gap p",
        "samp",
    ):
        assert any(HOSTILE in text for text in page.texts(selector)), selector
    page.follow(".cause .name")
    assert page.texts(".host > summary b") in [[name] for name in hosts]

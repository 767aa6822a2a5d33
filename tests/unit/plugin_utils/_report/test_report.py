import copy
from xml.etree import ElementTree

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.files import write_report
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.host import host_from_result
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.junit import render_junit
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.report import Report, in_natural_order
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.summary import summary_lines

from tests.support.fleet import CYCLE, HEALTHY, MISMATCH, MOVED_CONFIG, WARNINGS, read_report, statuses

UNKNOWN = {"findings": [], "unknown": [{"check": "cgroup.drivers", "reason": "permission denied"}]}
AWAY = {"unreachable": True, "msg": "No route\r\n to host"}


def report_of(results, **options):
    return Report(in_natural_order(host_from_result(*each) for each in results.items()), **options)


def finding(rule, severity="error", **more):
    return {"id": rule, "severity": severity, "message": "It is so.", "remedy": "Mend it.", **more}


def changed(result, side, **values):
    result = copy.deepcopy(result)
    result["node"][side].update(values)
    return result


@pytest.fixture
def every_status(results):
    return {
        "error": results[MISMATCH],
        "unreachable": AWAY,
        "failed": {"failed": True, "msg": "no sudo"},
        "warning": results[WARNINGS],
        "incomplete": UNKNOWN,
        "healthy": results[HEALTHY],
    }


def test_the_file_fits_the_schema_and_counts_each_host_once(every_status, results, tmp_path):
    write_report(report_of({**every_status, "cycle": results[CYCLE]}), str(tmp_path))
    report = read_report(tmp_path)
    assert statuses(report) == {**{name: name for name in every_status}, "cycle": "error"}
    assert sum(report["summary"][name] for name in every_status) == report["summary"]["hosts"] == 7
    assert report["unknown"] == [{**UNKNOWN["unknown"][0], "hosts": ["incomplete"]}]


@pytest.mark.parametrize(
    ("fail_on", "passing"),
    [
        ("error", "warning incomplete healthy"),
        ("warning", "healthy"),
        ("never", "error unreachable failed warning incomplete healthy"),
    ],
)
def test_thresholds(every_status, fail_on, passing):
    assert set(every_status) - set(report_of(every_status, fail_on=fail_on).failing) == set(passing.split())


@pytest.mark.parametrize("result", [None, {}, "text", {"skipped": True}, {"failed": True, "findings": []}])
def test_no_result_is_never_healthy(result):
    assert host_from_result("a", result).status == "failed"


def test_many_hosts_one_cause_one_line(results):
    hosts = {f"gpu-{number}": results[MOVED_CONFIG] for number in range(37, 0, -1)}
    hosts["newer"] = changed(results[MOVED_CONFIG], "kubelet", version="1.19.2")
    (cause,) = report_of({**hosts, "good": results[HEALTHY]}).as_dict()["causes"]
    assert (cause["id"], cause["severity"], cause["host_count"]) == ("unit.unread_environment_file", "error", 38)
    common, newer = cause["groups"]
    assert common["hosts"] == [f"gpu-{number}" for number in range(1, 38)]
    assert newer["kind"].endswith("kubelet 1.19")
    assert [each["id"] for each in common["symptoms"]] == ["cgroup.driver_mismatch"]
    assert "[symptom repairable;" in " ".join(
        word for _, text in summary_lines(report_of(hosts)) for word in text.split()
    )


def test_symptoms_of_symptoms_join_the_root_and_loops_lose_nothing():
    chain = [finding("a.a", "info"), finding("b.b", caused_by="a.a"), finding("c.c", caused_by="b.b")]
    loop = [finding("x.x", caused_by="y.y"), finding("y.y", caused_by="x.x"), finding("z.z", caused_by="gone.gone")]
    causes = report_of({"a": {"findings": chain + loop}}).causes
    assert [[each["id"] for each in cause.groups[0].example.findings] for cause in causes] == [
        ["a.a", "b.b", "c.c"],
        ["x.x", "y.y"],
        ["z.z"],
    ]


def test_the_odd_one_out_is_named_but_an_even_split_is_not(results):
    patched = changed(results[HEALTHY], "runtime", version="1.6.33")
    peers = {f"n{number}": results[HEALTHY] for number in range(5)}
    (odd,) = report_of({**peers, "odd": patched, "away": AWAY}).outliers
    assert (odd.trait, odd.value, odd.hosts, odd.usual, odd.usual_count) == (
        "runtime version",
        "1.6.33",
        ["odd"],
        "1.6.20",
        5,
    )
    assert not report_of({**peers, **{f"p{number}": patched for number in range(4)}}).outliers
    assert not report_of({"a": results[HEALTHY], "b": results[HEALTHY], "odd": patched}).outliers


@pytest.mark.parametrize(
    ("fail_on", "warning", "incomplete"), [("never", [], ["skipped"]), ("warning", ["failure"], ["failure"])]
)
def test_junit_outcomes(every_status, fail_on, warning, incomplete):
    root = ElementTree.fromstring(render_junit(report_of(every_status, fail_on=fail_on)))
    outcomes = {
        suite.get("name"): sorted({each.tag for each in suite.findall("*/*")} - {"system-out"}) for suite in root
    }
    fixed = {"error": ["failure"], "unreachable": ["error"], "failed": ["error"], "healthy": []}
    assert outcomes == {**fixed, "warning": warning, "incomplete": incomplete}
    for element in (root, *root):
        for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            assert int(element.get(total)) == len(element.findall(f".//{tag}"))


def test_junit_stays_well_formed_and_names_stay_apart():
    twice = [finding("a.a", message='<x> ]]> & "é" \x00\x1b\ud800\uffff')] * 2
    waived = [finding("b.b", reason="known", expires="2030-01-31")]
    root = ElementTree.fromstring(render_junit(report_of({"<h>": {"findings": twice, "waived": waived}})).encode())
    assert [case.get("name") for case in root.iter("testcase")] == ["a.a", "a.a (2)", "b.b"]
    assert root.find(".//failure").get("message") == '<x> ]]> & "é" ' + "\ufffd" * 4
    assert root.find(".//skipped").get("message") == "waived until 2030-01-31: known"


def test_the_summary_stays_short_when_every_host_has_its_own_trouble():
    def troubled(n):
        return {
            "findings": [finding("a.a", path=f"/{n}", message="word " * 5000)],
            "unknown": [{"check": "c", "reason": str(n)}],
        }

    hosts = {f"n{number}": troubled(number) if number % 2 else AWAY for number in range(500)}
    lines = [text for _, text in summary_lines(report_of(hosts))]
    assert len("\n".join(lines).splitlines()) < 100
    assert "... and 242 more causes in the report" in lines
    assert lines[-1] == "500 hosts: 250 with errors, 250 unreachable"


def test_a_folder_that_cannot_be_made_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NodereadyError, match=r"file/out/report\.json: it cannot be written: Not a directory"):
        write_report(report_of({"a": AWAY}), str(tmp_path / "file/out"))

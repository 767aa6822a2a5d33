import base64
import json
import zlib

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import FileProblem
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report import slices
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.command import Invocation
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.files import write_report
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.host import host_from_result
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.report import Report, in_natural_order

from tests.support.fleet import HEALTHY, MISMATCH

EARLY, LATE = "2030-01-01T00:00:00Z", "2030-01-02T00:00:00Z"


def report_of(results, created=EARLY, **options):
    return Report(in_natural_order(host_from_result(*each) for each in results.items()), created=created, **options)


def test_slices_add_up_to_the_whole_by_file_and_by_variable(results, tmp_path):
    hosts = [*results.items(), ("away", {"unreachable": True, "msg": "no route"}), ("lost", None)]
    parts = [report_of(dict(hosts[start::3])) for start in range(3)]
    variables = {"other": "x"}
    for number, part in enumerate(parts):
        write_report(part, str(tmp_path / f"slice[{number}]"), ["json"])
        variables.update(slices.as_variable(part))
    by_name = [str(tmp_path / f"slice[{number}]/report.json") for number in range(3)]
    for read in (slices.from_files([f"{tmp_path}/*"]), slices.from_files(by_name), slices.from_variables(variables)):
        merged = Report(in_natural_order(slices.merge_hosts(read, [])), created=EARLY)
        assert merged.as_dict() == report_of(dict(hosts)).as_dict()


def test_the_newest_audit_wins_and_a_lost_slice_fails(results):
    parts = [report_of({"a": results[HEALTHY]}, LATE), report_of({"a": results[MISMATCH]}, EARLY)]
    assert {host.name: host.status for host in slices.merge_hosts(parts, ["a", "b"])} == {"a": "healthy", "b": "failed"}


def test_no_command_is_offered_for_slices_that_reached_their_hosts_differently(results):
    def command_after_merging(*becomes):
        started = [Invocation((), {"nodeready_become": each}) for each in becomes]
        parts = [
            report_of({name: results[MISMATCH]}, invocation=each) for name, each in zip("ab", started, strict=True)
        ]
        invocation = slices.merge_invocations(parts, Invocation(("all.yml",)))
        merged = Report(tuple(slices.merge_hosts(parts, [])), invocation=invocation, saved_at="/report.json")
        return merged.as_dict()["causes"][0]["groups"][0]["command"]

    assert """-i all.yml -e '{"nodeready_become": "no"}'""" in command_after_merging("no", "no")
    assert command_after_merging("no", "yes") is None


def stored(**changes):
    return json.dumps({**report_of({"a": None}).as_dict(), **changes}).encode()


FINDING = {"id": "a.a", "severity": "error", "message": "", "remedy": ""}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{\n"a": }', "r.json:2: it is not JSON"),
        (b"", "r.json:1: it is not JSON"),
        (b'"\xff"', "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", "not a report"),
        (stored(format_version=2), "format version 2; upgrade"),
        (stored(created=5), "malformed"),
        (stored(hosts=None), "malformed"),
        (stored(hosts=[{}]), "needs a `name`"),
        (stored(hosts=[{"name": "a", "findings": [{"id": "a.a"}]}]), "a: `findings` must be a list"),
        (stored(hosts=[{"name": "a", "findings": [{**FINDING, "severity": "grave"}]}]), "severity of a.a"),
        (stored(hosts=[{"name": "a", "findings": [{**FINDING, "path": []}]}]), "single values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_report_is_refused_with_the_cause(data, message):
    with pytest.raises(FileProblem, match=message):
        slices.parse_report(data, "r.json")


def test_a_stored_status_cannot_hide_a_finding():
    data = b"\xef\xbb\xbf" + stored(hosts=[{"name": "a", "status": "healthy", "findings": [FINDING]}])
    assert slices.parse_report(data, "r.json").failing == ["a"]


def test_a_source_that_is_missing_or_too_large_is_refused(tmp_path, monkeypatch):
    for pattern in (f"{tmp_path}/*.json", str(tmp_path)):
        with pytest.raises(FileProblem, match="no such report"):
            list(slices.from_files([pattern]))
    with pytest.raises(FileProblem, match="nodeready_slice_a: it is not a report"):
        list(slices.from_variables({"nodeready_slice_a": "text"}))
    monkeypatch.setattr(slices, "MAX_BYTES", 2**20)
    with pytest.raises(FileProblem, match="larger than 1 MiB"):
        list(slices.from_variables({"nodeready_slice_a": base64.b64encode(zlib.compress(b" " * 2**21)).decode()}))

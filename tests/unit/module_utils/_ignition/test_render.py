import base64
import gzip
import hashlib
from datetime import datetime, timedelta, timezone

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import FileProblem
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.check import examine
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.image import from_release

from tests.support.ignition import as_bytes, checked, config, make_certificate, merging, problems, with_files
from tests.support.ignition_configs import data_url

CHILD = "$.ignition.config.merge[0].source"
URL = "https://user:CANARY@web.example/a.ign?token=CANARY"
LATER = datetime.now(timezone.utc) + timedelta(days=30)


def test_a_fault_in_an_embedded_child_has_both_paths_and_the_parents_line():
    (finding,) = checked(merging(data_url(config("2.2.0")))).findings
    assert (finding.subject, finding.path, finding.line) == (CHILD + " > $.ignition.version", "node.ign", 7)


def test_a_remote_child_is_unknown_until_it_has_a_local_copy(tmp_path):
    report = checked(merging(URL))
    assert [finding.id for finding in report.findings] == ["ignition.no_timeout"]
    assert "https://web.example/a.ign?<hidden> was not checked" in report.unknown[0].reason
    (tmp_path / "a").write_bytes(as_bytes(config("2.2.0")))
    report = checked(merging(URL, timeouts={"httpTotal": 60}), sources={URL: str(tmp_path / "a")})
    assert [(f.id, f.path, f.line) for f in report.findings] == [
        ("ignition.unsupported_version", str(tmp_path / "a"), 3)
    ]
    assert not report.unknown


@pytest.mark.parametrize(
    "url", ["http://u:CANARY/x@h/", "http://u:CANARY?@h/", "CANARY:a", "http:CANARY", "data://CANARY"]
)
def test_no_malformed_url_shows_its_secret(url):
    report = checked(merging(url))
    assert report.findings or report.unknown


def test_a_missing_local_copy_is_the_callers_mistake(tmp_path):
    with pytest.raises(FileProblem, match="no such file"):
        checked(merging(URL), sources={URL: str(tmp_path / "absent")})


def test_a_loop_is_found_and_a_shared_child_is_not_one(tmp_path):
    (tmp_path / "loop").write_bytes(as_bytes(merging(URL)))
    assert problems(merging(URL), sources={URL: str(tmp_path / "loop")}) == [("include_loop", "error", CHILD)]
    shared = data_url(config())
    assert problems(merging(shared, data_url(merging(shared)))) == []


def test_replace_discards_the_rest_and_merge_is_not_followed():
    references = {"replace": {"source": data_url(config())}, "merge": [{"source": data_url(b"junk")}]}
    found = problems(config(ignition={"config": references}, passwd={"users": [{"name": "a"}]}))
    assert found == [("no_effect", "warning", "$.passwd"), ("no_effect", "warning", "$.ignition.config.merge")]


def test_an_empty_replacement_counts_in_spec_3_only():
    empty = {"config": {"replace": {"source": ""}}}
    assert problems(config(ignition=empty))[0][:2] == ("not_json", "error")
    assert problems(config("2.2.0", empty), "0.35.0") == []


def test_a_hash_covers_the_decompressed_bytes():
    packed = gzip.compress(b"CANARY")

    def file(hashed, **more):
        verification = {"hash": "sha256-" + hashlib.sha256(hashed).hexdigest()}
        return with_files(
            {"path": "/a", "contents": {"source": data_url(packed), "verification": verification, **more}}
        )

    assert problems(file(b"CANARY", compression="gzip")) == []
    assert problems(file(packed, compression="gzip"))[0][0] == "hash_mismatch"
    assert "`compression` is not set" in checked(file(b"CANARY")).findings[0].message


@pytest.mark.parametrize("data", [b"plain", gzip.compress(b"cut short", mtime=0)[:-4]])
def test_contents_that_are_not_gzip(data):
    found = problems(with_files({"path": "/a", "contents": {"source": data_url(data), "compression": "gzip"}}))
    assert found == [("bad_contents", "error", "$.storage.files[0].contents.compression")]


def test_a_childs_contents_inherit_the_parents_compression():
    parent = merging(data_url(with_files({"path": "/a", "contents": {"source": "data:,plain"}})))
    parent["storage"] = {
        "files": [{"path": "/a", "contents": {"source": data_url(gzip.compress(b"")), "compression": "gzip"}}]
    }
    assert problems(parent) == [("bad_contents", "error", "$.storage.files[0].contents.compression")]


def trusting(*pems):
    return {"tls": {"certificateAuthorities": [{"source": data_url(pem)} for pem in pems]}}


def test_an_expired_authority_is_an_error_when_https_has_no_other(tmp_path):
    old, new = (make_certificate(tmp_path, str(days), days).read_bytes() for days in (2, 20000))
    assert problems(merging(URL, security=trusting(old))) == []
    assert problems(merging(URL, security=trusting(old)), now=LATER)[0][:2] == ("expired_certificate", "error")
    assert [found[1] for found in problems(merging(URL, security=trusting(old + new)), now=LATER)] == ["warning"]


def test_an_authority_must_be_pem_to_its_last_byte(tmp_path):
    pem = make_certificate(tmp_path).read_bytes()
    for broken in (pem + b"\n", b"CANARY", pem.replace(b"\nM", b"\nA", 1)):
        assert problems(merging(URL, security=trusting(broken)))[0][0] == "invalid_certificate"


def test_expired_certificates_in_files_and_kubeconfigs(tmp_path):
    pem = make_certificate(tmp_path).read_bytes()
    for data in (pem, b"    client-certificate-data: " + base64.b64encode(pem) + b"\n"):
        file = with_files({"path": "/a", "contents": {"source": data_url(data)}})
        assert problems(file) == []
        assert problems(file, now=LATER) == [("expired_certificate", "warning", "$.storage.files[0].contents")]


def test_writes_are_those_of_the_merged_config():
    child = config(
        storage={
            "files": [
                {"path": "/a", "contents": {"source": "data:,child"}},
                {"path": "/r", "contents": {"source": URL}},
            ],
            "links": [{"path": "/b", "target": "/a"}],
        },
        systemd={"units": [{"name": "a.service", "dropins": [{"name": "d.conf", "contents": "[Unit]\n"}]}]},
    )
    parent = merging(data_url(child))
    more = [{"source": "data:,%2B=more"}]
    parent["storage"] = {
        "files": [{"path": "/a", "mode": 0o600, "append": more}, {"path": "/b"}, {"path": "/c", "append": more}]
    }
    parent["systemd"] = {"units": [{"name": "a.service", "enabled": True}, {"name": "b.service", "mask": True}]}
    report, writes = examine("node.ign", as_bytes(parent), from_release("2.26.0"))
    assert [(file.path, file.data, file.mode, file.append) for file in writes.files] == [
        ("/a", b"child+=more", 0o600, False),
        ("/c", b"+=more", None, True),
        ("/r", None, None, False),
        ("/etc/systemd/system/a.service.d/d.conf", b"[Unit]\n", 0o644, False),
    ]
    assert [(link.path, link.target) for link in writes.links] == [
        ("/b", "/a"),
        ("/etc/systemd/system/b.service", "/dev/null"),
    ]
    assert [(unit.name, unit.enabled) for unit in writes.units] == [("a.service", True), ("b.service", None)]
    assert len(report.unknown) == 1


@pytest.mark.parametrize("header", [{"name": "A", "value": "CANARY\n"}, {"name": "A: CANARY", "value": "b"}])
def test_a_header_that_cannot_be_sent_is_found_without_fetching(tmp_path, header):
    (tmp_path / "child").write_bytes(as_bytes(config()))
    pointer = merging({"source": URL, "httpHeaders": [header]})
    assert problems(pointer, sources={URL: str(tmp_path / "child")}) == [("unreachable", "error", CHILD)]

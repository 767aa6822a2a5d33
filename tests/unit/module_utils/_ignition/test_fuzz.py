"""Damaged and oversized input ends in a finding, an unknown or a refusal, never in another exception."""

import contextlib
import gzip
import json
import random
import urllib.parse

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Invalid, Refusal
from ansible_collections.nodeready.k8s.plugins.module_utils._host.certificates import (
    find_certificates,
    read_authorities,
)
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition import limits
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.check import examine
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.document import Document
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.image import from_os
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.redact import redacted_diff
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.specs import SPECS, Spec
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.translate import translate
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.urls import decode_data

from tests.support.ignition import as_bytes, checked, config, make_certificate, merging, with_files
from tests.support.ignition_configs import data_url, mutated_config, valid_config

SPLINTERS = [b'"', b"\\", b"{", b"]", b",", b"\xff", b"\0", b"\\ud800", b"-Infinity", b"9" * 5000, b"null", b"\n"]


def damaged(rng, data):
    at = rng.randrange(len(data))
    return data[:at] + rng.choice(SPLINTERS) + data[at + rng.choice([0, 0, 1, 9, len(data)]) :]


def survives(data, rng):
    examine("a", data, from_os("flatcar 4230.2.0"))
    redacted_diff(data, as_bytes(config()))
    with contextlib.suppress(Refusal):
        translation = translate("a", data, rng.choice(SPECS[5:]), {"a": "/mnt"})
        assert not checked(translation.data).rejections


@pytest.mark.parametrize("seed", range(10))
def test_changed_values(seed):
    rng = random.Random(seed)
    for spec in SPECS * 4:
        data = as_bytes(mutated_config(rng, spec))
        checked(data)
        survives(data, rng)


@pytest.mark.parametrize("seed", range(10))
def test_damaged_bytes(seed):
    rng = random.Random(seed)
    for spec in SPECS * 4:
        survives(damaged(rng, as_bytes(valid_config(rng, spec))), rng)


def test_damaged_certificates(tmp_path):
    rng = random.Random(0)
    pem = make_certificate(tmp_path).read_bytes()
    for at in range(28, 300):
        changed = pem[:at] + bytes([rng.choice(b"AZaz09+/=")]) + pem[at + 1 :]
        with contextlib.suppress(Invalid):
            assert read_authorities(changed, whole_bundle=True) == find_certificates(changed)


def test_data_urls_give_back_any_bytes():
    rng = random.Random(0)
    for _ in range(300):
        data = bytes(rng.choice([rng.randrange(256), *b"=%_ \r\n3D"]) for _ in range(rng.randrange(40)))
        assert decode_data("data:," + urllib.parse.quote(data, safe="=_+?,")) == data
        assert decode_data(data_url(data)) == data


@pytest.mark.parametrize("seed", range(20))
def test_every_value_is_found_on_its_line(seed):
    value = valid_config(random.Random(seed), Spec(3, 3))
    document = Document("a", json.dumps(value, indent=1).encode())
    lines = document.text.splitlines()

    def visit(inner, steps):
        if isinstance(inner, (dict, list)):
            for step in inner if isinstance(inner, dict) else range(len(inner)):
                visit(inner[step], (*steps, step))
        else:
            assert lines[document.line(steps) - 1].rstrip(",").endswith(json.dumps(inner))

    visit(value, ())


def only_unknown(value):
    report = checked(value)
    assert not report.findings
    return report.unknown[-1].reason


@pytest.mark.parametrize("depth", [limits.MAX_NESTING, 1_000_000])
def test_deep_nesting(depth):
    data = b'{"ignition": {"version": "3.2.0"}, "a": ' + b"[" * depth + b"]" * depth + b"}"
    assert "limit of 100 levels" in only_unknown(data)


def test_too_many_values_but_not_commas_in_a_string():
    assert "JSON values" in only_unknown(b"[" + b"0," * (limits.MAX_VALUES + 1) + b"0]")
    report = checked(with_files({"path": "/a", "contents": {"source": "data:" + "," * (limits.MAX_VALUES + 2)}}))
    assert (report.findings, report.unknown) == ([], [])


def test_a_config_that_is_too_large():
    assert "limit of 32 MiB" in only_unknown(b" " * (limits.MAX_BYTES + 1))


def test_gzip_bombs_alone_and_together():
    member = gzip.compress(bytes(limits.MIB))
    bomb = {"source": data_url(member * 1024), "compression": "gzip"}
    assert "limit of 32 MiB" in only_unknown(merging(bomb))
    with pytest.raises(Refusal, match="limit of 32 MiB"):
        translate("a", as_bytes(merging(bomb)), Spec(3, 3))
    small = {"source": data_url(member * 20), "compression": "gzip"}
    assert "limit of 128 MiB" in only_unknown(with_files(*({"path": f"/{n}", "contents": small} for n in range(40))))


def test_too_long_a_chain_and_too_many_children():
    chain = config()
    for _ in range(limits.MAX_CHAIN + 1):
        chain = merging(data_url(chain))
    crowd = merging(*(data_url(with_files({"path": f"/{n}"})) for n in range(limits.MAX_CONFIGS)))
    for value in (chain, crowd):
        assert "10 levels and 200 configs" in only_unknown(value)
        with pytest.raises(Refusal, match="10 levels and 200 configs"):
            translate("a", as_bytes(value), Spec(3, 3))


def test_a_flood_of_findings_is_cut_and_says_so():
    report = checked(with_files(*({"path": str(n)} for n in range(500))))
    assert len(report.findings) == limits.MAX_FINDINGS_PER_ID
    assert "only the first 100" in report.unknown[0].reason


def test_a_flood_of_harmless_keys_does_not_hide_a_lost_setting():
    report = checked(config(**{f"x{n}": 1 for n in range(500)}, kernelArguments={"shouldExist": ["a"]}))
    assert [finding.subject for finding in report.findings if finding.severity == "error"] == ["$.kernelArguments"]

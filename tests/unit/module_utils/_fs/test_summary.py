"""Summaries keep what the checks need and nothing that could be a secret."""

import base64
import io
import json
import random
import sys
from pathlib import Path

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.outline import KEY_MARK, only_certificates, outline
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.summary import PROGRAM, summarise

SECRETS = ["CANARY", "a: CANARY", "CANARY\nname: CANARY\n", "'CANARY\" #", "[CANARY, {", "*CANARY", "it's CANARY " * 12]
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n"
BOTH = CERTIFICATE + "-----BEGIN EC PRIVATE KEY-----\nCANARY\n-----END EC PRIVATE KEY-----\n"


def some_data(rng, depth=0):
    if depth > 2 or (depth and rng.random() < 0.4):
        return rng.choice([*SECRETS, 7, True, None])
    if depth and rng.random() < 0.4:
        return [some_data(rng, depth + 1) for _ in range(rng.randrange(3))]
    data = {key: some_data(rng, depth + 1) for key in rng.sample(["token", "env", "value", "args", "auth"], 3)}
    kept = {"image": "registry.example/a:1"}
    return rng.choice([data, {**kept, **data}, {**data, **kept}])


def shape(data):
    if isinstance(data, dict):
        return {key: value if key == "image" else shape(value) for key, value in data.items()}
    return [shape(each) for each in data] if isinstance(data, list) else type(data)


def some_text(rng):
    data = some_data(rng)
    if rng.random() < 0.3:
        return json.dumps(data, indent=rng.choice([None, 2]))
    return yaml.safe_dump(data, default_flow_style=rng.choice([None, False, True]), sort_keys=False)


def test_an_outline_has_the_same_keys_and_lines_and_no_values():
    for seed in range(200):
        text = some_text(random.Random(seed))
        shown = outline(text)
        assert "CANARY" not in shown, text
        assert shown.count("\n") == text.count("\n"), text
        assert shape(yaml.safe_load(shown)) == shape(yaml.safe_load(text)), text


@pytest.mark.parametrize(
    "text",
    [
        "token: CANARY\n  other: 1\n",
        'token: "CANARY\nother: 1\n',
        "token: @CANARY\n",
        "a:\n\ttoken: CANARY\n",
        "a: [CANARY, CANARY\nb: 1\n",
        "a:\n  - CANARY\n b: 1\n",
        "token: *CANARY\n",
        'name: "a\ntoken: CANARY\nuser: "b"\n',
        "name: a\nCANARY\n",
    ],
)
def test_a_mistake_survives(text):
    assert "CANARY" not in outline(text)
    with pytest.raises(yaml.YAMLError):
        yaml.safe_load(outline(text))


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("server: https://me:CANARY@api:6443 # CANARY", {"server": "https://api:6443"}),
        ("value: | # CANARY\n  name: CANARY\n\n  CANARY\nname: a\r\n", {"value": "x\n\nx\n", "name": "a"}),
        (
            "command: [etcd, --key-file=/k, --token=/CANARY, -v, CANARY]",
            {"command": ["etcd", "--key-file=/k", "--token=x", "-v", "x"]},
        ),
        ("a: &b {name: n}\nc: *b", {"a": {"name": "n"}, "c": {"name": "n"}}),
        ("pin: 90817\nclient-key-data: CANARY", {"pin": 0, "client-key-data": "x"}),
        (
            "addresses:\n- 192.0.2.1/24\n- ::1/128\nserver:\n  https://a",
            {"addresses": ["192.0.2.1/24", "::1/128"], "server": "https://a"},
        ),
    ],
)
def test_what_is_kept(text, data):
    assert "CANARY" not in outline(text)
    assert yaml.safe_load(outline(text)) == data


def test_a_key_beside_a_certificate_stays_behind():
    assert only_certificates(BOTH) == f"{CERTIFICATE}{KEY_MARK}\n"
    shown = yaml.safe_load(outline(f"client-certificate-data: {base64.b64encode(BOTH.encode()).decode()}"))
    assert base64.b64decode(shown["client-certificate-data"]).decode() == only_certificates(BOTH)


def test_a_program_is_told_by_its_header():
    def told(data):
        return summarise(PROGRAM, io.BytesIO(data), len(data))

    real = Path(sys.executable).resolve().read_bytes()
    assert told(real).startswith("elf ")
    assert told(real[:2000]) == told(real[:30]) == "cut"
    assert told(b"#!/bin/sh\r\ntrue") == "script /bin/sh\r"
    assert told(b"<html>Not Found") == "other"

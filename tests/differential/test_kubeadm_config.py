"""Our table of kubeadm's configuration against `kubeadm config validate`, which only reads the file."""

import random
import subprocess

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._core.origin import Origin
from ansible_collections.nodeready.k8s.plugins.module_utils._core.version import Version
from ansible_collections.nodeready.k8s.plugins.plugin_utils._user_data.kubeadm_config import (
    SHAPES,
    Refused,
    fields_of,
    read_documents,
)

from lab import programs
from tests.support.user_data import TOKEN, join_config

KINDS = ("InitConfiguration", "ClusterConfiguration", "JoinConfiguration")
VALUES = ("1s", "word", 7, True, [], {})
# What kubeadm says when it cannot decode a document, as opposed to a value that it judges afterwards.
UNDECODABLE = ("cannot unmarshal", "time: invalid duration")


def validate(text, folder):
    """In a network namespace of its own, so that it can reach nothing."""
    (path := folder / "kubeadm.yaml").write_text(text)
    command = ["unshare", "--net", programs.by_name("kubernetes-1.34") / "bin/kubeadm", "config", "validate"]
    return subprocess.run([*command, "--config", path], capture_output=True, text=True, timeout=60)


def our_refusal(text, verb):
    try:
        read_documents(text, "kubeadm.yaml", verb, Version(1, 34, 3), Origin())
    except Refused as refusal:
        return refusal.cause
    return ""


def places(of, api, keys=()):
    yield keys
    if of.startswith(("[", "{")):
        yield from places(of[1:-1], api, (*keys, 0 if of[0] == "[" else "name"))
    elif of in SHAPES:
        for key, inner in fields_of(of, api).items():
            yield from places(inner, api, (*keys, key))


def nested(keys, value):
    for key in reversed(keys):
        value = [value] if key == 0 else {key: value}
    return value


def test_the_same_shapes_are_refused(seeds, tmp_path):
    """A seed is a few values, each of any type at any place that the table knows."""
    every = [
        (api, kind, keys) for api in ("v1beta3", "v1beta4") for kind in KINDS for keys in places(kind, api) if keys
    ]
    for generator in map(random.Random, seeds):
        for (api, kind, keys), value in zip(generator.sample(every, 4), generator.sample(VALUES, 4), strict=True):
            if keys == ("bootstrapTokens", 0, "token"):
                continue  # kubeadm judges its text while it decodes.
            text = yaml.safe_dump({"apiVersion": f"kubeadm.k8s.io/{api}", "kind": kind, **nested(keys, value)})
            said = validate(text, tmp_path).stderr
            ours = our_refusal(text, "join" if kind == "JoinConfiguration" else "init")
            assert "unknown field" not in said, text
            assert ("must be" in ours) == any(words in said for words in UNDECODABLE), (text, said, ours)


def filled(of, api):
    if of.startswith(("[", "{")):
        return nested([0 if of[0] == "[" else "name"], filled(of[1:-1], api))
    if of in SHAPES:
        return {key: filled(inner, api) for key, inner in fields_of(of, api).items()}
    return {"text": TOKEN, "bool": True, "number": 1, "duration": "1s"}[of]


@pytest.mark.parametrize("api", ["v1beta3", "v1beta4"])
@pytest.mark.parametrize("kind", KINDS)
def test_kubeadm_has_every_key_of_the_table_with_that_type(kind, api, tmp_path):
    text = yaml.safe_dump({"apiVersion": f"kubeadm.k8s.io/{api}", "kind": kind, **filled(kind, api)})
    said = validate(text, tmp_path).stderr
    assert not any(words in said for words in (*UNDECODABLE, "unknown field")), said


@pytest.mark.parametrize(
    "text",
    [
        *(join_config(api) for api in ("v1beta1", "v1beta2", "v1beta3", "v1beta4", "v1beta5")),
        join_config(discovery={}),
        join_config() + "---\nmaxPods: 1\n",
        join_config() + "---\n" + join_config(),
    ],
    ids=lambda text: str(len(text)),
)
def test_the_same_versions_and_documents_are_refused(text, tmp_path):
    done = validate(text, tmp_path)
    assert bool(our_refusal(text, "join")) == bool(done.returncode), done.stderr

"""Generated configs go to Debian's ignition-validate 2.14, which reads specs 3.0 to 3.3."""

import json
import random
import re
import subprocess

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.config import read_config
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.document import Document
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.image import from_release
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.report import Report
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.specs import SPECS, Spec
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.translate import translate
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.urls import decode_data

from lab import programs
from tests.support.ignition import config, with_files
from tests.support.ignition_configs import SOURCES, UNITS, mutated_config, valid_config

READABLE = [Spec(3, minor) for minor in range(4)]
CONFIGS_PER_SEED = 10


@pytest.fixture(scope="module")
def validator():
    program = programs.ignition() / "bin/ignition-validate"
    return lambda data: subprocess.run([program, "-"], input=data, capture_output=True, timeout=120, check=False)


def disagreement(validator, value):
    data = json.dumps(value).encode()
    report = Report()
    read_config(Document("generated", data), from_release("2.14.0"), report)
    real = validator(data)
    # Ignition applies a key in other capitals, yet the validator calls it unused and does not look inside it.
    compare_keys = real.returncode == 0 and not re.search(rb'"[A-Z]+":', data)
    ours = (bool(report.rejections), compare_keys and "ignition.ignored_key" in {f.id for f in report.findings})
    theirs = (real.returncode != 0, compare_keys and b"Unused key " in real.stdout)
    return None if ours == theirs else (value, real.stdout, [finding.message for finding in report.findings])


def test_generated_configs_get_the_same_verdict(validator, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        for spec in READABLE * CONFIGS_PER_SEED:
            assert disagreement(validator, mutated_config(rng, spec)) is None, f"seed {seed}"


@pytest.mark.parametrize("source", SOURCES)
def test_awkward_urls(validator, source):
    assert disagreement(validator, with_files({"path": "/a", "contents": {"source": source}})) is None


@pytest.mark.parametrize("contents", UNITS, ids=range(len(UNITS)))
def test_awkward_units(validator, contents):
    assert disagreement(validator, config(systemd={"units": [{"name": "a.service", "contents": contents}]})) is None


def with_children(data):
    yield data
    for reference in json.loads(data)["ignition"].get("config", {}).get("merge", []):
        if "compression" not in reference:
            yield from with_children(decode_data(reference["source"]))


def test_translations_pass_without_a_warning(validator, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        for source in SPECS:
            try:
                translation = translate(
                    "generated", json.dumps(valid_config(rng, source)).encode(), rng.choice(READABLE)
                )
            except Refusal:
                assert source > READABLE[0], f"seed {seed}: only a step down may be refused"
                continue
            for data in with_children(translation.data):
                real = validator(data)
                assert (real.returncode, real.stdout) == (0, b""), f"seed {seed}"

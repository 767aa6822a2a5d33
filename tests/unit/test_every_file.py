"""Whatever is done to any one file that we read, the modules answer, lose nothing and tell no secret.

NODEREADY_FUZZ_ROUNDS=100 makes the seeded runs a hundred times as long.
"""

import json
import os
import random
from contextlib import contextmanager
from pathlib import Path

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from tests.support import damage
from tests.support.modules import audit, ids, repair, rollback, run_module
from tests.support.trees import build_node, read_tree

ROUNDS = int(os.environ.get("NODEREADY_FUZZ_ROUNDS", 1))
pytestmark = pytest.mark.parametrize("name", damage.NODES)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return damage.files_by_node(tmp_path_factory.mktemp("nodes"))


@pytest.fixture
def root(tmp_path, name):
    return build_node(tmp_path / "root", **damage.NODES[name])


@contextmanager
def taken_away(root, path):
    """Gives the empty place and the file's bytes, and names the file in any failure."""
    place = Path(f"{root}{path}")
    original = place.read_bytes()
    place.unlink()
    try:
        yield place, original
    except Exception as error:
        error.add_note(f"{path}: {place.open('rb').read(2000) if place.is_file() else 'no regular file'}")
        raise
    (place.rmdir if place.is_dir() else place.unlink)()
    place.write_bytes(original)


def some(choices, count, seed):
    return random.Random(seed).sample(list(choices), min(len(choices), count * ROUNDS))


def oddities_for(path):
    """CRI-O walks into a directory among its drop-ins."""
    return [each for each in damage.ODDITIES if each != "a directory" or "crio.conf.d" not in path]


def test_an_odd_file_is_never_a_crash(root, files, name):
    for path in files[name]:
        for oddity in some(oddities_for(path), 1, path):
            with taken_away(root, path) as (place, _):
                damage.ODDITIES[oddity](place)
                result = audit(root)
                assert ids(result) or result["unknown"], f"{oddity} made a broken node healthy"


def test_an_odd_file_that_decides_a_driver_is_named(root, name):
    repair(root)
    sides = [audit(root)["node"][side]["cgroup_driver"] for side in ("runtime", "kubelet")]
    for path in (side["origin"].partition(":")[0] for side in sides):
        for oddity in oddities_for(path):
            with taken_away(root, path) as (place, _):
                damage.ODDITIES[oddity](place)
                result = audit(root)
                grave = [each for each in result["findings"] if each["severity"] != "info"]
                assert path in json.dumps([grave, result["unknown"]]), oddity


def test_a_mutated_file_is_repaired_stably_and_restored_exactly(root, files, name):
    for path in files[name]:
        for seed in range(ROUNDS):
            with taken_away(root, path) as (place, original):
                place.write_bytes(damage.mutated(original, random.Random(f"{path}{seed}")))
                before, errors = read_tree(root), set(ids(audit(root), "error"))
                if repair(root, follow_dhcp=True)["changed"]:
                    assert set(ids(audit(root), "error")) <= errors
                    assert not repair(root, follow_dhcp=True)["changed"]
                    rollback(root)
                assert read_tree(root) == before


def test_no_planted_secret_is_shown(root, files, name, tmp_path):
    for path in files[name]:
        for line in some(damage.SECRET_LINES, 1, path):
            with taken_away(root, path) as (place, original):
                lines = original.decode().split("\n")
                lines.insert(random.Random(path + line).randrange(len(lines)), line)
                place.write_text("\n".join(lines))
                baseline = {"path": str(tmp_path / "baseline.json"), "state": "recorded"}
                calls = {"node_audit": {}, "node_prepare": {}, "node_baseline": baseline}
                for module, arguments in calls.items():
                    try:
                        shown = json.dumps(run_module(module, root, check=True, **arguments))
                    except NodereadyError as error:
                        shown = str(error)
                    assert damage.SECRET not in shown, module

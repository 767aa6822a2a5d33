import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from tests.support.modules import audit, ids, repair
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, containerd_node
from tests.support.trees import read_tree

MISMATCH = "cgroup.driver_mismatch"


@pytest.fixture
def root(tmp_path):
    return containerd_node(tmp_path, {CONFIG_TOML: "version = 2\n", "/etc/alias.toml": {"link": CONFIG_TOML}})


def waiving(**fields):
    return {"waivers": [{"id": MISMATCH, "reason": "planned", "expires": "2999-01-01", **fields}]}


@pytest.mark.parametrize(
    "fields",
    [{}, {"id": f" {MISMATCH} "}, *({"path": each} for each in (CONFIG_TOML, f"/{CONFIG_TOML}", f"{CONFIG_TOML}:1"))],
)
def test_what_is_plainly_meant_holds(root, fields):
    assert ids(audit(root, **waiving(**fields))) == []
    assert not repair(root, **waiving(**fields))["changed"]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"id": "cgroup.driver_missmatch"}, f"did you mean {MISMATCH}"),
        ({"id": "driver_mismatch"}, f"did you mean {MISMATCH}"),
        ({"id": "cgroup"}, f"is a family.*{MISMATCH}"),
        ({"path": ""}, "one file's whole path"),
        ({"path": "/etc/containerd/*.toml"}, "one file's whole path"),
        ({"path": "config.toml"}, "starts with /"),
        *(
            ({"path": each}, f"did you mean {CONFIG_TOML}")
            for each in (
                *("etc/containerd/config.toml", "/etc/containerd/config.tml", "/etc/containerd/"),
                *("/mnt/image/etc/containerd/config.toml", "/etc/alias.toml"),
            )
        ),
    ],
)
def test_a_slip_is_refused_with_the_right_spelling(root, fields, said):
    original = read_tree(root)
    for module in (audit, repair):
        with pytest.raises(NodereadyError, match=said):
            module(root, **waiving(**fields))
    assert read_tree(root) == original


def test_a_path_that_this_host_lacks_holds_the_repair_back(root):
    waivers = waiving(path="/etc/docker/daemon.json")
    assert [(each["id"], each["repairable"]) for each in audit(root, **waivers)["findings"]] == [(MISMATCH, False)]
    done = repair(root, **waivers)
    assert not done["changed"] and f"give its path as {CONFIG_TOML}" in done["notes"][0]


def test_a_waiver_for_another_file_or_another_host_changes_nothing(root):
    assert repair(root, **waiving(path=CONFIG_YAML))["changed"]
    assert ids(audit(root, **waiving(path="/etc/docker/daemon.json"))) == []

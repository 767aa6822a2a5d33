import importlib
import random
from pathlib import Path

import pytest
from ansible_collections.nodeready.k8s.plugins import action
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.base.options import Options
from ansible_collections.nodeready.k8s.plugins.plugin_utils._input.spelling import nearest, words
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.session import Session

from tests.support.modules import repair, run_module
from tests.support.nodes import CONFIG_TOML, containerd_node


def takes_root(name):
    return "root" in getattr(importlib.import_module(f"{action.__name__}.{name}").ActionModule, "SPEC", {})


def nowhere(module, request):
    raise AssertionError(f"{module} was sent to the root {request['root']!r}")


@pytest.mark.parametrize("root", ["", " ", None])
def test_an_empty_root_reaches_no_node(root):
    names = [path.stem for path in Path(*action.__path__).glob("*.py") if takes_root(path.stem)]
    assert {"node_audit", "node_repair", "_remediate"} < set(names)
    for name in names:
        with pytest.raises(NodereadyError, match="nodeready_root"):
            Session(nowhere, name, {"root": root}).call("_collect")


@pytest.mark.parametrize("only", ["", " ", ",", [""]])
def test_an_empty_only_does_not_mean_everything(tmp_path, only):
    with pytest.raises(NodereadyError, match="nodeready_only"):
        repair(tmp_path, only=only, transport=nowhere)


@pytest.mark.parametrize("typed", ["boot, cgroup", "boot cgroup", "boot,cgroup,", '["boot", "cgroup"]', [" cgroup "]])
def test_a_list_is_taken_as_people_type_it(tmp_path, typed):
    containerd_node(tmp_path, {CONFIG_TOML: "version = 2\n"})
    assert not repair(tmp_path, skip=typed)["changed"]
    assert repair(tmp_path, only=typed, check=True)["changed"]
    assert run_module("node_prepare", tmp_path, repair=typed)["changed"]


def test_so_are_the_lists_about_dns():
    options = Options.from_arguments({"nameservers": ["192.0.2.1 192.0.2.2", " "], "resolve_names": ["a.test b.test"]})
    assert (options.nameservers, options.resolve_names) == (("192.0.2.1", "192.0.2.2"), ("a.test", "b.test"))
    assert Options.from_arguments({"resolve_names": ["https://[2001:db8::1]:6443"]}).resolve_names == ()


def test_a_misspelt_selector_gets_the_right_spelling(tmp_path):
    with pytest.raises(NodereadyError, match=r"skip: cgroups .*did you mean cgroup\?"):
        repair(tmp_path, skip="boot, cgroups", transport=nowhere)


@pytest.mark.parametrize(
    ("name", "given", "said"),
    [
        *(("kubelet", each, "did you mean '1.30'") for each in ("1,30", "1-30", "1 30", "1_30", "130", "30")),
        ("kubelet", "1.30,4", "did you mean '1.30.4'"),
        ("containerd", "2,1", "did you mean '2.1'"),
        ("containerd", "17", "did you mean '1.7'"),
        *(("kubelet", each, "not a version") for each in ("", None, "1", "latest", True)),
        ("kubelet", 1.30, "quote the version"),
        ("kublet", "1.30", "did you mean kubelet"),
    ],
)
def test_a_version_is_never_guessed(name, given, said):
    with pytest.raises(NodereadyError, match=said):
        Options.from_arguments({"versions": {name: given}})


def test_versions_are_taken_as_packages_print_them():
    given = {"kubelet": "v1.30.2-eks-1552ad0", "docker": "5:20.10.24~3-0", "systemd": "252-32.el9", "containerd": "2"}
    assert Options.from_arguments({"versions": given}).versions == given
    assert Options.from_arguments({"versions": {" kubelet": "1.35.x "}}).versions == {"kubelet": "1.35"}


def test_any_way_to_separate_words_and_any_swap_of_two_letters():
    rng, names = random.Random(1), ["root", "only", "skip", "plan", "versions", "allow_disruption"]
    for _ in range(200):
        chosen = rng.sample(names, 3)
        assert words(rng.choice([",", ", ", " ", " ,\n"]).join(chosen).split(",")) == chosen
        name, at = chosen[0], rng.randrange(len(chosen[0]) - 1)
        assert nearest(name[:at] + name[at + 1] + name[at] + name[at + 2 :], names, 0.8) == name

"""Each example in the manual and the plugins is checked against the real specs, and run if it can be."""

import importlib
import re
import shlex
import shutil
import tarfile
from functools import cache
from pathlib import Path

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.parsing.splitter import parse_kv
from ansible.plugins.filter.core import to_json
from ansible_collections.nodeready.k8s.plugins.plugin_utils._ansible.arguments import argument_spec
from ansible_collections.nodeready.k8s.plugins.plugin_utils._edits.kinds import KINDS
from ansible_collections.nodeready.k8s.plugins.plugin_utils._input.variables import inputs
from jinja2 import StrictUndefined
from jinja2.nativetypes import NativeEnvironment

from scripts.findings_reference import CHECKOUT
from tests.support.ignition import make_certificate
from tests.support.manual import PAGES, blocks, commands
from tests.support.modules import run_module
from tests.support.runtime_nodes import containerd_node, crio_node, docker_node

OURS = "nodeready.k8s."
NEED_A_RUNNING_NODE = ("kubeadm", "cri_wait")
NODES = {"crio_config": crio_node, "docker_config": docker_node}
VARIABLES = {"vault_harbor_password": "pw", "ca_hash": "sha256:0", "join_token": "abcdef.0123456789abcdef"}


def plugin(kind, name):
    return importlib.import_module(f"ansible_collections.nodeready.k8s.plugins.{kind}.{name}")


def public(kind):
    return {path.stem: plugin(kind, path.stem) for path in sorted(CHECKOUT.glob(f"plugins/{kind}/[a-z]*.py"))}


def yaml_examples():
    texts = dict(blocks("yaml")) | {
        name: each.EXAMPLES for name, each in (public("modules") | public("filter")).items()
    }
    return {name: yaml.safe_load(text) for name, text in texts.items() if re.search("nodeready|^- ", text, re.M)}


def rendered(value, variables):
    if isinstance(value, dict):
        return {key: rendered(each, variables) for key, each in value.items()}
    if isinstance(value, list):
        return [rendered(each, variables) for each in value]
    if not isinstance(value, str) or "{{" not in value:
        return value
    jinja = NativeEnvironment(undefined=StrictUndefined)
    jinja.filters |= {OURS + name: each.FilterModule().filters()[name] for name, each in public("filter").items()}
    jinja.filters |= {"to_json": to_json, "dict2items": lambda mapping: list(mapping.items())}
    return jinja.from_string(value).render(variables, lookup=lambda _, path: Path(path).read_text())


@cache
def role_options():
    specs = {path.parts[-3]: path.read_bytes() for path in CHECKOUT.glob("roles/*/meta/argument_specs.yml")}
    return {role: yaml.safe_load(text)["argument_specs"]["main"]["options"] for role, text in specs.items()}


def check_variables(variables, roles="*"):
    options = role_options()
    for name, value in variables.items():
        assert name in inputs()
        takers = [role for role in options if name in options[role]]
        assert roles == "*" or not takers or set(takers) & set(roles), f"this playbook ignores {name}"
        for role in takers:
            spec = argument_spec(yaml.safe_dump({"options": {name: options[role][name]}}))
            assert not ArgumentSpecValidator(spec).validate({name: value}).error_messages


def our_variables(value):
    for key, each in value.items() if isinstance(value, dict) else ():
        yield from [(key, each)] if key.startswith("nodeready_") else our_variables(each)


@pytest.fixture(scope="module")
def user_files(tmp_path_factory):
    """The files that the examples name. A tar archive stands in for each disk, since the name does not matter."""
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(CHECKOUT / "molecule/ignition/files", folder, dirs_exist_ok=True)
    make_certificate(folder)
    shutil.copy(
        next(path for path in folder.glob("server*") if "CERTIFICATE" in path.read_text()), folder / "harbor-ca.pem"
    )
    for name in ("worker-user-data.yaml", "node-config.yaml"):
        (folder / name).write_text("#cloud-config\n")
    (folder / "output").mkdir()
    node = containerd_node(tmp_path_factory.mktemp("disk"))
    for name in ("output/worker.qcow2", "old.qcow2", "new.qcow2"):
        with tarfile.open(folder / name, "w") as archive:
            archive.add(node, ".")
    return folder


@pytest.fixture
def run(user_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(user_files, tmp_path / "work"))

    def run_ours(name, arguments):
        module = plugin("modules", name)
        checked = ArgumentSpecValidator(argument_spec(module.DOCUMENTATION)).validate(arguments)
        assert not checked.error_messages
        if name in NEED_A_RUNNING_NODE:
            return {}
        if name.startswith("ignition_"):
            modes = {"check_mode": False, "diff": False} if name == "ignition_config" else {}
            return module.run({"root": None} | checked.validated_parameters, **modes)
        if "source" in arguments:  # It takes the place of the root, and no node is asked.
            return run_module(name, "/", **arguments)
        build = NODES.get(name, containerd_node)
        root = tmp_path / build.__name__
        given = {key: value for key, value in arguments.items() if key != "root"}
        return run_module(name, root if root.exists() else build(root), **given)

    return run_ours


def run_task(task, run, variables):
    variables |= {name: rendered(value, variables) for name, value in task.get("vars", {}).items()}
    (action,) = (key for key in task if "." in key)
    if not action.startswith(OURS):
        rendered(task[action], variables | {"item": ""})
        return
    for item in task.get("loop", [None]):
        result = run(action.removeprefix(OURS), rendered(task[action] or {}, variables | {"item": item}))
        assert not result.get("failed")
        variables[task.get("register", "_")] = result


@pytest.mark.parametrize("name", EXAMPLES := yaml_examples())
def test_a_yaml_example_works(name, run):
    example = EXAMPLES[name]
    variables = VARIABLES | {"repair": {"backup": None}, "pointer": Path("pointer.ign").read_text()}
    if "state: compared" in yaml.safe_dump(example):
        run("node_baseline", {"path": "baselines/worker.json"})
    if isinstance(example, dict):
        given = dict(our_variables(example))
        check_variables(given)
        options = {key: given[f"nodeready_{key}"] for key in ("settings", "waivers") if f"nodeready_{key}" in given}
        assert given and (not options or run("node_repair", options)["changed"] or "waivers" in options)
        return
    for entry in example:
        if "hosts" in entry:
            assert all((CHECKOUT / "roles" / role.removeprefix(OURS)).is_dir() for role in entry["roles"])
        elif entry.keys() <= set(KINDS):
            assert run("node_repair", {"settings": [rendered(entry, variables)]})["changed"]
        else:
            run_task(entry, run, variables)


@pytest.mark.parametrize("line", sorted({line for page in PAGES for line in commands(page)}))
def test_a_command_names_a_playbook_and_variables_that_it_takes(line):
    words = shlex.split(line, comments=True)
    given = {}
    for text in (words[place + 1] for place, word in enumerate(words) if word == "-e"):
        given |= {} if text.startswith("@") else yaml.safe_load(text) if text.startswith("{") else parse_kv(text)
    roles = []
    for name in (word.removeprefix(OURS) for word in words if word.startswith(OURS)):
        roles += re.findall(r"nodeready\.k8s\.(\w+)", (CHECKOUT / f"playbooks/{name}.yml").read_text())
    check_variables(given, roles)


def test_the_ad_hoc_commands_work(run):
    found = [shlex.split(line) for _, text in blocks("sh") for line in text.splitlines() if line.startswith("ansible ")]
    results = [run(words[words.index("-m") + 1].removeprefix(OURS), parse_kv(words[-1])) for words in found]
    assert results and not any(result.get("failed") or result.get("findings") for result in results)


def test_each_make_target_in_the_manual_exists():
    rules = "".join(path.read_text() for path in [CHECKOUT / "Makefile", *CHECKOUT.glob("mk/*")])
    targets = {name for names in re.findall(r"^([\w -]+):", rules, re.M) for name in names.split()}
    named = {
        name for page in PAGES.values() for name in re.findall(r"(?:`|^)make ([a-z][\w-]*)(?:`| +[A-Z#])", page, re.M)
    }
    assert "test" in named and named <= targets

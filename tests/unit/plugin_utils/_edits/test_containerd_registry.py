import random
import tomllib

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._formats.toml_order import move_last

from tests.support.ignition import make_certificate
from tests.support.modules import audit, ids, rollback, run_module
from tests.support.runtime_nodes import (
    MAIN,
    V2,
    V3,
    V3_IMAGES,
    containerd_node,
    crio_node,
    docker_node,
    handler,
    text_of,
)
from tests.support.trees import read_tree, write_tree

CERTS = "/etc/containerd/certs.d"
HUB = f"{CERTS}/docker.io/hosts.toml"
A, B = "https://a.example", "https://b.example"
PULL = {"capabilities": ["pull", "resolve"]}
BASE = "version = 2\n" + handler(V2)
READING = {MAIN: f'{BASE}[{V2}.registry]\nconfig_path = "{CERTS}"\n'}


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ca")
    make_certificate(folder)
    return next(text for path in folder.iterdir() if "CERTIFICATE" in (text := path.read_text()))


def registry(root, name="docker.io", **arguments):
    result = run_module("containerd_registry", root, registry=name, **arguments)
    assert not run_module("containerd_registry", root, registry=name, **arguments)["changed"]
    return result


def data(root, path=HUB):
    return tomllib.loads(text_of(root, path))


def cri_registry(root):
    plugins = data(root, MAIN)["plugins"]
    return next(table["registry"] for table in plugins.values() if "registry" in table)


@pytest.mark.parametrize("version", ["1.6.20", "1.7.24", "2.1.4", "2.2.0", "2.3.4"])
def test_a_mirror_is_written_where_the_release_reads_it(tmp_path, version):
    root = containerd_node(tmp_path, version)
    original = read_tree(root)
    result = registry(root, mirrors=[A], run="hub")
    assert (result["path"], result["restart_required"]) == (HUB, ["containerd.service"])
    assert (data(root), cri_registry(root)) == ({"host": {A: PULL}}, {"config_path": CERTS})
    assert ids(audit(root)) == []
    assert registry(root, mirrors=[B, A], run="hub")["restart_required"] == []
    assert list(data(root)["host"]) == [B, A]
    rollback(root, run="hub")
    assert read_tree(root) == original


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_rest_of_the_file_survives_a_new_order(tmp_path, newline):
    head = 'server = "https://registry-1.docker.io" # upstream\n'
    first = '\n# near\n[host."a.example/"]\n    dial_timeout = "1s"\n    [host."a.example/".header]\n    x = "1"\n'
    second = f'\n# far\n[host."{B}"]\n    capabilities = ["pull"] # no tags\n'
    gone = '\n[host."https://old.example"]\n    skip_verify = true\n'
    root = containerd_node(tmp_path, files=READING | {HUB: (head + first + gone + second).replace("\n", newline)})
    assert registry(root, mirrors=[B, A])["files"] == [HUB]
    assert text_of(root, HUB) == (head + second + first).replace("\n", newline)


def test_moving_a_table_loses_no_line():
    for seed in range(200):
        rng = random.Random(seed)
        names = rng.sample("abcd", rng.randint(1, 4))
        tables = [f"[host.{n}]\nk = '{n}'" for n in names] + [
            f"[host.{n}.h]\nx = 1" for n in names if rng.random() < 0.4
        ]
        text = "\n".join(rng.choice(["", "\n", f"# {at}\n"]) + each for at, each in enumerate(tables))
        text += rng.choice(["", "\n", "\n# end\n"])
        name = rng.choice(names)
        moved = move_last(text, "f", ("host", name))
        assert list(tomllib.loads(moved)["host"]) == [*(n for n in names if n != name), name], seed
        assert sorted(filter(None, moved.split("\n"))) == sorted(filter(None, text.split("\n"))), seed


def test_a_file_without_mirrors_gets_the_table_that_containerd_1_needs(tmp_path):
    root = containerd_node(tmp_path, files=READING)
    path = registry(root, "reg.example:5000", skip_verify=True)["path"]
    assert data(root, path) == {"skip_verify": True, "host": {}}


def test_legacy_mirrors_and_tls_move_over_with_their_meaning(tmp_path, pem):
    legacy = f"""
[{V2}.registry.mirrors."quay.io"]
endpoint = ["{B}/quay", "localhost:5000"]
[{V2}.registry.mirrors."ghcr.io"]
endpoint = []
[{V2}.registry.mirrors."*"]
endpoint = ["{A}"]
[{V2}.registry.configs."b.example".tls]
ca_file = "/etc/b.pem"
[{V2}.registry.configs."b.example".auth]
username = "me"
password = "CANARY"
"""
    root = containerd_node(tmp_path, files={MAIN: BASE + legacy, "/etc/b.pem": pem})
    result = registry(root, mirrors=["https://c.example"])
    assert "CANARY" not in str(result) and "were moved" in result["notes"][0]
    login = {"b.example": {"auth": {"username": "me", "password": "CANARY"}}}
    assert cri_registry(root) == {"config_path": CERTS, "configs": login}
    assert {
        name: data(root, f"{CERTS}/{name}/hosts.toml") for name in ("quay.io", "ghcr.io", "_default", "b.example")
    } == {
        "quay.io": {
            "host": {f"{B}/quay": PULL | {"override_path": True, "ca": "/etc/b.pem"}, "http://localhost:5000": PULL}
        },
        "ghcr.io": {"host": {}},
        "_default": {"host": {A: PULL}},
        "b.example": {"ca": "/etc/b.pem", "host": {A: PULL}},
    }
    assert data(root) == {"host": {"https://c.example": PULL}}


def test_legacy_mirrors_beside_config_path_are_joined_with_the_file(tmp_path):
    config = READING[MAIN] + f'[{V2}.registry.mirrors."docker.io"]\nendpoint = ["{B}"]\n'
    root = containerd_node(tmp_path, files={MAIN: config, HUB: f'[host."{A}"]\n'})
    assert ids(audit(root), "error")
    registry(root, "quay.io", mirrors=[A])
    assert list(data(root)["host"]) == [B, A] and not ids(audit(root), "error")


def test_a_new_file_keeps_what_it_takes_the_place_of(tmp_path, pem):
    files = {f"{CERTS}/_default/hosts.toml": f'[host."{A}"]\nca = "a.pem"\n', f"{CERTS}/_default/a.pem": pem}
    root = containerd_node(tmp_path, files=READING | files | {f"{CERTS}/reg.example_5000_/ca.crt": pem})
    registry(root, server=B)
    assert data(root) == {"server": B, "host": {A: {"ca": [f"{CERTS}/_default/a.pem"]}}}
    path = registry(root, "reg.example:5000", mirrors=[B])["path"]
    assert data(root, path) == {"ca": [f"{CERTS}/reg.example_5000_/ca.crt"], "host": {B: PULL}}


def test_a_list_of_folders_is_kept_only_where_it_works(tmp_path):
    config = "version = 3\n" + handler(V3) + f'[{V3_IMAGES}.registry]\nconfig_path = "{CERTS}:/etc/docker/certs.d"\n'
    for version, changed in (("2.0.5", [HUB]), ("2.1.4", [HUB, MAIN])):
        assert registry(containerd_node(tmp_path / version, version, {MAIN: config}), mirrors=[A])["files"] == changed


def test_files_that_config_path_puts_into_effect_are_named(tmp_path):
    dormant = f"{CERTS}/quay.io/hosts.toml"
    root = containerd_node(tmp_path, files={dormant: f'[host."{B}"]\n'})
    assert f"containerd will now also read {dormant}." in registry(root, mirrors=[A])["notes"]


def test_certificates_and_credentials_reach_the_right_host(tmp_path, pem):
    root = containerd_node(tmp_path, files={"/etc/c.pem": pem, "/etc/c.key": "-----BEGIN PRIVATE KEY-----\nQQ==\n"})
    mirror = {"url": A, "client_cert": "/etc/c.pem", "client_key": "/etc/c.key", "username": "m", "password": "CANARY1"}
    result = registry(root, mirrors=[mirror], ca=pem, username="me", password="CANARY2")
    assert "CANARY" not in str(result)
    host = data(root)["host"][A]
    assert (text_of(root, host["ca"]), host["client"]) == (pem, [["/etc/c.pem", "/etc/c.key"]])
    logins = {name: each["auth"]["password"] for name, each in cri_registry(root)["configs"].items()}
    assert logins == {"a.example": "CANARY1", "registry-1.docker.io": "CANARY2"}
    registry(root, state="absent")
    assert HUB not in read_tree(root) and list(cri_registry(root)["configs"]) == ["a.example"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"registry": "../x", "mirrors": [A]}, "start of its images' names"),
        ({"registry": "docker.io/library", "mirrors": [A]}, "start of its images' names"),
        ({"mirrors": ["https://me:CANARY@a.example"]}, "mirror 1: containerd ignores a name and password"),
        ({"mirrors": [A, "ftp://CANARY"]}, "mirror 2: the URL must be like"),
        ({"mirrors": [""]}, "mirror 1: give a URL"),
        ({"mirrors": [A, "a.example/"]}, "twice"),
        ({"mirrors": [{"url": A, "skip_verify": "no"}]}, "true or false"),
        ({"mirrors": [{"url": A, "capabilities": ["pul"]}]}, "one or more of pull"),
        ({"mirrors": [{"url": A, "insecure": True}]}, "its keys are"),
        ({"mirrors": [A], "username": "me", "password": "CANARY"}, "say whose it is"),
        ({"mirrors": [A], "skip_verify": True}, "say whose it is"),
        ({"username": "me", "password": ""}, "both username and password"),
        ({"ca": "/etc/absent.pem"}, "does not exist on the node"),
        ({"ca": "-----BEGIN CERTIFICATE-----\nQUJD\n"}, "holds no certificate"),
        ({"client_cert": "-----BEGIN CANARY"}, "absolute path"),
        ({}, "give mirrors"),
    ],
)
def test_bad_arguments_are_refused_and_not_quoted(tmp_path, arguments, cause):
    root = containerd_node(tmp_path)
    before = read_tree(root)
    with pytest.raises(NodereadyError, match=cause) as refusal:
        run_module("containerd_registry", root, **{"registry": "docker.io", **arguments})
    assert read_tree(root) == before and "CANARY" not in str(refusal.value)


@pytest.mark.parametrize(
    ("build", "name", "cause"),
    [
        (crio_node, "docker.io", r"registries\.conf\.d"),
        (docker_node, "docker.io", "registry-mirrors"),
        (lambda root: containerd_node(root, "1.4.13", kubelet="1.24.4"), "docker.io", r"needs containerd 1\.5"),
        (lambda root: containerd_node(root, "1.6.8"), "*", r"needs containerd 1\.6\.17"),
        (lambda root: write_tree(containerd_node(root), {HUB: "\n[host\n"}), "docker.io", r"hosts\.toml:2"),
    ],
)
def test_a_node_that_would_not_use_the_file_is_refused(tmp_path, build, name, cause):
    with pytest.raises(NodereadyError, match=cause):
        run_module("containerd_registry", build(tmp_path), registry=name, mirrors=[A])


def test_the_audit_names_the_line_of_another_mirror(tmp_path):
    root = containerd_node(tmp_path, files=READING | {HUB: f'# ours\n\n[host."{B}"]\n'})
    found = audit(root, settings=[{"containerd_registry": {"registry": "docker.io", "mirrors": [A]}}])["findings"]
    assert [(each["id"], each["path"], each["line"]) for each in found] == [("settings.differs", HUB, 3)]

"""No edit makes a secret readable by more users."""

import pytest

from tests.support.modules import rollback, run_module
from tests.support.nodes import CONFIG_TOML, DAEMON_JSON, UNITS, containerd_node, docker_node
from tests.support.trees import LAYERS, read_tree

STOCK = LAYERS["containerd"][CONFIG_TOML]
CRI = 'plugins."io.containerd.grpc.v1.cri"'
VENDOR_TOML = "/usr/share/containerd/config.toml"
CONTAINERD_UNIT = "/usr/lib/systemd/system/containerd.service"
KUBEADM_DROPIN = "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf"
PASSWORD = {"cri": {"registry": {"configs": {"r.example": {"auth": {"password": "CANARY"}}}}}}


def mode(root, path):
    return (root / path[1:]).stat().st_mode & 0o777


def modes_of_canaries(root, result):
    tree = read_tree(root)
    return [mode(root, path) for path in result["files"] if b"CANARY" in tree[path]]


def flatcar(root, line):
    """Its unit names a file under /usr unless /etc has one."""
    unit = LAYERS["containerd"][CONTAINERD_UNIT].replace(
        "ExecStart=/usr/bin/containerd",
        f"Environment=CONTAINERD_CONFIG={VENDOR_TOML}\nExecStart=/usr/bin/containerd --config ${{CONTAINERD_CONFIG}}",
    )
    return containerd_node(root, {CONFIG_TOML: None, VENDOR_TOML: STOCK + line, CONTAINERD_UNIT: unit})


@pytest.mark.parametrize("closed", [VENDOR_TOML, "/usr/share/containerd"], ids=["file", "folder"])
@pytest.mark.parametrize("line", [f'[{CRI}.registry.configs."r".auth]\npassword = "CANARY"\n', "# CANARY\n"])
def test_a_copy_from_usr_is_as_private_as_its_source(tmp_path, closed, line):
    root = flatcar(tmp_path, line)
    (root / closed[1:]).chmod(0o600 if closed == VENDOR_TOML else 0o700)
    result = run_module("containerd_config", root, settings={"oom_score": -1})
    assert modes_of_canaries(root, result) == [0o600]
    assert "+mode 0600" in str(result["diff"]) and "Only its owner can read" in str(result["notes"])


def test_a_copy_of_a_public_file_stays_public(tmp_path):
    root = flatcar(tmp_path, "# CANARY\n")
    assert modes_of_canaries(root, run_module("containerd_config", root, settings={"oom_score": -1})) == [0o644]


@pytest.mark.parametrize(("source", "expected"), [(0o600, 0o600), (0o640, 0o600), (0o644, 0o644)])
def test_a_units_command_line_is_as_private_as_its_unit(tmp_path, source, expected):
    dropin = LAYERS["kubelet"][KUBEADM_DROPIN].rstrip() + " --max-pods=9 --storage-driver-user=CANARY\n"
    root = containerd_node(tmp_path, {KUBEADM_DROPIN: dropin})
    (root / KUBEADM_DROPIN[1:]).chmod(source)
    assert modes_of_canaries(root, run_module("kubelet_config", root, settings={"maxPods": 58})) == [expected]


@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o640, 0o640), (0o400, 0o400)])
def test_a_password_closes_the_file_and_a_rollback_opens_it_again(tmp_path, before, after):
    root = containerd_node(tmp_path)
    (root / CONFIG_TOML[1:]).chmod(before)
    run_module("containerd_config", root, check=True, settings=PASSWORD)
    assert mode(root, CONFIG_TOML) == before
    assert modes_of_canaries(root, run_module("containerd_config", root, settings=PASSWORD)) == [after]
    assert not run_module("containerd_config", root, settings=PASSWORD)["changed"]
    rollback(root)
    assert mode(root, CONFIG_TOML) == before


def test_a_secret_that_was_there_already_changes_no_mode(tmp_path):
    root = containerd_node(tmp_path, {CONFIG_TOML: STOCK + f'[{CRI}.registry.configs."r".auth]\npassword = "CANARY"\n'})
    assert modes_of_canaries(root, run_module("containerd_config", root, settings={"oom_score": -1})) == [0o644]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"HTTP_PROXY": "http://me:secret@proxy.example"}, 0o600),
        ({"DB_PW": "9081726"}, 0o600),
        ({"SITE": "x7Kq2m9Zp4"}, 0o600),
        ({"HTTP_PROXY": "http://proxy.example", "NO_PROXY": "localhost,registry", "SITE": "berlin"}, 0o644),
    ],
    ids=str,
)
def test_a_new_dropin(tmp_path, variables, expected):
    root = containerd_node(tmp_path)
    run_module("systemd_dropin", root, unit="containerd.service", name="site", settings={"Environment": variables})
    assert mode(root, f"{UNITS}/containerd.service.d/site.conf") == expected


def test_other_programs_files(tmp_path):
    root = docker_node(tmp_path / "docker")
    run_module("docker_config", root, settings={"log-driver": "splunk", "log-opts": {"splunk-token": "CANARY"}})
    assert mode(root, DAEMON_JSON) == 0o600
    root = containerd_node(tmp_path / "containerd")
    mirror = {"url": "https://mirror.example", "username": "me", "password": "CANARY"}
    result = run_module("containerd_registry", root, registry="docker.io", mirrors=[mirror])
    assert modes_of_canaries(root, result) == [0o600]
    assert mode(root, "/etc/containerd/certs.d/docker.io/hosts.toml") == 0o644

import json
import random
import re

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._baseline.values import storable_name, storable_value

from tests.support.modules import LocalTransport, run_module
from tests.support.trees import LAYERS, build_node, read_tree

CONTAINERD = {
    "layers": ["os", "kubelet", "joined", "containerd", "cloud-init"],
    "packages": {"kubelet": "1.34.3", "containerd": "1.7.24"},
}
DOCKER = {
    "layers": ["os", "kubelet", "joined", "containerd", "docker"],
    "packages": {"kubelet": "1.18.8", "containerd": "1.4.13", "docker.io": "19.03.13"},
}
TOML = "/etc/containerd/config.toml"
STOCK = LAYERS["containerd"][TOML]
CRI = '[plugins."io.containerd.grpc.v1.cri"'
DROPIN = "/etc/systemd/system/containerd.service.d/local.conf"
DOCKER_DROPIN = "/etc/systemd/system/docker.service.d/gpu.conf"
OLD_GPU_IMAGE = {
    "/etc/docker/daemon.json": None,
    "/etc/sysconfig/docker": 'MAXFILES=1024\nOPTIONS="--exec-opt native.cgroupdriver=systemd"\n',
    "/etc/systemd/system/docker.service.d/base.conf": (
        "[Service]\nEnvironmentFile=-/etc/sysconfig/docker\nExecStart=\nExecStart=/usr/sbin/dockerd -H fd:// $OPTIONS\n"
    ),
}
NEW_GPU_IMAGE = {
    **OLD_GPU_IMAGE,
    DOCKER_DROPIN: "[Service]\nExecStart=\nExecStart=/usr/sbin/dockerd -H fd://\n",
    "/etc/docker/daemon.json": '{"bridge": "none"}\n',
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baselines" / "node.json"


@pytest.fixture
def drift(tmp_path, path):
    """Records one node and compares another."""

    def run(new=None, *, old=None, base=CONTAINERD, packages=None, **arguments):
        run_module("node_baseline", build_node(tmp_path / "old", **base, files=old), path=str(path))
        root = build_node(tmp_path / "new", base["layers"], {**base["packages"], **(packages or {})}, new)
        tree, text = read_tree(root), path.read_text()
        result = run_module("node_baseline", root, path=str(path), state="compared", **arguments)
        assert (read_tree(root), path.read_text(), result["changed"]) == (tree, text, False)
        return result

    return run


def summary(result):
    return [(finding["id"], finding["severity"]) for finding in result["findings"]]


def test_a_base_image_that_moves_dockers_configuration_is_explained_first(drift):
    result = drift(NEW_GPU_IMAGE, old=OLD_GPU_IMAGE, base=DOCKER)
    assert summary(result)[0] == ("drift.cgroup_driver", "error")
    assert result["findings"][0]["message"] == (
        "dockerd now reads /etc/docker/daemon.json and no longer /etc/sysconfig/docker; "
        "its driver went from systemd to cgroupfs; the kubelet stays on systemd."
    )
    assert result["unknown"] == []


def test_a_file_that_is_no_longer_read_counts_before_anyone_has_set_a_driver_in_it(drift):
    plain = {"/etc/sysconfig/docker": 'OPTIONS=""\n'}
    result = drift({**NEW_GPU_IMAGE, **plain}, old={**OLD_GPU_IMAGE, **plain}, base=DOCKER)
    assert summary(result)[0] == ("drift.config_files", "warning")
    assert "no longer /etc/sysconfig/docker" in result["findings"][0]["message"]


def test_formatting_comments_and_the_machines_identity_change_no_byte(drift, tmp_path, path):
    flags = "KUBELET_EXTRA_ARGS=--node-ip=192.0.2.{0} --hostname-override=n{0} --node-labels=id=i-{0} --max-pods=50\n"
    inline = "{runtime_type = 'io.containerd.runc.v2', options = {SystemdCgroup = true}}"
    new = {
        TOML: f"# A comment\r\nversion = 2\r\n{CRI}.containerd.runtimes]\r\nrunc = {inline}\r\n",
        "/var/lib/kubelet/config.yaml": "# New\n" + LAYERS["joined"]["/var/lib/kubelet/config.yaml"],
        "/etc/default/kubelet": "\n# Flags\n" + flags.format(8).replace("pods=", "pods "),
        DROPIN: "# Nothing yet\n",
        "/etc/hostname": "other\n",
    }
    result = drift(new, old={"/etc/default/kubelet": flags.format(7)}, packages={"systemd": "252.40"})
    assert (result["findings"], result["unknown"]) == ([], [])
    assert not run_module("node_baseline", tmp_path / "new", path=str(path))["changed"]
    assert "192.0.2" not in path.read_text()
    assert json.loads(path.read_text())["programs"]["kubelet"]["settings"]["maxPods"] == {
        "value": 50,
        "origin": "/etc/default/kubelet",
    }


@pytest.mark.parametrize(
    ("files", "packages", "expected", "words"),
    [
        ({}, {"containerd": "1.7.25"}, ("drift.version", "info"), "containerd went from 1.7.24 to 1.7.25"),
        ({}, {"kubelet": "1.35.0"}, ("drift.version", "warning"), "kubelet went from 1.34.3 to 1.35.0"),
        (LAYERS["cgroup-v1"], {}, ("drift.cgroup_mode", "warning"), "cgroup v1 and no longer v2"),
        ({TOML: STOCK + "[broken"}, {}, ("drift.unreadable", "error"), f"{TOML}:8"),
        ({DROPIN: "[Service]\nLimitNOFILE=1024\n"}, {}, ("drift.setting", "warning"), 'from not set to "1024"'),
        ({DROPIN: "[Service]\nRestart=always\n"}, {}, ("drift.setting", "info"), "unit.Restart is set here"),
        ({TOML: STOCK + f'{CRI}]\nsandbox_image = "r.example/pause:4"\n'}, {}, ("drift.setting", "warning"), "pause:4"),
        ({TOML: STOCK + f"{CRI}]\nmax_concurrent_downloads = 9\n"}, {}, ("drift.setting", "info"), "not set to 9"),
        (
            {"/etc/systemd/system/multi-user.target.wants/containerd.service": None},
            {},
            ("drift.boot_order", "warning"),
            "containerd.service no longer starts at boot",
        ),
        (
            {DROPIN: "[Unit]\nDefaultDependencies=no\n"},
            {},
            ("drift.boot_order", "warning"),
            "cloud-final.service no longer waits for containerd.service",
        ),
        (
            {DROPIN: "[Unit]\nBefore=kubelet.service\n"},
            {},
            ("drift.boot_order", "info"),
            "kubelet.service now waits for containerd.service",
        ),
        (
            {
                TOML: "imports = ['conf.d/*.toml']\n" + STOCK,
                "/etc/containerd/conf.d/a.toml": f"version=2\n{CRI}]\nx=1\n",
            },
            {},
            ("drift.cgroup_driver", "error"),
            "containerd now reads /etc/containerd/conf.d/a.toml; its driver went from systemd to cgroupfs",
        ),
    ],
)
def test_each_kind_of_change_leads_with_its_own_finding(drift, files, packages, expected, words):
    result = drift(files, packages=packages)
    assert summary(result)[0] == expected
    assert words in result["findings"][0]["message"]


def test_both_sides_moving_together_is_a_warning(drift):
    result = drift(
        {TOML: STOCK.replace("true", "false"), "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--cgroup-driver=cgroupfs"}
    )
    assert summary(result)[:2] == [("drift.cgroup_driver", "warning")] * 2


def test_a_waiver_holds_until_it_expires(drift):
    waiver = {"id": "drift.version", "reason": "planned", "expires": "2999-01-01"}
    result = drift(packages={"containerd": "1.7.25"}, waivers=[waiver])
    assert (result["findings"], [each["reason"] for each in result["waived"]]) == ([], ["planned"])
    result = drift(packages={"containerd": "1.7.25"}, waivers=[{**waiver, "expires": "2020-01-01"}])
    assert "Its waiver ended" in result["findings"][0]["message"]


def test_what_the_baseline_could_not_tell_stays_unknown(drift):
    result = drift(old={TOML: "[broken"})
    assert "drift.containerd.settings" in [each["check"] for each in result["unknown"]]


def test_a_base_image_without_kubernetes_has_a_baseline_too(drift):
    result = drift(base={"layers": ["os", "cloud-init"], "packages": {}}, packages={"systemd": "257.1"})
    assert [finding["message"] for finding in result["findings"]] == ["systemd went from 252 to 257."]
    assert result["unknown"] == []


def secret_files(secret):
    return {
        TOML: STOCK
        + f'{CRI}.registry.configs."r.example".auth]\nusername = "{secret}"\npassword = "{secret}"\n'
        + f'{CRI}.registry.mirrors."u:{secret}@r.example"]\nendpoint = ["https://u:{secret}@r.example"]\n'
        + f'{CRI}.registry.headers]\nroot = ["{secret}"]\n'
        + f'{CRI}.containerd.runtimes.x.options]\nCustom = "{secret}"\n',
        DROPIN: f"[Service]\nEnvironment=HTTPS_PROXY=http://u:{secret}@proxy.example CODE={secret}\n",
        "/etc/default/kubelet": f"KUBELET_EXTRA_ARGS=--manifest-url-header=A:{secret} --manifest-url=http://m/{secret}\n",
        "/usr/sbin/dockerd": {"program": True},
        "/usr/lib/systemd/system/docker.service": "[Service]\nExecStart=/usr/sbin/dockerd\n",
        "/etc/docker/daemon.json": json.dumps(
            {
                "log-opts": {"splunk-token": secret, "tag": secret},
                "registry-mirrors": [f"https://u:{secret}@m.example/{secret}?t={secret}"],
                "proxies": {"https-proxy": f"http://{secret}@p.example"},
            }
        ),
    }


@pytest.mark.parametrize("other", ["CANARY/with:marks", "481516"], ids=["marks", "digits"])
def test_two_nodes_that_differ_only_in_secrets_give_the_same_bytes(tmp_path, other):
    texts = []
    for name, secret in (("a", "CANARYone"), ("b", other)):
        root = build_node(tmp_path / name, **CONTAINERD, files=secret_files(secret))
        result = run_module("node_baseline", root, path=str(tmp_path / f"{name}.json"), versions={"docker": "26.1"})
        texts.append((tmp_path / f"{name}.json").read_text())
        assert "CANARY" not in json.dumps(result)
    assert texts[0] == texts[1]
    assert "auth.password" in texts[0]
    assert "@m.example" in texts[0]


def test_no_text_under_an_unknown_name_is_stored():
    generator = random.Random(7)
    for _ in range(500):
        secret = "".join(generator.choices("abcXYZ019_/+=.:@-", k=generator.randint(8, 40)))
        for value in (secret, [secret], [{"a": secret}], str(generator.randrange(1000, 10**9))):
            assert set(re.findall(r"\w+", str(storable_value("containerd", "plugins.other.thing", value)))) <= {"a"}
        assert secret not in storable_value("docker", "registry-mirrors", f"https://user:{secret}@host")
        assert storable_name(f"--flag {secret}") == "--flag"


def test_recording_is_idempotent_takes_one_round_trip_and_respects_check_mode(tmp_path, path):
    root, transport = build_node(tmp_path / "node", **CONTAINERD), LocalTransport()
    assert run_module("node_baseline", root, path=str(path), check=True)["changed"]
    assert not path.parent.exists()
    assert run_module("node_baseline", root, path=str(path), transport=transport)["changed"]
    assert transport.calls == ["_collect"]
    assert not run_module("node_baseline", root, path=str(path))["changed"]
    assert [each.name for each in path.parent.iterdir()] == [path.name]


def test_a_missing_baseline_is_never_a_pass(tmp_path, path):
    root = build_node(tmp_path / "node", **CONTAINERD)
    with pytest.raises(NodereadyError, match="record one first"):
        run_module("node_baseline", root, path=str(path), state="compared")
    result = run_module("node_baseline", root, path=str(path), state="compared", missing="unknown")
    assert (result["compared"], result["unknown"][0]["check"], path.exists()) == (False, "drift", False)


@pytest.mark.parametrize("state", ["recorded", "compared"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n<<<<<<< HEAD\n"a": 1}', "other.json:2: it is not JSON"),
        ('{"name": "a package.json"}', "not a baseline"),
        ('{"kind": "nodeready.k8s baseline", "format": 3}', "format 3"),
        ('{"kind": "nodeready.k8s baseline", "format": 1, "versions": []}', "damaged"),
        ("[" * 100_000, "not JSON"),
    ],
    ids=["conflict", "foreign", "newer", "damaged", "deep"],
)
def test_a_file_that_is_no_usable_baseline_is_refused_and_kept(tmp_path, state, text, cause):
    (path := tmp_path / "other.json").write_text(text)
    with pytest.raises(NodereadyError, match=cause):
        run_module("node_baseline", build_node(tmp_path / "node", **CONTAINERD), path=str(path), state=state)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("/var/lib/kubelet/config.yaml", "memoryThrottlingFactor: 0.{}\n"),
        ("/var/lib/kubelet/config.yaml", "kubeReserved: {{cpu: '0.{}'}}\n"),
        (TOML, CRI + '.registry.mirrors."docker.io"]\nendpoint = ["https://u:CANARY@m{}.example/CANARY"]\n'),
    ],
)
def test_a_fraction_or_a_mirror_that_changes_is_drift(drift, path, file, line):
    stock = {**LAYERS["joined"], **LAYERS["containerd"]}[file]
    result = drift({file: stock + line.format(9)}, old={file: stock + line.format(5)})
    assert "drift.setting" in str(result)
    assert "CANARY" not in path.read_text() + str(result)

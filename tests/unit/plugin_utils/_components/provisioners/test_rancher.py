"""k3s and RKE2: their own options, registries and templates, and where an edit goes."""

import os

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from tests.support.modules import audit, drivers, repair, run_module, with_node
from tests.support.provisioners import STOCK, alarms, assert_alarms, stock_tree
from tests.support.trees import read_tree

K3S, RKE2 = "/etc/rancher/k3s/config.yaml", "/etc/rancher/rke2/config.yaml"
REGISTRIES, DATA = "/etc/rancher/k3s/registries.yaml", "/var/lib/rancher/k3s"
GENERATED = f"{DATA}/agent/etc/containerd/config.toml"
V3_TEMPLATE = f"{DATA}/agent/etc/containerd/config-v3.toml.tmpl"
HEADER = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
BASE = '{{ template "base" . }}\n'
JOINS = "server: https://api.cluster.example:9345\n"
HARDENED = {"/etc/sysctl.d/60-cis.conf": "vm.overcommit_memory=1\nkernel.panic=10\nkernel.panic_on_oops=1\n"}
WANTS = "/etc/systemd/system/multi-user.target.wants"
SERVER = {
    f"{WANTS}/rke2-agent.service": None,
    f"{WANTS}/rke2-server.service": {"link": "/usr/local/lib/systemd/system/rke2-server.service"},
}
STOCK_TOML = STOCK["k3s-server"]["files"][GENERATED]


def command(arguments):
    line = f"ExecStart=/usr/local/bin/k3s {arguments}"
    return {"/etc/systemd/system/k3s.service.d/own.conf": f"[Service]\nExecStart=\n{line}\n"}


def release(version):
    return {"/usr/local/bin/k3s": {"program": f"\0v{version}+k3s1\0"}}


def max_pods(root):
    return with_node(root, lambda node: node.kubelet.setting("maxPods").value)


K3S_CHANGES = {
    "flags of a server": (command("server --cluster-init --tls-san a.example -o /tmp/k --disable=traefik"), None),
    "flags of an agent": (command("agent -s https://a.example:6443 --token CANARY --with-node-id"), None),
    "a server's flag": (command("agent -s https://a.example --cluster-init"), "error ...only the server has it"),
    "a misspelt flag": (command("server --node-lable a=b"), "error ...is it `node-label`?"),
    "a removed flag": (command("server --no-deploy traefik"), "error ...removed in 1.26"),
    "a flag of a later release": (command("server --helm-controller-arg a"), "error ...came in 1.34"),
    "a switch with a space": (command("server --selinux true --debug"), "warning ...reads no flag after this word"),
    "an agent without a server": (command("agent"), "error ...without `server` or K3S_URL"),
    "a server in the variable": (
        command("agent") | {"/etc/systemd/system/k3s.service.env": "K3S_URL='https://a.example:6443'\n"},
        None,
    ),
    "a misspelt key": ({K3S: "debug: true\nnode-lables: [a=b]\n"}, f"warning provisioner.ignored_setting {K3S}:2"),
    "a switch that is not one": ({K3S: "selinux: enabled\n"}, "error ...must be true or false"),
    "a file that does not parse": ({K3S: "token: CANARY\n  a: [\n"}, f"error provisioner.refused_setting {K3S}"),
    "a byte order mark and CRLF": ({K3S: "\ufefftoken: CANARY\r\nnode-label:\r\n  - a=b\r\n"}, None),
    "the wrong suffix": ({K3S: None, K3S.replace("yaml", "yml"): "debug: true\n"}, "warning ...its name must be"),
    "a drop-in that is not read": ({f"{K3S}.d/a.bak": "selinux: enabled\n"}, None),
    "a drop-in that corrects": ({K3S: "selinux: enabled\n", f"{K3S}.d/a.yml": "selinux: true\n"}, None),
    "no token file": ({K3S: "token-file: /etc/token\n"}, "error provisioner.missing_prerequisite ...token"),
    "a gate that is added": ({K3S: "kubelet-arg: [feature-gates+=ImageVolume=true]\n"}, None),
    "an unknown gate": ({K3S: "kubelet-arg: [feature-gates+=NoSuchGate=true]\n"}, "error ...NoSuchGate"),
    "a removed kubelet flag": ({K3S: "kubelet-arg:\n- v=2\n- network-plugin=cni\n"}, f"error ...{K3S}:3"),
    "a file in two items": ({K3S: "kubelet-arg: [--config, /etc/k.yaml]\n", "/etc/k.yaml": HEADER}, None),
    "a file that is absent": ({K3S: "kubelet-arg: [config=/etc/k.yaml]\n"}, "error .../etc/k.yaml"),
    "labels": ({K3S: "node-label: [pool=a, node.kubernetes.io/kind=b]\nnode-taint: [a=b:NoSchedule]\n"}, None),
    "a role as a label": (command("server --node-label node-role.kubernetes.io/a=b"), "error ...node-role"),
    "registries": ({REGISTRIES: 'mirrors:\n  "*":\n  docker.io: {endpoint: ["https://m.example"]}\n'}, None),
    "a misspelt registry key": ({REGISTRIES: "mirrors:\n  a: {endpoints: [b]}\n"}, "warning ...is `endpoint`"),
    "a registry with a scheme": (
        {REGISTRIES: "configs:\n  https://r.example: {auth: {password: CANARY}}\n"},
        "warning ...without `https://`",
    ),
    "a registry's CA is absent": ({REGISTRIES: "configs:\n  r: {tls: {ca_file: /etc/r.pem}}\n"}, "warning ...r.pem"),
    "a template that extends": ({V3_TEMPLATE: BASE + '[debug]\nlevel = "debug"\n'}, None),
    "a template that is a copy": ({V3_TEMPLATE: STOCK_TOML}, None),
    "a stub": ({V3_TEMPLATE: "version = 3\n"}, "error provisioner.broken_template ...does not listen on"),
    "open braces": ({V3_TEMPLATE: BASE + "a = {{ .Program\n"}, f"error provisioner.broken_template {V3_TEMPLATE}:2"),
    "the programs of an earlier release": (
        {
            V3_TEMPLATE: STOCK_TOML.replace("data/cni", f"data/{'a' * 64}/bin"),
            f"{DATA}/data/current": {"link": f"{DATA}/data/{'b' * 64}"},
        },
        "warning provisioner.stale_template",
    ),
    "NetworkManager's cloud setup": (
        {
            "/usr/lib/systemd/system/nm-cloud-setup.service": "[Service]\nExecStart=/usr/bin/env\n",
            f"{WANTS}/nm-cloud-setup.service": {"link": "/usr/lib/systemd/system/nm-cloud-setup.service"},
        },
        "error ...refuses to start while nm-cloud-setup.service",
    ),
}
RKE2_CHANGES = {
    "a hardened agent": ({RKE2: JOINS + "profile: cis\n"} | HARDENED, None),
    "a hardened server": (
        {RKE2: "profile: cis\n", "/usr/lib/sysusers.d/etcd.conf": "u etcd -\n"} | HARDENED | SERVER,
        None,
    ),
    "a server without etcd's account": ({RKE2: "profile: cis\n"} | HARDENED | SERVER, "error ...named etcd"),
    "no protection": ({RKE2: JOINS + "profile: cis\nprotect-kernel-defaults: false\n"}, "error ...to be true"),
    "a server's key": ({RKE2: JOINS + "cni: cilium\n"}, "warning ...only the server has it"),
    "a flag for its own log": ({RKE2: JOINS + "kubelet-arg: [log-file-max-size=50]\n"}, None),
}


@pytest.mark.parametrize(("files", "wanted"), K3S_CHANGES.values(), ids=list(K3S_CHANGES))
def test_k3s(tmp_path, files, wanted):
    assert_alarms(audit(stock_tree(tmp_path, "k3s-server", files)), wanted)


@pytest.mark.parametrize(("files", "wanted"), RKE2_CHANGES.values(), ids=list(RKE2_CHANGES))
def test_rke2(tmp_path, files, wanted):
    assert_alarms(audit(stock_tree(tmp_path, "rke2-agent", files)), wanted)


@pytest.mark.parametrize("name", ["kubelet", "k3s"])
def test_either_name_gives_the_release(tmp_path, name):
    root = stock_tree(tmp_path, "k3s-server", {"/usr/local/bin/k3s": {"program": True}})
    assert "give it with `versions: {kubelet: VERSION}`" in alarms(audit(root))[0]
    result = audit(root, versions={name: "1.33.2"})
    assert (alarms(result), result["node"]["kubelet"]["version"]) == ([], "1.33.2")


def test_the_data_folder_moves_everything(tmp_path):
    stock = STOCK["k3s-server"]["files"]
    moved = {
        path.replace(DATA, "/srv/k3s"): text.replace(DATA, "/srv/k3s") for path, text in stock.items() if DATA in path
    }
    stale = {GENERATED: "[broken", K3S: "data-dir: /srv/k3s\n"}
    result = audit(stock_tree(tmp_path, "k3s-server", moved | stale))
    assert alarms(result) == [] and result["node"]["runtime"]["cgroup_driver"]["path"].startswith("/srv/k3s/")


@pytest.mark.parametrize(
    ("config", "drop_in", "wanted"),
    [
        ("[config=/etc/k.yaml]", "", 1),
        ("[config-dir=/etc/k.d, config=/etc/k.yaml]", "", 2),
        ("[max-pods=3, config-dir=/etc/k.d]", "", 3),
        ("[max-pods=3]", "kubelet-arg: [config=/etc/k.yaml]", 1),
        ("[max-pods=3]", "kubelet-arg+: [config=/etc/k.yaml]", 3),
    ],
)
def test_the_order_is_defaults_then_config_then_its_folder_then_flags(tmp_path, config, drop_in, wanted):
    files = {"/etc/k.yaml": HEADER + "maxPods: 1\n", "/etc/k.d/00-a.conf": HEADER + "maxPods: 2\n"}
    files |= {K3S: f"kubelet-arg: {config}\n", f"{K3S}.d/a.yaml": drop_in}
    assert max_pods(stock_tree(tmp_path, "k3s-server", files)) == wanted


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("rke2-agent", {RKE2: JOINS + "kubelet-arg:\n  - cgroup-driver=cgroupfs  # ours\n"}),
        ("k3s-server", command("server --kubelet-arg cgroup-driver=cgroupfs") | release("1.30.4")),
        ("k3s-server", {V3_TEMPLATE: STOCK_TOML.replace("SystemdCgroup = true", "SystemdCgroup = false")}),
    ],
)
def test_a_repair_changes_the_word_in_their_own_file(tmp_path, name, files):
    if "/usr/local/bin/k3s" in files:
        files = files | {GENERATED: STOCK["rke2-agent"]["files"][GENERATED.replace("k3s", "rke2")]}
    before = read_tree(stock_tree(tmp_path, name, files))
    run_module("cgroup_driver", tmp_path, driver="systemd")
    path, text = next(iter(files.items()))
    cured = text.replace("cgroupfs", "systemd").replace("SystemdCgroup = false", "SystemdCgroup = true")
    assert read_tree(tmp_path) == before | {path: cured.encode()}
    assert set(drivers(audit(tmp_path)).values()) == {"systemd"} and not repair(tmp_path)["changed"]


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("rke2-agent", f"{RKE2}.d/zz-nodeready.yaml"),
        ("k3s-server", f"{DATA}/agent/etc/kubelet.conf.d/90-nodeready.conf"),
    ],
)
def test_a_new_setting_goes_to_a_drop_in_and_restarts_their_unit(tmp_path, name, path):
    before = read_tree(stock_tree(tmp_path, name))
    result = run_module("kubelet_config", tmp_path, settings={"maxPods": 200})
    assert [each for each, text in read_tree(tmp_path).items() if before.get(each) != text] == [path]
    assert max_pods(tmp_path) == 200 and result["restart_required"] == [f"{name.removesuffix('-server')}.service"]


def test_the_generated_file_is_not_edited(tmp_path):
    with pytest.raises(NodereadyError, match=r"config-v3\.toml\.tmpl"):
        run_module("containerd_config", stock_tree(tmp_path, "k3s-server"), settings={"debug": {"level": "debug"}})


@pytest.mark.parametrize(("age", "wanted"), [(60, None), (-60, "unknown ...has not yet rendered")])
def test_a_template_with_other_actions_is_known_by_what_was_made_of_it(tmp_path, age, wanted):
    stock_tree(tmp_path, "k3s-server", {V3_TEMPLATE: BASE + "{{ if .Program }}{{ end }}\n"})
    made = (tmp_path / GENERATED[1:]).stat().st_mtime
    os.utime(tmp_path / V3_TEMPLATE[1:], (made - age, made - age))
    assert_alarms(audit(tmp_path), wanted)

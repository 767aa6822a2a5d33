import json
import os

import pytest

from tests.support.nodes import containerd_node
from tests.support.runtime_nodes import MAIN, V2, crio_node, handler
from tests.support.trees import PROGRAM
from tests.support.verdicts import expect

FLANNEL, FIRST = "/etc/cni/net.d/10-flannel.conflist", "/etc/cni/net.d/05-site.conflist"
CALICO, BIN = "/etc/cni/net.d/10-calico.conflist", "/opt/cni/bin"
BRIDGE = {"type": "bridge", "ipam": {"type": "host-local", "subnet": "10.244.1.0/24"}}
BROKEN, MISSING = "error cni.broken_config", "error reference.missing"
KERNEL = "/lib/modules/6.8.0-9"


def conflist(*plugins, version="0.4.0", name="site"):
    return json.dumps({"cniVersion": version, "name": name, "plugins": plugins or [BRIDGE]}, indent=1)


def pods_of(*names):
    return {f"/var/log/pods/kube-system_{name}-x7k2p_0a1b/c/0.log": "" for name in names}


def modules(folder, *names):
    return {f"/usr{folder}/modules.dep": "".join(f"kernel/net/{name}.ko.zst:\n" for name in names)}


def cni_table(line):
    return {MAIN: f"version = 2\n{handler(V2)}[{V2}.cni]\n{line}\n"}


WITH_CALICO = {
    CALICO: conflist({"type": "calico", "policy": {"k8s_auth_token": "CANARY"}, "ipam": {"type": "calico-ipam"}}),
    **dict.fromkeys((f"{BIN}/calico", f"{BIN}/calico-ipam"), PROGRAM),
}
ALL_MODULES = ("overlay", "br_netfilter", "bridge", "veth", "vxlan")


@pytest.mark.parametrize(
    ("files", "finding", "words"),
    [
        ({FLANNEL: None}, None, ""),
        ({FLANNEL: None, f"{BIN}/loopback": None}, "warning reference.missing", "unless the add-on brings it"),
        ({FLANNEL: None, "/var/lib/cni/networks/cbr0/lock": ""}, "warning cni.config_gone", ""),
        ({FLANNEL: None, **WITH_CALICO}, None, ""),
        ({FLANNEL: None, **WITH_CALICO, f"{BIN}/calico-ipam": None}, MISSING, "calico-ipam"),
        ({FLANNEL: conflist({"type": "flannel"})[:-4]}, BROKEN, "No pod gets a network"),
        ({FLANNEL: "\ufeff" + conflist()}, BROKEN, "byte order mark"),
        ({FLANNEL: conflist(name="my net")}, BROKEN, "`name`"),
        ({FLANNEL: conflist().replace("1.0/24", "1.1/24")}, BROKEN, "`subnet`"),
        ({FLANNEL: conflist({"Type": "bridge", "IPAM": {"TYPE": "host-local", "Subnet": "x"}})}, BROKEN, "room for"),
        ({FLANNEL: conflist({"Type": "bridge", "IPAM": {"TYPE": "host-local", "Subnet": "10.9.0.0/24"}})}, None, ""),
        ({FLANNEL: None, "/etc/cni/net.d/10-a.conf": conflist()}, BROKEN, "must end in .conflist"),
        ({"/etc/cni/net.d/99-later.conf": "{", "/etc/cni/net.d/00.conf.bak": "{"}, None, ""),
        ({"/etc/cni/net.d/99-later.conf": "{", **cni_table("max_conf_num = 2")}, BROKEN, "99-later"),
        ({"/srv/net/a.conf": "{", **cni_table('conf_dir = "/srv/net"')}, BROKEN, "/srv/net/a.conf"),
        (cni_table('bin_dir = "/srv/bin"'), MISSING, "is not in /srv/bin"),
        ({f"{BIN}/bridge": None}, MISSING, "that flannel calls"),
        ({FLANNEL: conflist(BRIDGE | {"ipMasq": True}), "/usr/sbin/iptables": None}, MISSING, "iptables"),
        ({FLANNEL: conflist(version="1.0.0")}, None, ""),
        ({FLANNEL: conflist(version="1.1.0")}, "error cni.bad_version", "only up to 1.0.0"),
        (
            {FLANNEL: conflist(version="1.0.0"), f"{BIN}/bridge": {"program": "\0v0.9.1\0"}},
            "error cni.bad_version",
            "0.9.1",
        ),
        ({FIRST: conflist()}, "warning cni.leftover", "of Flannel"),
        ({**WITH_CALICO, **pods_of("kube-flannel-ds")}, "error cni.leftover", "which runs on this node"),
        ({**WITH_CALICO, **pods_of("calico-node")}, None, ""),
        (
            {
                "/etc/cni/net.d/00-multus.conf": '{"cniVersion": "0.4.0", "name": "m", "type": "multus"}',
                f"{BIN}/multus": PROGRAM,
            },
            None,
            "",
        ),
        ({"/var/lib/cni/flannel/0a1b": ""}, "warning cni.empty_state", ""),
        ({"/var/lib/cni/results/cbr0-0a1b-eth0": "{}"}, None, ""),
        (modules(KERNEL, *ALL_MODULES), None, ""),
        (modules(KERNEL, *ALL_MODULES[:-1]) | {f"/usr{KERNEL}/modules.builtin": "kernel/vxlan.ko\n"}, None, ""),
        (
            modules(KERNEL, *ALL_MODULES) | modules("/lib/modules/6.8.0-10", *ALL_MODULES[:-1]),
            "error cni.missing_module",
            "6.8.0-10",
        ),
        (
            modules(KERNEL, *ALL_MODULES)
            | modules("/lib/modules/6.9.0")
            | {"/boot/grub/grub.cfg": "linux /vmlinuz-6.8.0-9 ro\n"},
            None,
            "",
        ),
        ({"/etc/modprobe.d/cis.conf": "install veth /bin/false\n"}, "error cni.missing_module", "cis.conf:1"),
    ],
)
def test_containerd(tmp_path, files, finding, words):
    expect(containerd_node(tmp_path, files), finding, words)


def test_an_add_on_that_came_later_is_no_leftover(tmp_path):
    containerd_node(tmp_path, WITH_CALICO)
    os.utime(f"{tmp_path}{FLANNEL}", (1e9, 1e9))
    expect(tmp_path, None)


@pytest.mark.parametrize(("build", "finding"), [("1.7.24", None), ("1.7.24~ds1", MISSING), ("2.1.9+ds1", None)])
def test_debian_s_containerd_has_its_own_plugin_folder(tmp_path, build, finding):
    expect(containerd_node(tmp_path, containerd=build), finding)


@pytest.mark.parametrize(
    ("files", "finding", "words"),
    [
        ({f"{BIN}/loopback": None}, None, ""),
        ({FIRST: "{"}, "warning cni.broken_config", "passes over this file"),
        ({FIRST: conflist({"type": "gone"})}, None, ""),
        ({FLANNEL: "{"}, BROKEN, ""),
        ({f"{BIN}/flannel": None}, MISSING, "flannel"),
        ({FIRST: conflist(), "/etc/crio/crio.conf.d/net": '[crio.network]\ncni_default_network = "cbr0"\n'}, None, ""),
    ],
)
def test_crio_passes_over_what_it_cannot_use(tmp_path, files, finding, words):
    expect(crio_node(tmp_path, files=files), finding, words)

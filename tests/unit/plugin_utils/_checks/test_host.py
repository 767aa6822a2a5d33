import random

import pytest

from tests.support.credentials import KEY, KUBECONFIG, RENEWED, certificate, from_file, inline, kubeconfig
from tests.support.modules import LocalTransport, audit, ids, repair, rollback, run_module
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, UNITS, booted, containerd_node, docker_node, enabled
from tests.support.trees import PROGRAM, read_tree

SYSCTL, MODULES = "/etc/sysctl.d/60-kubernetes.conf", "/etc/modules-load.d/kubernetes.conf"
LATER, OWN = "/etc/sysctl.d/90-hardening.conf", "/etc/sysctl.d/99-nodeready.conf"
FORWARDING, BRIDGE = "net.ipv4.ip_forward", "net.bridge.bridge-nf-call-iptables"
HEADER = "# Managed by nodeready.k8s\n"
MASK = {"link": "/dev/null"}
FSTAB = {"/etc/fstab": "UUID=ab-12 none swap sw 0 0\n"}
ZRAM = {
    "/usr/lib/systemd/system-generators/zram-generator": PROGRAM,
    "/usr/lib/systemd/zram-generator.conf": "[zram0]\n",
}


def config(text):
    return {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\n{text}\n"}


def command_line(words):
    return {"/boot/grub/grub.cfg": f"linux /vmlinuz ro {words}\n"}


def running(sysctls=None, **changes):
    values = {FORWARDING: "1", BRIDGE: "1", BRIDGE.replace("ipt", "ip6t"): "1", **(sysctls or {})}
    controllers = ["cpuset", "cpu", "memory", "pids"]
    kernel = {
        "container": False,
        "sysctls": values,
        "swaps": [],
        "modules": ["br_netfilter"],
        "controllers": controllers,
    }
    return LocalTransport({**booted(pods=False), "kernel": kernel | changes})


def as_tree(files):
    return {path: value.encode() if isinstance(value, str) else value for path, value in files.items()}


@pytest.mark.parametrize(
    ("files", "finding", "edits"),
    [
        ({LATER: f"-{FORWARDING} =\t0\r\n"}, "forwarding_off", {LATER: f"-{FORWARDING} =\t1\r\n"}),
        ({LATER: "net.ipv4.conf.all.forwarding=0"}, "forwarding_off", {LATER: "net.ipv4.conf.all.forwarding=1"}),
        ({LATER: "net.ipv4.conf.*.forwarding=0"}, "forwarding_off", {LATER: "net.ipv4.conf.*.forwarding=1"}),
        ({SYSCTL: None}, "forwarding_off", {OWN: f"{HEADER}{FORWARDING} = 1\n"}),
        (
            {"/usr/lib/sysctl.d/99-vendor.conf": f"{FORWARDING}=0\n"},
            "forwarding_off",
            {"/etc/sysctl.d/zz-nodeready.conf": f"{HEADER}{FORWARDING} = 1\n"},
        ),
        (
            {"/etc/sysctl.d/99-sysctl.conf": {"link": "../sysctl.conf"}, "/etc/sysctl.conf": f"{FORWARDING}=0\n"},
            "forwarding_off",
            {"/etc/sysctl.conf": f"{FORWARDING}=1\n"},
        ),
        ({"/etc/sysctl.conf": f"{FORWARDING}=0\n"}, "forwarding_off", {}),
        ({LATER: f"{BRIDGE}=0\n"}, "bridge_filter_off", {LATER: f"{BRIDGE}=1\n"}),
        ({MODULES: None}, "module_not_loaded", {"/etc/modules-load.d/nodeready.conf": f"{HEADER}br_netfilter\n"}),
        ({"/etc/modprobe.d/cis.conf": "install overlay /bin/false\n"}, "module_blocked", {}),
        (command_line("modprobe.blacklist=a,br-netfilter"), "module_blocked", {}),
        (FSTAB, "swap_at_boot", {"/etc/fstab": "UUID=ab-12 none swap sw,noauto 0 0\n"}),
        ({"/etc/fstab": "/swap\tnone\tswap"}, "swap_at_boot", {"/etc/fstab": "/swap\tnone\tswap noauto"}),
        (ZRAM, "swap_at_boot", {f"{UNITS}/dev-zram0.swap": MASK}),
        (enabled("zramswap.service"), "swap_at_boot", {f"{UNITS}/zramswap.service": MASK}),
        (
            {f"{UNITS}/a.swap": "[Swap]\nWhat=/a\n", f"{UNITS}/swap.target.wants/a.swap": {"link": "../a.swap"}},
            "swap_at_boot",
            {f"{UNITS}/swap.target.wants/a.swap": None},
        ),
        (command_line("cgroup_disable=memory"), "cgroup_controller_missing", {}),
    ],
)
def test_a_fault_of_the_next_boot_gets_the_smallest_edit(tmp_path, files, finding, edits):
    original = read_tree(containerd_node(tmp_path, files))
    assert ids(audit(tmp_path)) == [f"host.{finding}"]
    repair(tmp_path)
    assert read_tree(tmp_path) == {
        path: value for path, value in (original | as_tree(edits)).items() if value is not None
    }
    assert bool(ids(audit(tmp_path))) != bool(edits)
    rollback(tmp_path)
    assert read_tree(tmp_path) == original


@pytest.mark.parametrize(
    "files",
    [
        {"/usr/lib/sysctl.d/00-system.conf": f"{FORWARDING}=0\n{BRIDGE}=0\n"},
        {"/usr/lib/sysctl.d/90-hardening.conf": f"{FORWARDING}=0\n", LATER: MASK},
        {f"{LATER}.bak": f"{FORWARDING}=0\n", LATER: f"; {FORWARDING}=0\n"},
        {LATER: "net.ipv4.conf.*.forwarding=0\n-net.ipv4.conf.all.forwarding\n"},
        {MODULES: None, SYSCTL: f"{FORWARDING}=1\n"},
        {MODULES: None, "/usr/lib/modules/6.1/modules.builtin": "kernel/net/bridge/br_netfilter.ko\n"},
        {MODULES: None, **command_line("modules-load=br_netfilter")},
        {MODULES: None, f"{UNITS}/kubelet.service.d/a.conf": "[Service]\nExecStartPre=-modprobe br_netfilter\n"},
        {"/etc/fstab": "#/a none swap sw\n/b none swap noauto\n/swap /swap ext4 defaults\n"},
        {**FSTAB, **config("failSwapOn: false")},
        {**FSTAB, "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--fail-swap-on=false\n"},
        {**FSTAB, **ZRAM, f"{UNITS}/swap.target": MASK},
        {**FSTAB, rf"{UNITS}/dev-disk-by\x2duuid-ab\x2d12.swap": MASK},
        {**ZRAM, "/etc/systemd/zram-generator.conf": ""},
        {**ZRAM, "/etc/systemd/zram-generator.conf": "[zram0]\nmount-point=/scratch\n"},
        {**ZRAM, **command_line("systemd.zram=0")},
        command_line("cgroup_disable=memory cgroup_enable=memory"),
        {"/etc/machine-id": "0" * 32},
    ],
)
def test_what_only_looks_like_a_fault(tmp_path, files):
    result = audit(containerd_node(tmp_path, files))
    assert (ids(result), result["unknown"]) == ([], [])


def test_a_disk_without_a_kubelet_is_not_judged_as_a_node(tmp_path):
    bare = {**FSTAB, SYSCTL: None, MODULES: None, "/usr/lib/systemd/system/kubelet.service": None}
    assert ids(audit(containerd_node(tmp_path, bare, joined=False))) == ["kubelet.not_installed"]


def test_docker_sets_up_the_kernel_itself_but_an_old_one_needs_cgroup_v1(tmp_path):
    assert ids(audit(docker_node(tmp_path / "v1", {SYSCTL: None, MODULES: None}))) == []
    old = docker_node(tmp_path / "v2", docker="19.03.15", kubelet="1.20.3", layers=())
    assert ids(audit(old)) == ["host.cgroup_v2_unsupported"]


def test_a_hardening_rule_is_lifted_only_on_request(tmp_path):
    containerd_node(
        tmp_path, {"/etc/modprobe.d/cis.conf": "blacklist overlay\ninstall overlay /bin/true\nblacklist x\n"}
    )
    repair(tmp_path, only=["host.module_blocked"])
    text = (tmp_path / "etc/modprobe.d/cis.conf").read_text()
    assert text == "# blacklist overlay\n# install overlay /bin/true\nblacklist x\n"


@pytest.mark.parametrize(
    ("files", "added"),
    [
        ({}, "vm.overcommit_memory = 1\nkernel.panic = 10\nkernel.panic_on_oops = 1\n"),
        (
            {"/etc/os-release": 'ID=rocky\nID_LIKE="rhel fedora"\n', **command_line("panic=10")},
            "vm.overcommit_memory = 1\n",
        ),
    ],
)
def test_protect_kernel_defaults_needs_the_values_in_place(tmp_path, files, added):
    containerd_node(tmp_path, {**config("protectKernelDefaults: true"), **files})
    assert ids(audit(tmp_path)) == ["host.kernel_defaults"] * added.count("\n")
    repair(tmp_path)
    assert read_tree(tmp_path)[OWN].decode() == HEADER + added


@pytest.mark.parametrize(
    ("files", "kernel", "expected", "words"),
    [
        ({LATER: f"{FORWARDING}=0\n"}, {}, ["forwarding_off"], "It is 1 now, but the next boot"),
        ({}, {"sysctls": {FORWARDING: "0"}}, ["sysctl_not_applied"], f"The next boot sets it, from {SYSCTL}:1"),
        ({}, {"sysctls": {BRIDGE: None}}, ["sysctl_not_applied"], "br_netfilter is not loaded"),
        ({MODULES: None, SYSCTL: f"{FORWARDING}=1\n"}, {}, ["module_not_loaded"], "loaded now, but"),
        (FSTAB, {}, ["swap_at_boot"], "Swap is off now, but"),
        (FSTAB, {"swaps": ["/dev/vdb"]}, ["swap_at_boot", "swap_on"], "UUID=ab-12"),
        ({}, {"controllers": ["cpu", "cpuset", "pids"]}, ["cgroup_controller_missing"], "memory"),
        (command_line("systemd.unified_cgroup_hierarchy=0"), {}, ["cgroup_mode_changes"], "mounts v1"),
        ({**FSTAB, MODULES: None, SYSCTL: None}, {"container": True}, [], ""),
    ],
)
def test_now_against_the_next_boot(tmp_path, files, kernel, expected, words):
    result = audit(containerd_node(tmp_path, files), transport=running(**kernel))
    assert ids(result) == [f"host.{name}" for name in expected]
    assert words in "".join(each["message"] for each in result["findings"][:1])


def test_a_repair_asks_for_a_restart_only_when_the_running_kernel_is_wrong(tmp_path):
    containerd_node(tmp_path, {LATER: f"{FORWARDING}=0\n", **enabled("systemd-sysctl.service")})
    needed = [repair(tmp_path, check=True, transport=running({FORWARDING: now}))["restart_required"] for now in "10"]
    assert needed == [[], ["systemd-sysctl.service"]]


def test_any_fstab_keeps_all_but_its_swap_options(tmp_path):
    for seed in range(12):
        dice = random.Random(seed)
        kinds = [dice.choice(["swap", "ext4"]) for _ in range(4)]
        rows = [(f"/d{at}", "none", kind, dice.choice(["sw", "noauto,auto"]), "0") for at, kind in enumerate(kinds)]
        text = dice.choice(["\n", "\r\n"]).join(dice.choice([" ", "\t", "   "]).join(row) for row in rows)
        repair(containerd_node(tmp_path, {"/etc/fstab": text}))
        edited = read_tree(tmp_path)["/etc/fstab"].decode()
        assert edited.replace(",noauto", "") == text
        assert [line.split()[3].endswith("noauto") for line in edited.splitlines()] == [k == "swap" for k in kinds]


@pytest.mark.parametrize("is_inline", [False, True])
@pytest.mark.parametrize(
    ("since", "until", "words"), [(-1, 29, ""), (-31, -1, "expired on"), (1, 31, "not valid until")]
)
def test_the_kubelet_s_certificate(tmp_path, is_inline, since, until, words):
    pem = certificate(since=since, until=until) + KEY
    containerd_node(tmp_path, {RENEWED: pem, KUBECONFIG: kubeconfig(inline(pem) if is_inline else from_file())})
    found = [(each["id"], each["path"], words in each["message"]) for each in audit(tmp_path)["findings"]]
    assert found == ([("host.certificate_expired", KUBECONFIG if is_inline else RENEWED, True)] if words else [])


def test_an_identity_in_an_image_is_found_and_never_repaired_unasked(tmp_path):
    containerd_node(tmp_path, {"/etc/machine-id": "a" * 32, "/var/lib/dbus/machine-id": {"link": "/etc/machine-id"}})
    assert ids(audit(tmp_path, purpose="image")) == ["host.baked_credentials", "host.baked_machine_id"]
    assert ids(audit(tmp_path, purpose="image", transport=running())) == ["host.baked_credentials"]
    assert not repair(tmp_path, purpose="image", only=["host"])["changed"]
    done = repair(tmp_path, purpose="image", only=["host.baked_machine_id", "host.baked_credentials"])
    assert (done["files"], read_tree(tmp_path)["/etc/machine-id"]) == (["/etc/machine-id"], b"")


def test_node_prepare_persists_the_prerequisites_in_one_read_and_one_write(tmp_path):
    containerd_node(tmp_path, {SYSCTL: None, MODULES: "overlay\n", LATER: f"{FORWARDING}=0\n"}, joined=False)
    assert LATER not in run_module("node_prepare", tmp_path, check=True, kernel_prerequisites=False)["files"]
    transport = LocalTransport()
    run_module("node_prepare", tmp_path, transport=transport)
    expected = {
        LATER: f"{FORWARDING}=1\n",
        OWN: f"{HEADER}{BRIDGE} = 1\nnet.bridge.bridge-nf-call-ip6tables = 1\n",
        "/etc/modules-load.d/nodeready.conf": f"{HEADER}br_netfilter\n",
    }
    assert as_tree(expected).items() <= read_tree(tmp_path).items()
    # The last call empties the node's backup, once the controller has stored its copy.
    assert transport.calls == ["_collect", "_apply", "_apply"]
    assert not run_module("node_prepare", tmp_path)["changed"]


def test_node_prepare_has_a_running_node_apply_them(tmp_path):
    units = ["systemd-modules-load.service", "systemd-sysctl.service"]
    containerd_node(tmp_path, {SYSCTL: None, **enabled(units[0]), **enabled(units[1])})
    assert run_module("node_prepare", tmp_path, transport=running())["restart_required"] == units


def test_node_prepare_turns_swap_off_only_when_asked(tmp_path):
    containerd_node(tmp_path, FSTAB, joined=False)
    assert any("host.swap_at_boot" in note for note in run_module("node_prepare", tmp_path)["notes"])
    assert run_module("node_prepare", tmp_path, repair="host.swap_at_boot")["files"] == ["/etc/fstab"]


def test_bridge_filtering_that_the_files_turn_off_is_one_finding_to_waive(tmp_path):
    containerd_node(tmp_path, {LATER: f"{BRIDGE}=0\n"})
    assert ids(audit(tmp_path, transport=running({BRIDGE: "0"}))) == ["host.bridge_filter_off"]


def test_the_cgroups_of_the_machine_that_builds_an_image_are_not_its_clones(tmp_path):
    containerd_node(tmp_path, command_line("cgroup_enable=memory systemd.unified_cgroup_hierarchy=0"), joined=False)
    result = audit(tmp_path, purpose="image", transport=running(controllers=["cpu", "cpuset", "pids"]))
    assert [each for each in ids(result) if each.startswith("host")] == []

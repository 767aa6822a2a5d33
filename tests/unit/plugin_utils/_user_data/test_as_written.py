"""User data as Cluster API and its users write it, on an image like Ubuntu's."""

import datetime
import json

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import FileProblem

from tests.support.modules import LocalTransport, audit, ids
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, KUBELET_CONFIG, UNITS, containerd_node, enabled
from tests.support.trees import LAYERS, write_tree

SYSTEMD = LAYERS["containerd"][CONFIG_TOML]
CGROUPFS = SYSTEMD.replace("true", "false")
RESTART = "systemctl restart containerd"
BREAK = f"echo '[' >> {CONFIG_TOML}"
API = "apiVersion: kubeadm.k8s.io/v1beta3\n"
SWAP = {"/etc/fstab": "/dev/vdb none swap sw 0 0\n"}


@pytest.fixture
def root(tmp_path):
    files = {
        **enabled("systemd-resolved.service"),
        "/etc/resolv.conf": {"link": "/run/systemd/resolve/stub-resolv.conf"},
    }
    return containerd_node(
        tmp_path, files, joined=False, layers=["cloud-init"], kubelet="1.33.1", **{"cloud-init": "25.1"}
    )


def user_data(*commands, files=None):
    written = [{"path": path, "content": content} for path, content in (files or {}).items()]
    return "## template: jinja\n#cloud-config\n" + yaml.safe_dump({"write_files": written, "runcmd": list(commands)})


def kubeadm(verb, own="", kubelet=None, files=None):
    own += "discovery: {file: {kubeConfigPath: /run/cluster.conf}}\n" * (verb == "join")
    text = f"---\n{API}kind: {verb.title()}Configuration\n{own}" + (
        "" if kubelet is None else f"---\n{KUBELET_CONFIG}{kubelet}"
    )
    return user_data(f"kubeadm {verb} --config /run/kubeadm.yaml", files={"/run/kubeadm.yaml": text, **(files or {})})


def outcome(root, data):
    result = audit(root, user_data=data, purpose="image")
    assert "CANARY" not in json.dumps(result)
    return ids(result), bool(result["unknown"])


@pytest.mark.parametrize(
    ("kubelet", "image", "expected"),
    [
        ("cgroupDriver: systemd\n", {}, []),
        ("maxPods: 200", {}, []),
        ("failSwapOn: false\n", SWAP, []),
        ("maxPods: 200\n", SWAP, ["host.swap_at_boot"]),
        ("maxPods: 200\n", {CONFIG_TOML: CGROUPFS}, ["cgroup.driver_mismatch"]),
        ("resolvConf: /etc/resolv.conf\n", {}, ["dns.stub_given_to_pods"]),
        ("protectKernelDefaults: true\n", {}, ["host.kernel_defaults"] * 3),
    ],
)
def test_a_kubelet_configuration_is_judged_with_what_kubeadm_adds_to_it(root, kubelet, image, expected):
    assert outcome(write_tree(root, image), kubeadm("init", kubelet=kubelet)) == (expected, False)


def test_a_socket_without_its_scheme_is_no_fault(root):
    own = "nodeRegistration: {criSocket: /var/run/containerd/containerd.sock}\n"
    assert outcome(root, kubeadm("join", own)) == ([], False)


@pytest.mark.parametrize(
    ("data", "unknown"),
    [
        (kubeadm("join", "patches: {directory: /p}\n", files={"/p/kubeletconfiguration0+merge.yaml": "a: b"}), True),
        (kubeadm("join", "patches: {directory: /p}\n", files={"/p/etcd.yaml": "a: b"}), False),
        (user_data("kubeadm join --patches /p", files={"/p/kubeletconfiguration.json": "{}"}), True),
        (user_data("kubeadm join --config /run/misspelt.yaml"), True),
    ],
    ids=["patch", "other patch", "patch by flag", "absent"],
)
def test_what_kubeadm_reads_and_we_do_not_is_unknown(root, data, unknown):
    assert outcome(root, data) == ([], unknown)


@pytest.mark.parametrize("text", ["crictl inspect -o go-template --template '{{.CANARY}}'", "{% CANARY %}", "{{ }}"])
def test_a_template_that_jinja_cannot_parse_loses_all_the_user_data(root, text):
    data = f"## template: jinja\n#cloud-config\nruncmd:\n  - |\n    {text}\n"
    assert outcome(root, data) == (["boot.broken_user_data"], False)
    assert audit(root, user_data=data)["findings"][0]["line"] == 5


def test_a_file_without_content_is_written_empty(root):
    assert outcome(root, user_data(files={"/etc/marker": None})) == ([], False)


@pytest.mark.parametrize("value", [datetime.date(2030, 1, 1), "done \N{ROCKET}"])
def test_a_mapping_may_hold_any_value_of_yaml(root, value):
    assert outcome(root, {"final_message": value}) == ([], False)


@pytest.mark.parametrize("given", ["#cloud-config\na: \ud800", {"a": "\ud800"}])
def test_half_of_a_character_is_refused_with_its_line(root, given):
    with pytest.raises(FileProblem, match=r"user_data:\d: it holds half"):
        outcome(root, given)


@pytest.mark.parametrize("command", ["ls /etc/kubernetes/kubelet.conf && exit 0", "(exit 1)", "true | exit"])
def test_an_exit_that_may_not_end_the_script_hides_nothing(root, command):
    assert outcome(root, user_data(command, BREAK, RESTART))[0] == ["containerd.broken_config"]


def test_nothing_runs_after_a_plain_exit(root):
    assert outcome(root, user_data("exit 0", BREAK)) == ([], False)


def test_a_file_is_copied_into_a_folder_that_the_script_made(root):
    folder = f"{UNITS}/kubelet.service.d"
    files = {"/tmp/late.conf": "[Unit]\nAfter=cloud-final.service multi-user.target\n"}
    data = user_data(f"mkdir -p -m 0755 {folder}", f"cp /tmp/late.conf {folder}", "kubeadm join", files=files)
    assert outcome(root, data) == (["boot.deadlock"], False)


@pytest.mark.parametrize(
    "command",
    [
        f"if [ -e /x ]; then cp /tmp/new {CONFIG_TOML}; fi",
        f"test -e /x && mv /tmp/new {CONFIG_TOML}",
        f"test -e /x && ln -sf /tmp/new {CONFIG_TOML}",
        f"cp --backup=numbered /tmp/new {CONFIG_TOML}",
        f"install -m 0644 /tmp/new {CONFIG_TOML}",
        f"curl -fsSLo {CONFIG_TOML} https://x.example/CANARY",
        f"wget --output-document={CONFIG_TOML} https://x.example/CANARY",
        f"sed -i s/false/true/ {CONFIG_TOML} /tmp/new",
        f"sed -rsi s/false/true/ {CONFIG_TOML}",
        f'sed -i "s/$OLD/true/" {CONFIG_TOML}',
    ],
)
def test_a_file_that_a_command_may_have_mended_is_unknown(root, command):
    write_tree(root, {CONFIG_TOML: CGROUPFS})
    assert outcome(root, user_data(command, RESTART, files={"/tmp/new": SYSTEMD})) == ([], True)


@pytest.mark.parametrize(
    "command", [f"cp -a {CONFIG_TOML} /tmp/old", f"sha256sum {CONFIG_TOML}", f"curl -T {CONFIG_TOML} https://x.example"]
)
def test_a_file_that_a_command_only_reads_is_still_judged(root, command):
    assert outcome(write_tree(root, {CONFIG_TOML: CGROUPFS}), user_data(command))[0] == ["cgroup.driver_mismatch"]


@pytest.mark.parametrize(
    ("commands", "files"), [([], {"/opt/hook": "#!/bin/sh\n"}), (["curl -o /opt/hook https://x.example"], {})]
)
def test_a_unit_may_run_a_program_that_the_user_data_brings(root, commands, files):
    files = {**files, f"{UNITS}/kubelet.service.d/hook.conf": "[Service]\nExecStartPre=/opt/hook\n"}
    assert outcome(root, user_data(*commands, "chmod +x /opt/hook", "kubeadm join", files=files))[0] == []


@pytest.mark.parametrize("line", ["exec > >(tee /var/log/boot.log | logger -t boot) 2>&1", "names=(a b)"])
def test_bash_s_parentheses_do_not_open_a_function(root, line):
    script = f"#!/bin/bash\n{line}\ntrue || (\ntrue\n{BREAK}\n)\n"
    assert outcome(root, script) == ([], True)
    assert outcome(root, f"#!/bin/bash\n{line}\n{{\n{BREAK}\n}}\n{RESTART}\n")[0] == ["containerd.broken_config"]


@pytest.mark.parametrize("group", ["{{\necho '['\n}} >> {}", "(echo '[') >> {}", "(echo '[') | tee -a {}"])
def test_what_a_group_of_commands_writes_is_not_taken_for_nothing(root, group):
    found, unknown = outcome(root, user_data(group.format(CONFIG_TOML), RESTART))
    assert found or unknown


def test_a_group_that_rewrites_a_file_does_not_empty_it(root):
    assert outcome(root, f"#!/bin/sh\n{{\ncat <<'EOF'\n{SYSTEMD}EOF\n}} > {CONFIG_TOML}\n{RESTART}\n")[0] == []


def test_a_pipe_from_a_group_holds_more_than_its_last_line(root):
    lines = "; ".join(f"echo '{line}'" for line in SYSTEMD.splitlines())
    assert outcome(root, user_data(f"{{ {lines}; }} | tee {CONFIG_TOML}", RESTART)) == ([], True)


@pytest.mark.parametrize("edit", ["echo 'maxPods: 200' >>", "sed -i s/systemd/cgroupfs/"])
def test_an_edit_of_the_file_that_kubeadm_fetched_is_unknown(root, edit):
    assert outcome(root, user_data("kubeadm join", f"{edit} {CONFIG_YAML}")) == ([], True)


def test_kubeadm_overwrites_a_kubelet_configuration_written_before_it(root):
    files = {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: cgroupfs\n"}
    write_tree(root, {CONFIG_TOML: CGROUPFS})
    assert outcome(root, user_data("kubeadm join", files=files))[0] == ["cgroup.driver_mismatch"]


def test_braces_in_a_raw_block_are_text(root):
    data = user_data("echo '{% raw %}{{.Name}}{% endraw %}' >/tmp/x", BREAK, RESTART)
    assert outcome(root, data)[0] == ["containerd.broken_config"]


def test_the_node_is_not_asked_for_a_sed_script_that_looks_like_a_path(root):
    class Watching(LocalTransport):
        def __call__(self, module, request):
            assert "CANARY" not in json.dumps(request)
            return super().__call__(module, request)

    audit(root, user_data=user_data("sed -i /etc/s/x/CANARY/ /etc/fstab"), transport=Watching())


@pytest.mark.parametrize("flag", ["feature-gates", "resolv-conf", "max-pods", "eviction-hard", "fail-swap-on", "v"])
def test_a_flag_whose_value_comes_from_the_instance_raises_no_alarm(root, flag):
    own = f"nodeRegistration:\n  kubeletExtraArgs:\n    {flag}: '{{{{x}}}}'\n"
    assert outcome(root, kubeadm("join", own))[0] == []


def test_a_comment_may_follow_the_line_between_kubeadm_s_documents(root):
    text = f"{API}kind: ClusterConfiguration\n--- # ours\n{API}kind: InitConfiguration\n"
    text += "nodeRegistration: {kubeletExtraArgs: {network-plugin: cni}}\n"
    data = user_data("kubeadm init --config /run/k.yaml", files={"/run/k.yaml": text})
    assert outcome(root, data)[0] == ["kubelet.removed_flag"]


def test_a_script_of_the_image_that_a_service_from_ignition_runs_is_unknown(tmp_path):
    contents = "[Service]\nExecStart=/usr/bin/sh /etc/CANARY.sh\n[Install]\nWantedBy=multi-user.target\n"
    units = [
        {"name": "setup.service", "enabled": True, "contents": contents},
        {"name": "kubelet.service", "enabled": True},
    ]
    data = {"ignition": {"version": "3.3.0"}, "systemd": {"units": units}}
    root = containerd_node(tmp_path, {"/etc/os-release": "ID=flatcar\nVERSION_ID=3602.2.0\n"}, joined=False)
    (unknown,) = audit(root, user_data=data)["unknown"]
    assert unknown["reason"].startswith("`sh` at user_data")

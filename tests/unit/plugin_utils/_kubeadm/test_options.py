import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.action.kubeadm import ActionModule
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._core.version import parse_version
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.request import render_documents
from ansible_collections.nodeready.k8s.plugins.plugin_utils._kubeadm.options import build_request

from tests.support.fake_kubeadm import KEY, TOKEN

JOIN = f"""\
apiVersion: kubeadm.k8s.io/v1beta3  # kept
kind: JoinConfiguration
discovery: {{bootstrapToken: {{apiServerEndpoint: "api:6443", token: {TOKEN}}}}}
nodeRegistration: {{criSocket: "unix:///a.sock"}}
"""


def request(command="join", **options):
    defaults = {name: spec.get("default") for name, spec in ActionModule.SPEC.items()}
    return build_request({**defaults, "command": command, **options}, {"/join.yaml": JOIN}.get)


@pytest.mark.parametrize("options", [{"config": JOIN}, {"config": "/join.yaml"}, {"args": ["--config", "/join.yaml"]}])
def test_a_complete_config_reaches_kubeadm_as_written(options):
    found = request(**options)
    assert (found.config_text, found.documents, found.args) == (JOIN, [], [])
    assert (found.endpoint, found.socket, TOKEN in found.secrets) == ("api:6443", "unix:///a.sock", True)
    assert TOKEN not in repr(found)


def test_the_token_of_a_pasted_join_command_stays_out_of_the_process_list():
    found = request(args=f"api:6443 --token {TOKEN} \\\n\t--discovery-token-ca-cert-hash sha256:1")
    pinned = {"apiServerEndpoint": "api:6443", "caCertHashes": ["sha256:1"], "token": TOKEN}
    assert (found.args, found.documents[0]["discovery"]) == ([], {"bootstrapToken": pinned})
    assert (found.endpoint, TOKEN in found.secrets) == ("api:6443", True)


def test_a_command_without_a_secret_stays_as_it_is():
    found = request("init", args="--pod-network-cidr 10.244.0.0/16")
    assert (found.args, found.documents) == (["--pod-network-cidr", "10.244.0.0/16"], [])


def test_secret_options_take_the_flags_along_into_a_config():
    hashes = "--discovery-token-ca-cert-hash sha256:1 --discovery-token-ca-cert-hash=sha256:2"
    args = f"--control-plane api:6443 {hashes} --apiserver-bind-port 7443 --node-name 'a b'"
    found = request(args=args, token=TOKEN, certificate_key=KEY + "\n")
    pinned = {"apiServerEndpoint": "api:6443", "caCertHashes": ["sha256:1", "sha256:2"], "token": TOKEN}
    control_plane = {"localAPIEndpoint": {"bindPort": 7443}, "certificateKey": KEY}
    assert found.args == ["--node-name", "a b"]
    assert found.documents == [
        {"kind": "JoinConfiguration", "controlPlane": control_plane, "discovery": {"bootstrapToken": pinned}}
    ]


def test_a_certificate_key_never_turns_a_worker_into_a_control_plane():
    found = request(args="api:6443 --apiserver-advertise-address 192.0.2.3", token=TOKEN, certificate_key=KEY)
    assert "controlPlane" not in found.documents[0]


def test_with_file_discovery_the_token_is_for_the_tls_bootstrap():
    found = request(args="--discovery-file /a.conf", token=TOKEN)
    assert found.documents[0]["discovery"] == {"file": {"kubeConfigPath": "/a.conf"}, "tlsBootstrapToken": TOKEN}


def test_init_keeps_what_the_config_says_and_does_not_edit_the_callers():
    config = [{"kind": "InitConfiguration", "bootstrapTokens": [{"ttl": "1h"}]}, {"kind": "KubeletConfiguration"}]
    found = request(
        "init", config=config, args="--token-ttl 5m --image-repository r.example/k --upload-certs", token=TOKEN
    )
    assert found.documents[0]["bootstrapTokens"] == [{"ttl": "1h", "token": TOKEN}]
    assert (found.args, found.registry, config[0]["bootstrapTokens"]) == (
        ["--upload-certs"],
        "r.example",
        [{"ttl": "1h"}],
    )


@pytest.mark.parametrize(
    ("config", "version", "api"),
    [(None, "1.21", "v1beta2"), (None, "1.30", "v1beta3"), (None, "1.31", "v1beta4"), (JOIN, "1.34", "v1beta3")],
)
def test_the_api_version_is_the_users_or_that_of_kubeadm(config, version, api):
    text = render_documents(request(config=config, token="x").documents, parse_version(version))
    assert [each["apiVersion"] for each in yaml.safe_load_all(text)] == [f"kubeadm.k8s.io/{api}"]


def test_a_components_document_gets_its_own_api_version_and_not_one_that_kubeadm_would_ignore():
    config = [{"kind": kind} for kind in ("InitConfiguration", "KubeletConfiguration", "KubeProxyConfiguration")]
    text = render_documents(request("init", config=config).documents, parse_version("1.34"))
    groups = [each["apiVersion"].partition(".")[0] for each in yaml.safe_load_all(text)]
    assert groups == ["kubeadm", "kubelet", "kubeproxy"]


def test_patches_and_feature_gates_move_into_the_config_too():
    found = request("init", args="--patches /p --feature-gates A=true,B=False --feature-gates=C=1", token=TOKEN)
    assert (found.args, found.documents[0]["patches"]) == ([], {"directory": "/p"})
    assert found.documents[1]["featureGates"] == {"A": True, "B": False, "C": True}
    assert request(args="api:6443 --patches=/p", token=TOKEN).documents[0]["patches"] == {"directory": "/p"}


def test_a_flag_adds_to_the_configs_names_and_gates():
    config = {"kind": "ClusterConfiguration", "apiServer": {"certSANs": ["a", "b"]}, "featureGates": {"A": True}}
    found = request("init", config=config, args="--apiserver-cert-extra-sans b,c --feature-gates B=true").documents[0]
    assert (found["apiServer"]["certSANs"], found["featureGates"]) == (["a", "b", "c"], {"A": True, "B": True})


ALIASES = "kind: X\na0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"config": f"kind: X\ntoken: {TOKEN}: y"}, "config:2: it is not YAML"),
        ({"config": "kubeadm.yaml"}, "absolute"),
        ({"config": ALIASES}, "expands"),
        ({"config": "x" * 2**21}, "longer"),
        ({"config": {"kind": "JoinConfiguration", "discovery": "x"}, "token": TOKEN}, "must be a mapping"),
        ({"config": JOIN, "args": "--config /join.yaml"}, "once"),
        ({"args": f"--token '{TOKEN}"}, "quotation"),
        ({"args": "phase preflight"}, "subcommand"),
        ({"args": "--dry-run"}, "check mode"),
        ({"args": "--token"}, "no value"),
        ({"args": {"token": TOKEN}}, "list of strings"),
        ({"command": "init", "args": "--feature-gates A=yes"}, "--feature-gates must be"),
        ({"args": "--apiserver-bind-port x"}, "must be a number"),
        ({"timeout": 0}, "timeout"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_explained_without_the_token(options, words):
    with pytest.raises(NodereadyError, match=words) as caught:
        request(**options)
    assert TOKEN not in str(caught.value)

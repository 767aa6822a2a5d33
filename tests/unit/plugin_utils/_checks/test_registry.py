import pytest

from tests.support.credentials import KEY, certificate
from tests.support.nodes import containerd_node
from tests.support.programs import with_contents
from tests.support.runtime_nodes import MAIN, V2, crio_node, handler
from tests.support.verdicts import expect

CERTS = "/etc/containerd/certs.d"
HUB, PAUSE = f"{CERTS}/docker.io/hosts.toml", f"{CERTS}/registry.k8s.io/hosts.toml"
MIRROR = '[host."https://mirror.example"]\n'
CONF, POLICY = "/etc/containers/registries.conf", "/etc/containers/policy.json"
UNREAD, BROKEN = "warning registry.unread_hosts_file", "warning registry.broken_hosts_file"
PRIVATE = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--pod-infra-container-image=own.example/pause:3.9\n"}


def config(path=CERTS, image="registry.k8s.io/pause:3.9"):
    return {MAIN: f'version = 2\n[{V2}]\nsandbox_image = "{image}"\nregistry.config_path = "{path}"\n{handler(V2)}'}


@pytest.mark.parametrize(
    ("files", "finding", "words"),
    [
        ({HUB: MIRROR}, None, ""),
        ({HUB: MIRROR[:-2]}, BROKEN, "hosts.toml:1"),
        ({PAUSE: MIRROR[:-2]}, "error registry.broken_hosts_file", ""),
        ({HUB: 'server = "https://mirror.example"\n'}, BROKEN, "an empty [host]"),
        ({HUB: MIRROR + 'capabilities = ["fetch"]\n'}, BROKEN, "hosts.toml:2"),
        ({HUB: MIRROR + "skip-verify = true\n"}, UNREAD, "skip-verify"),
        ({HUB: MIRROR, **config("")}, UNREAD, "config_path is not set"),
        ({f"{CERTS}/docker.io/host.toml": MIRROR}, UNREAD, "REGISTRY/hosts.toml"),
        ({f"{CERTS}/hosts.toml": MIRROR}, UNREAD, "REGISTRY/hosts.toml"),
        ({f"{CERTS}/a:5000/hosts.toml": MIRROR, f"{CERTS}/a_5000_/hosts.toml": MIRROR}, UNREAD, "a_5000_ comes first"),
        (
            {"/srv/r/a/hosts.toml": MIRROR + 'ca = "ca"\n', "/srv/r/a/ca": certificate("ca"), **config("/srv/r")},
            None,
            "",
        ),
        ({HUB: MIRROR + 'ca = "/etc/ca.crt"\n'}, "warning reference.missing", "every pull"),
        (
            {PAUSE: MIRROR + 'client = [["/etc/c", "/etc/k"]]\n', "/etc/c": certificate()},
            "error reference.missing",
            "/etc/k",
        ),
        ({f"{CERTS}/a/me.cert": certificate(), f"{CERTS}/a/me.key": KEY}, None, ""),
        ({f"{CERTS}/a/ca.crt": "0\x82"}, "warning reference.unusable", "no certificate"),
        (config(image="https://own.example/pause"), "error registry.bad_sandbox_image", ""),
        (PRIVATE, "warning registry.sandbox_image_elsewhere", "own.example"),
        (PRIVATE | {PAUSE: MIRROR}, None, ""),
        (PRIVATE | config(image="own.example/pause:3.10"), None, ""),
    ],
)
def test_containerd(tmp_path, files, finding, words):
    expect(containerd_node(tmp_path, config() | files), finding, words)


@pytest.mark.parametrize(("version", "finding"), [("2.0.5", None), ("2.1.4", UNREAD)])
def test_the_transfer_service_takes_one_folder(tmp_path, version, finding):
    expect(
        containerd_node(tmp_path, config(f"{CERTS}:/etc/docker/certs.d") | {HUB: MIRROR}, containerd=version), finding
    )


REGISTRY = '[[registry]]\nlocation = "registry.k8s.io"\n'
OLD = '[registries.search]\nregistries = ["docker.io"]\n'
REFUSED = "error registry.broken_config"


@pytest.mark.parametrize(
    ("files", "finding", "words"),
    [
        ({CONF: OLD}, None, ""),
        ({CONF: OLD, f"{CONF}.d/a.conf": REGISTRY, f"{CONF}.d/a.bak": "["}, None, ""),
        ({CONF: OLD + REGISTRY}, REFUSED, "mixed"),
        ({f"{CONF}.d/a.conf": OLD}, REFUSED, "a drop-in"),
        ({CONF: REGISTRY.replace('"r', '"https://r')}, REFUSED, "registries.conf:2"),
        ({CONF: "[registry]\nlocation = 'a'\n"}, REFUSED, "double brackets"),
        ({CONF: REGISTRY + "[[registry.mirror]]\ninsecure = true\n"}, REFUSED, "needs a `location`"),
        ({CONF: REGISTRY + REGISTRY + "insecure = true\n"}, REFUSED, "given twice"),
        ({CONF: REGISTRY + "blocked = true\n"}, "error registry.bad_sandbox_image", "blocked"),
        (PRIVATE, "warning registry.sandbox_image_elsewhere", "pause_image"),
        (PRIVATE | {CONF: REGISTRY + '[[registry.mirror]]\nlocation = "own.example"\n'}, None, ""),
        ({POLICY: '{"default": [{"type": "insecureAcceptAnything"}]}'}, None, ""),
        ({POLICY: "{}"}, "error registry.broken_policy", "`default`"),
        (with_contents("os", "kubelet", "joined", "crio"), "error registry.broken_policy", "does not exist"),
    ],
)
def test_crio(tmp_path, files, finding, words):
    expect(crio_node(tmp_path, files=files), finding, words)

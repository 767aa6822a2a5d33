"""Random secrets in every place that can hold one come out of no module."""

import json
import os
import random
import string

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._core.findings import Rule
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.words import quote_word
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks import runner
from ansible_collections.nodeready.k8s.plugins.plugin_utils._secrets.files import shown_file

from tests.support.modules import audit, rollback, run_module
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, DAEMON_JSON, KUBELET_CONFIG, UNITS
from tests.support.stored import stored_node

ROUNDS = int(os.environ.get("NODEREADY_FUZZ_ROUNDS", "1"))
CRI = 'plugins."io.containerd.grpc.v1.cri"'
# What stands between the parts of a secret: every character that is syntax somewhere.
GLUE = [*" /:@,=#;'\"\\{}[]$%?&-._", " --", "://", "==", " # ", '", "', "\u00e9"]


def text(value):
    return json.dumps(value, ensure_ascii=False)


class Planter:
    def __init__(self, seed):
        self.random, self.parts = random.Random(seed), []

    def __call__(self, glue=GLUE):
        alphabets = [string.ascii_lowercase, string.ascii_uppercase, string.digits, string.ascii_letters + "0123"]
        parts = ["".join(self.random.choices(self.random.choice(alphabets), k=9)) for _ in range(3)]
        self.parts += parts
        return "".join(part + self.random.choice(glue) for part in parts[:2]) + parts[2]

    def url(self):
        shapes = ["https://me:{}@m.example", "https://m.example/{}/v2", "https://m.example?t={}"]
        return self.random.choice(shapes).format(self())

    def leaked(self, shown):
        return [part for part in self.parts if part in shown]

    def files(self):
        """Each secret stands next to a line that a repair changes."""
        flag = quote_word(f"--storage-driver-password={self()}")
        variables = f"KUBELET_EXTRA_ARGS={flag} --site {quote_word(self())} --cgroup-driver=cgroupfs"
        return {
            CONFIG_TOML: f"version = 2\n[{CRI}]\nsandbox_image = {text(f'me:{self()}@r.example/pause:3.9')}\n"
            f"registry.mirrors.a.endpoint = [{text(self.url())}]\nregistry.configs.a.auth.password = {text(self())}\n"
            f"[{CRI}.containerd.runtimes.runc]\nruntime_type = 'io.containerd.runc.v2'\n"
            f"[{CRI}.containerd.runtimes.runc.options]\nSite = {text(self())}\nSystemdCgroup = false # {self()}\n",
            CONFIG_YAML: f"{KUBELET_CONFIG}staticPodURL: {text(self.url())}\ncgroupDriver: cgroupfs\n"
            f"staticPodURLHeader: {{A: [{text(self())}]}}\nsite: |\n  {self()}\n",
            "/etc/default/kubelet": f"# {self()}\nDB_PW={self()}\nOLD_OPTS=--v=2\nSITE={text(self())}\n",
            f"{UNITS}/kubelet.service.d/site.conf": f"[Service]\nEnvironment={quote_word(f'SITE={self()}')}\n"
            f"Environment={quote_word(variables)}\nEnvironment={quote_word(f'HTTPS_PROXY={self.url()}')}\n",
            DAEMON_JSON: json.dumps(
                {
                    "log-opts": {"splunk-token": self()},
                    "exec-opts": ["native.cgroupdriver=cgroupfs"],
                    "registry-mirrors": [self.url()],
                    "proxies": {"http-proxy": self.url()},
                },
                indent=1,
                ensure_ascii=False,
            ),
        }


def test_no_file_shows_them():
    for seed in range(150 * ROUNDS):
        planter = Planter(seed)
        for path, content in planter.files().items():
            shown = shown_file(path, content)
            assert not planter.leaked(shown), (seed, content, shown)
            assert "cgroup" in shown.lower() or "--v=2" in shown or path == "/etc/default/kubelet"


@pytest.mark.parametrize("layers", [(), ("docker",)], ids=["containerd", "docker"])
@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_no_result_or_baseline_holds_them(tmp_path, layers, seed):
    planter, baseline = Planter(seed), tmp_path / "baseline.json"
    root = stored_node(tmp_path / "node", *layers, files=planter.files())
    other = stored_node(tmp_path / "other", *layers)
    steps = [
        lambda: audit(root),
        lambda: run_module("node_baseline", root, path=str(baseline)),
        baseline.read_text,
        lambda: run_module("node_baseline", other, path=str(baseline), state="compared"),
        lambda: run_module("cgroup_driver", root, driver="systemd"),
        lambda: rollback(root),
        lambda: run_module("kubelet_config", root, settings={"staticPodURL": planter.url()}),
        lambda: run_module("node_repair", root),
    ]
    for number, step in enumerate(steps):
        try:
            said = text(step())
        except NodereadyError as error:
            said = str(error)
        assert not planter.leaked(said), (number, said)


def test_a_careless_check_cannot_quote_them(tmp_path, monkeypatch):
    def careless(node):
        yield Rule("cgroup.careless", "info", "", "").found(
            f"It has {[s.value for s in node.runtime.settings.values()]}"
        )

    monkeypatch.setattr(runner, "checks", lambda *_: [("careless", careless)])
    (finding,) = audit(stored_node(tmp_path, "tuned"))["findings"]
    assert "CANARY" not in finding["message"] and "/hub" not in finding["message"]
    assert "registry.example/pause:3.9" in finding["message"]

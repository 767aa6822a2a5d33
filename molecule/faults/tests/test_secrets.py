"""A secret in each kind of file, and a search of everything that comes out at -vvv over SSH."""

import base64
import binascii
import json
import os
import re
import zlib
from contextlib import suppress

import pytest

from lab.plays import run_playbook
from tests.support.ansible import CHECKOUT

# Keeping the ssh plugin quiet takes a private attribute, so the full run tries each release of ansible-core.
VENVS = (".venv", ".venv-oldest", ".venv-newest") if os.environ.get("NODEREADY_LAB_FULL") else (".venv",)
SECRET = "CANARYk3yM4ter1al"
PROXY = f"http://me:{SECRET}@proxy.example:3128"
APPENDED = {
    "/etc/containerd/config.toml": (
        f'[plugins."io.containerd.grpc.v1.cri".registry.configs."r.example".auth]\npassword = "{SECRET}"'
    ),
    "/etc/systemd/system/containerd.service.d/proxy.conf": f'[Service]\nEnvironment="HTTPS_PROXY={PROXY}"',
    "/etc/default/kubelet": f"KUBELET_EXTRA_ARGS=--manifest-url-header=Authorization:{SECRET}",
    "/var/lib/kubelet/config.yaml": f"staticPodURLHeader: {{Authorization: [{SECRET}]}}",
    "/etc/docker/daemon.json": json.dumps({"log-opts": {"splunk-token": SECRET}}),
    "/etc/gshadow": f"orphan:$6${SECRET}::",
    "/etc/shadow": f"orphan:$6${SECRET}:19000:0:99999:7:::",
    "/etc/sysusers.d/site.conf": f"# {SECRET}\ng orphan -",
    "/etc/fstab": f"//nas/share /mnt cifs noauto,password={SECRET} 0 0\n/swap.img none swap sw 0 0",
    "/etc/sysctl.d/99-site.conf": f"# {SECRET}\nnet.ipv4.ip_forward = 0",
    "/etc/NetworkManager/system-connections/wifi.nmconnection": f"[wifi-security]\npsk={SECRET}",
    "/etc/resolv.conf": f"# {SECRET}",
    "/var/log/cloud-init-output.log": f"error execution phase preflight: bad flag --token={SECRET}",
}
TASKS = {
    "node_baseline": {"path": "{{ folder }}/baseline.json", "state": "recorded"},
    "cgroup_driver": {"run": "all"},
    "node_repair": {"run": "all"},
    "containerd_config": {
        "run": "all",
        "settings": {"cri": {"registry": {"configs": {"s.example": {"auth": {"password": "{{ secret }}"}}}}}},
    },
    "node_rollback": {"run": "all"},
    "systemd_dropin": {"unit": "kubelet.service", "name": "site", "settings": {"Environment": {"T": "{{ secret }}"}}},
}


def unpacked(text):
    """The text, and what its long base64 runs hold, as our own requests and replies would."""
    yield text
    for run in re.findall(r"[A-Za-z0-9+/]{40,}={0,2}", text):
        with suppress(binascii.Error, zlib.error):
            yield base64.b64decode(run).decode("latin-1")
            yield zlib.decompress(base64.b64decode(run)).decode("latin-1")


@pytest.fixture(scope="module", autouse=True)
def planted(lab):
    node = lab["node"]
    for path, text in APPENDED.items():
        node.run(f"mkdir -p $(dirname {path}); cat >>{path}", stdin=f"\n{text}\n")
    node.run("systemctl daemon-reload; systemctl restart containerd")


@pytest.mark.parametrize("venv", VENVS)
def test_no_secret_leaves_the_node(lab, node, tmp_path, monkeypatch, venv):
    assert (CHECKOUT / venv / "bin/ansible-playbook").exists()
    monkeypatch.setenv("PATH", str(CHECKOUT / venv / "bin"), prepend=os.pathsep)
    everywhere = {"hosts": "all", "become": True, "gather_facts": False}
    plays = [
        {"import_playbook": "nodeready.k8s.audit"},
        {
            **everywhere,
            "vars": {"secret": SECRET},
            "tasks": [{f"nodeready.k8s.{name}": options} for name, options in TASKS.items()],
        },
        {**everywhere, "check_mode": True, "roles": ["nodeready.k8s.remediate"]},
    ]
    (tmp_path / "play.yml").write_text(json.dumps(plays))
    out = tmp_path / "out"
    variables = {"folder": str(out), "nodeready_report_dir": str(out), "nodeready_fail_on": "never"}
    variables["nodeready_save_plan"] = str(out / "plan.json")
    done = run_playbook(lab, tmp_path / "play.yml", "-vvv", "--diff", "--extra-vars", json.dumps(variables))

    assert "+  SystemdCgroup = true" in done.stdout and "accounts.orphan_group" in done.stdout
    assert len(list(out.iterdir())) == 5
    searched = {path.name: path.read_text() for path in out.iterdir()}
    searched |= {"output": done.stdout + done.stderr, "journal": node.output("journalctl --output json --all")}
    assert [name for name, text in searched.items() if any(SECRET in each for each in unpacked(text))] == []
    assert SECRET in node.read("/etc/containerd/config.toml") and SECRET in node.read("/etc/fstab")

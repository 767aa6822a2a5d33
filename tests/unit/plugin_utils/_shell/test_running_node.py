"""The code that gathers live evidence runs on the controller here, and must ask the controller nothing."""

import os
import socket
import subprocess

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.answers import Answer
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.collector import ShellCollector

from tests.support.credentials import KEY, KUBECONFIG, RENEWED, certificate, kubeconfig
from tests.support.modules import audit
from tests.support.nodes import containerd_node
from tests.support.shell import ShellTransport

SHOWN = "\n".join(f"Id={name}.service\nActiveState=active\nMainPID=7\n" for name in ("kubelet", "containerd"))
OF_A_BOOTED_NODE = {
    ("live",): "",
    ("booted",): "",
    ("show",): SHOWN,
    ("clock",): "2000000000.5\n900.0 1\n100\n0.5 0 0\n2\n",
    ("kernel", "/proc/7/stat"): "7 (kubelet) S" + " 1" * 30,
    ("kernel", "/proc/7/cmdline"): f"kubelet\0--kubeconfig={KUBECONFIG}\0",
    ("kernel", "/proc/7/environ"): "x=\0",
}


class Enough(Exception):
    pass


def test_every_question_goes_to_the_node(tmp_path, monkeypatch):
    user = {"client-certificate": RENEWED, "client-key": RENEWED}
    containerd_node(tmp_path, {KUBECONFIG: kubeconfig(user), RENEWED: certificate() + KEY})
    (tmp_path / "run/systemd/system").mkdir(parents=True)
    asked_here, second = [], []

    def run(text):
        if collect._round_trips > 1:
            second.append(text)
            raise Enough
        output = ShellTransport().run(text)
        collect._answers.told |= {key: Answer(value.encode(), 0, "") for key, value in OF_A_BOOTED_NODE.items()}
        for owner, name in ((socket, "socket"), (socket, "getaddrinfo"), (subprocess, "Popen"), (os, "statvfs")):
            monkeypatch.setattr(owner, name, lambda *given, **_: asked_here.append(given))
        return output

    collect = ShellCollector(run)
    with pytest.raises(Enough):
        audit(tmp_path, transport=lambda _, request: collect(request), resolve_names=["a.example"])
    assert asked_here == []
    wanted = ("want_cri /run/containerd/containerd.sock", "journalctl --boot", "10248/healthz", "/api/v1/nodes/node-1")
    assert [each for each in wanted if each not in second[0]] == []
    assert "CANARY" not in second[0]

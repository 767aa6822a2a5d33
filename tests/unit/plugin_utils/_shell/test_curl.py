"""Through curl, a socket gives what our own client makes of it."""

import os
from contextlib import nullcontext

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._cri.running import describe
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.answers import Answers
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.curl import CurlSockets
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.script import script

from tests.support.runtime_server import RuntimeServer, field, socket_folder, status_reply, version_reply
from tests.support.shell import ShellTransport

RUNC = {"runtimeType": "io.containerd.runc.v2", "options": {"SystemdCgroup": True}}
CONTAINERD = {
    "Version": version_reply(),
    "Status": status_reply({"containerd": {"defaultRuntimeName": "runc", "runtimes": {"runc": RUNC}}}),
    "ListPodSandbox": field(1, field(1, "x" * 200)) * 100,
}
PAGES = {"/_ping": "OK", "/version": {"Version": "26.1.5"}, "/containers/json": [{}, {}]}
PAGES["/info"] = {"cgroup_driver": "systemd", "CgroupDriver": "cgroupfs"}
SERVERS = {
    "containerd": ("containerd", "ready", {"methods": CONTAINERD}),
    "an old containerd": ("containerd", "ready", {"methods": CONTAINERD, "services": ["v1alpha2"]}),
    "crio": ("crio", "ready", {"methods": {"Version": version_reply("cri-o", "1.27.0")}, "pages": PAGES}),
    "docker": ("docker", "ready", {"pages": PAGES}),
    "no CRI": ("containerd", "cri_disabled", {}),
    "silent": ("containerd", "no_answer", {"silent": True}),
    "absent": ("containerd", "no_socket", None),
    "an absent docker": ("docker", "no_socket", None),
}


@pytest.mark.parametrize(("runtime", "state", "server"), SERVERS.values(), ids=list(SERVERS))
def test_one_round_trip_gives_the_same_description(runtime, state, server):
    answers, mark = Answers(), "mark" * 8
    with socket_folder() as folder:
        path = os.path.join(folder, "socket")
        with nullcontext() if server is None else RuntimeServer(path, **server):
            assert describe(runtime, path, 3, CurlSockets(answers))["state"] == "not_asked"
            answers.take(ShellTransport().run(script(folder, mark, sorted(answers.pending, reverse=True))), mark)
            answers.pending.clear()
            direct = describe(runtime, path, 0.2 if state == "no_answer" else 30)
    assert describe(runtime, path, 3, CurlSockets(answers)) == direct
    assert (direct["state"], answers.pending) == (state, set())

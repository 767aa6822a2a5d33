"""Real Packer and its Ansible provisioner against a lab node. Run it with `make packer`."""

import json
import socketserver
import subprocess
import threading

import pytest

from lab import Lab, NodeSpec
from lab.shell import PODMAN, run
from tests.lab.controller import BUILDER, controller_environment
from tests.lab.packages import prepare_host
from tests.support.ansible import CHECKOUT
from tests.support.packer import VARIABLES_FILE

HOOKS = ("node_custom_roles_pre", "node_custom_roles_post", "node_custom_roles_post_sysprep")


@pytest.fixture(scope="module")
def lab():
    prepare_host({"packer": "packer"})
    with Lab("packer") as lab:
        yield lab


@pytest.fixture
def node(lab):
    mismatched = {"/etc/containerd/config.toml": "version = 2\n"}
    yield lab.start(NodeSpec("node", containerd="1.7", kubernetes="1.34", files=mismatched))
    lab.remove("node")


@pytest.fixture
def port(node):
    """Packer speaks SSH itself and has no ProxyCommand, so the node's sshd gets a port on the loopback."""

    class Sshd(socketserver.BaseRequestHandler):
        def handle(self):
            sshd = (*PODMAN, "exec", "--interactive", node.container, "/usr/sbin/sshd", "-i")
            subprocess.run(sshd, stdin=self.request, stdout=self.request, timeout=1800, check=False)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Sshd) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.fixture
def packer(lab, tmp_path):
    # CHECKPOINT_DISABLE keeps Packer from asking for its own updates.
    environment = controller_environment(lab) | {"CHECKPOINT_DISABLE": "1", "ANSIBLE_HOST_KEY_CHECKING": "false"}
    environment["ANSIBLE_SSH_ARGS"] = "-o UserKnownHostsFile=/dev/null -o ControlMaster=auto -o ControlPersist=30"
    command = ("env", "-C", tmp_path, "packer", "build", "-color=false")
    return lambda *arguments: run(*command, *arguments, env=environment, check=False, timeout=1500)


def test_the_template_builds_and_then_stops_for_drift(lab, node, port, packer, tmp_path):
    values = {"host": "127.0.0.1", "port": port, "user": "lab", "private_key_file": lab.folder / "key"}
    arguments = (*(f"-var={name}={value}" for name, value in values.items()), CHECKOUT / "examples/packer/node.pkr.hcl")
    done = packer(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "SystemdCgroup = true" in node.read("/etc/containerd/config.toml")
    assert (tmp_path / "nodeready-baselines/node.image.json").exists()

    node.write("/etc/systemd/system/containerd.service.d/limit.conf", "[Service]\nLimitNOFILE=1024\n")
    done = packer(*arguments)
    assert done.returncode == 1
    assert "This image does not pass. containerd's settings changed" in done.stdout, done.stdout


def test_the_variables_file_is_taken_as_it_is(lab, node, port, packer, tmp_path):
    """The template passes its variables on as image-builder's do."""
    hooks = " ".join(f'{name}="{{{{user `{name}`}}}}"' for name in HOOKS)
    builder = {"type": "null", "ssh_host": "127.0.0.1", "ssh_port": port, "ssh_username": "lab"}
    provisioner = {"type": "ansible", "playbook_file": str(BUILDER / "node.yml"), "user": "lab", "use_proxy": False}
    template = {
        "variables": dict.fromkeys((*HOOKS, "ansible_user_vars", "build_name"), ""),
        "builders": [builder | {"ssh_private_key_file": str(lab.folder / "key")}],
        "provisioners": [provisioner | {"extra_arguments": ["-e", hooks, "-e", "{{user `ansible_user_vars`}}"]}],
    }
    (tmp_path / "packer.json").write_text(json.dumps(template))
    (tmp_path / "os.json").write_text(
        json.dumps({"build_name": "debian-12", "kubernetes_semver": "v1.34.3", "disk_image": "true"})
    )
    done = packer("-var-file=os.json", f"-var-file={VARIABLES_FILE}", "packer.json")
    assert done.returncode == 0, done.stdout + done.stderr
    recorded = sorted(path.name for path in tmp_path.glob("nodeready-baselines/*"))
    name = "debian-12-null-disk_image-v1.34.3"
    assert recorded == [f"{name}.base.json", f"{name}.image.json"]
    assert (tmp_path / "nodeready-report" / name / "junit.xml").exists()

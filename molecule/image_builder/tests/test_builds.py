import json
from xml.etree import ElementTree

import pytest

from lab.shell import run
from tests.lab.controller import BUILDER, VENV, controller_environment
from tests.support.packer import shipped_variables

TARGET = {"build_name": "gpu", "kubernetes_semver": "v1.18.8", "arch": "amd64"}
NAME = "gpu-amd64-v1.18.8"
FINGERPRINT = "find /etc /usr/local /opt/cni /var/lib/nodeready -xdev -type f -exec md5sum {} + | sort"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("capi")


@pytest.fixture(scope="module")
def build(lab, workspace):
    """Passes the shipped variables file as Packer does: one string of key=value words."""
    environment = controller_environment(lab) | {"ANSIBLE_SSH_ARGS": f"-F {lab.ssh_config}"}
    shipped = shipped_variables(TARGET)
    user_variables = shipped.pop("ansible_user_vars")

    def play(node, words="", **hooks):
        common = " ".join(f'{name}="{value}"' for name, value in (shipped | hooks).items())
        options = ("-i", f"{node},", "-e", common, "-e", f"{user_variables} {words}", BUILDER / "node.yml")
        return run(
            "env", "-C", workspace, VENV / "bin/ansible-playbook", *options, env=environment, check=False, timeout=900
        )

    return play


def test_the_controller_is_bare(build):
    installed = run(VENV / "bin/pip", "freeze").stdout.lower()
    assert "ansible-core==2.18." in installed
    assert "molecule" not in installed


def test_the_old_base_image_passes_and_is_recorded(lab, build, workspace):
    done = build("old", "nodeready_after_write_files=false nodeready_gate_timeout=77")
    assert done.returncode == 0, done.stdout + done.stderr
    assert sorted(path.name for path in workspace.glob("nodeready-baselines/*")) == [
        f"{NAME}.base.json",
        f"{NAME}.image.json",
    ]
    assert "timeout=77" in lab["old"].read("/etc/nodeready/gate.sh")
    assert not lab["old"].succeeds("systemctl is-active kubelet")
    assert '"data"' not in lab["old"].output("cat /var/lib/nodeready/backups/*")


def test_a_second_attempt_passes_against_the_baselines_and_changes_nothing(lab, build):
    before = lab["old"].output(FINGERPRINT)
    done = build("old", "nodeready_baseline=compare", node_custom_roles_post="")
    assert done.returncode == 0, done.stdout + done.stderr
    assert lab["old"].output(FINGERPRINT) == before


def test_the_new_base_image_is_stopped_with_the_cause_named(lab, build, workspace):
    cause = "In the base image: dockerd now reads /etc/docker/daemon.json and no longer /etc/sysconfig/docker"
    if lab["new"].output("docker info --format '{{.CgroupVersion}}'") == "1":
        cause += "; its driver went from systemd to cgroupfs; the kubelet stays on systemd"
    baselines = {path: path.read_text() for path in workspace.glob("nodeready-baselines/*")}
    done = build("new", "nodeready_gate_timeout=77")
    assert done.returncode == 2, done.stdout + done.stderr
    assert f"This image does not pass. {cause}." in done.stdout
    (host,) = json.loads((workspace / f"nodeready-report/{NAME}/report.json").read_text())["hosts"]
    assert (host["status"], host["findings"][0]["message"]) == ("error", f"{cause}.")
    assert (
        ElementTree.parse(workspace / f"nodeready-report/{NAME}/junit.xml").find(".//failure").get("message")
        == f"{cause}."
    )
    assert {path: path.read_text() for path in baselines} == baselines

"""The example project, and other users' scenarios, on real nodes. `make lab` runs it."""

import os

import pytest
import yaml

from lab import Lab
from lab.node_image import node_image
from lab.shell import ULIMITS, podman, run

from . import example

slow = pytest.mark.skipif(not os.environ.get("NODEREADY_LAB_FULL"), reason="left to make lab-full")


@pytest.fixture(scope="module")
def collections(tmp_path_factory):
    return example.install(tmp_path_factory.mktemp("installed"))


@pytest.fixture
def project(collections, tmp_path):
    # Molecule keeps the inventory under the name of the project's folder, and these tests run side by side.
    return example.copy_project(collections, tmp_path / f"project-{os.getpid()}")


@pytest.fixture
def molecule(collections, project, monkeypatch):
    def command(*words):
        result = run("molecule", *words, check=False, timeout=1500, env=example.environment(collections))
        return result.returncode, result.stdout + result.stderr

    monkeypatch.chdir(project)
    yield command
    left = podman("ps", "--all", "--quiet", "--filter", f"label=nodeready.lab={Lab('default').name}")
    Lab("default").destroy()
    assert left == ""


def test_the_example_passes_as_it_is(molecule):
    status, output = molecule("test")
    assert status == 0 and "3 passed" in output, output


def test_it_fails_and_names_runc_when_converge_deletes_runc(molecule, project):
    example.delete_runc(project)
    status, output = molecule("test")
    assert status != 0 and "joined, but cannot run a pod" in output, output
    explanation = output.partition("The audit of node-fresh says")[2]
    assert "ERROR" in explanation and "runc" in explanation, output


@pytest.fixture
def own_image():
    """The lab's Debian as a user would bring it: without the lab's account or host keys, and with a mark."""
    name, container = f"localhost/nodeready-own-{os.getpid()}", f"nodeready-own-{os.getpid()}"
    script = "userdel --remove lab; rm /etc/ssh/ssh_host_*; echo mine >/etc/own-image"
    podman("run", "--name", container, "--network", "none", *ULIMITS, node_image(), "sh", "-c", script)
    podman("commit", "--quiet", "--change", "ENTRYPOINT /bin/false", "--change", "USER nobody", container, name)
    podman("rm", container)
    yield name
    podman("rmi", "--force", name)


CLUSTER_TEST = """\
def test_cluster(lab, first_boot):
    assert lab["node"].read("/etc/own-image") == "mine\\n"
    listed = lab["control"].output("kubectl --kubeconfig /etc/kubernetes/admin.conf get nodes --no-headers")
    assert [line.split()[:2] + line.split()[-1:] for line in listed.splitlines()] == [
        [name, "Ready", "v1.30.3"] for name in ("control", "worker")
    ]
    first_boot("node")
"""


@slow
def test_platforms_with_an_older_cluster_and_an_image_of_ones_own(own_image, molecule, project):
    scenario, versions = project / "molecule/default", {"containerd": "1.7", "kubernetes": "1.30"}
    parts = {
        "control": {"cluster": "control_plane"},
        "worker": {"cluster": "worker"},
        "node": {"base_image": own_image},
    }
    config = yaml.safe_load((scenario / "molecule.yml").read_text())
    config["provisioner"] = {"name": "ansible", "env": config.pop("ansible")["env"]}
    config["platforms"] = [{"name": name, "lab_node": versions | part} for name, part in parts.items()]
    (scenario / "molecule.yml").write_text(yaml.safe_dump(config))
    (scenario / "tests/test_node.py").write_text(CLUSTER_TEST)
    status, output = molecule("test")
    assert status == 0 and "1 passed" in output, output

"""The two container recipes of docs/install.md, built by Podman on a stand-in base. Run them with `make recipes`."""

import json
import shutil
import sys

import pytest
import yaml

from lab import cache, programs
from lab.shell import COLLECTION, PODMAN, ULIMITS, podman, run
from tests.lab import example
from tests.lab.packages import prepare_host
from tests.support.nodes import CONFIG_TOML, containerd_node

EXAMPLES = COLLECTION / "examples"
BASE_PACKAGES = "python3-pip,python3-venv,make,openssh-client"
# What the recipes and ansible-builder's own steps ask pip for. The builds have no network.
WHEELS = "ansible-core<2.19 ansible-runner tomlkit bindep packaging setuptools dumb-init==1.2.5"
BASE = """\
FROM scratch AS base
ADD rootfs.tar /
COPY wheels /wheels
ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels PATH=/usr/local/bin:/usr/sbin:/usr/bin

# As in image-builder's own image, Ansible is installed for one user.
FROM base AS image-builder
RUN useradd --create-home imagebuilder
USER imagebuilder
WORKDIR /home/imagebuilder
ENV PATH=/home/imagebuilder/.local/bin:$PATH
RUN python3 -m pip install --user --break-system-packages ansible-core
"""
CONFINED = ("--network", "none", "--pull=never", *ULIMITS)
AUDIT = ("ansible-playbook", "-i", "node,", "-c", "local", "nodeready.k8s.audit")
SCRATCH_ROOT = ("-e", "nodeready_root=/node", "-e", "nodeready_become=false")


@pytest.fixture(scope="module")
def build():
    """Builds a folder's Containerfile, and gives the image's name."""
    prepare_host()
    built = []

    def build_image(folder, name, *options):
        built.append(f"localhost/nodeready-recipe-{cache.digest(COLLECTION)}:{name}")
        run(*PODMAN, "build", "--layers=false", *CONFINED, "--tag", built[-1], *options, folder, timeout=900)
        return built[-1]

    yield build_image
    podman("rmi", "--ignore", *reversed(built))


@pytest.fixture(scope="module")
def bases(build, tmp_path_factory):
    def bootstrap(folder):
        options = ("--variant=minbase", f"--include={BASE_PACKAGES}", "--dpkgopt=force-unsafe-io")
        run("mmdebstrap", *options, "bookworm", folder / "rootfs.tar", timeout=900)

    folder = tmp_path_factory.mktemp("bases")
    shutil.copy(cache.entry("recipe-base", BASE_PACKAGES, bootstrap) / "rootfs.tar", folder)
    suitable = ("--python-version", "3.11", "--only-binary", ":all:")
    run(sys.executable, "-m", "pip", "download", *suitable, "--dest", folder / "wheels", *WHEELS.split())
    (folder / "Containerfile").write_text(BASE)
    return {name: build(folder, name, "--target", name) for name in ("base", "image-builder")}


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    return example.tarball(tmp_path_factory.mktemp("tarball"))


def run_in(image, *command, options=(), check=True):
    return run(*PODMAN, "run", "--rm", *CONFINED, *options, image, *command, check=check)


def causes_found_by(image, working_folder, tmp_path):
    """Audits a broken tree as the image's own user, and reads the report from outside."""
    node, report = containerd_node(tmp_path / "node", {CONFIG_TOML: None}), tmp_path / "report"
    report.mkdir()
    report.chmod(0o777)
    volumes = (f"--volume={node}:/node:ro", f"--volume={report}:{working_folder}/nodeready-report")
    result = run_in(image, *AUDIT, *SCRATCH_ROOT, options=volumes, check=False)
    assert (report / "report.json").exists(), result.stdout + result.stderr
    return [cause["id"] for cause in json.loads((report / "report.json").read_text())["causes"]]


def test_image_builders_container(build, bases, tarball, tmp_path):
    context = shutil.copytree(EXAMPLES / "image-builder", tmp_path / "context")
    shutil.copy(tarball, context)
    image = build(context, "with-collection", "--build-arg", f"IMAGE_BUILDER={bases['image-builder']}")
    assert run_in(image, "sh", "-c", 'cat "$PACKER_VAR_FILES"').stdout == (context / "nodeready.json").read_text()
    assert "cgroup.driver_mismatch" in causes_found_by(image, "/home/imagebuilder", tmp_path)


def test_the_execution_environment(build, bases, tarball, tmp_path):
    definition = yaml.safe_load((EXAMPLES / "execution-environment/execution-environment.yml").read_text())
    definition["images"]["base_image"]["name"] = bases["base"]
    # The stand-in is Debian, which has neither dnf nor ensurepip.
    definition["options"] = {"package_manager_path": "/bin/true", "skip_pip_install": True}
    (tmp_path / "execution-environment.yml").write_text(yaml.safe_dump(definition))
    shutil.copy(tarball, tmp_path)
    shutil.copy(programs.kubernetes("1.34", "client") / "bin/kubectl", tmp_path)
    run("env", "-C", tmp_path, COLLECTION / ".venv-importer/bin/ansible-builder", "create")
    image = build(tmp_path / "context", "execution-environment")
    assert "v1.34" in run_in(image, "kubectl", "version", "--client").stdout
    assert "cgroup.driver_mismatch" in causes_found_by(image, "/runner", tmp_path)

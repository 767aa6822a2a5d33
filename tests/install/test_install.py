"""The collection as users get it: from the tarball and from git, outside the checkout."""

import re
import subprocess
import sys
import tarfile

import pytest

from tests.support.ansible import CHECKOUT, run_playbook
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.trees import read_tree, write_tree


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def galaxy(*arguments, cwd):
    run(sys.executable, "-m", "ansible", "galaxy", "collection", *arguments, cwd=cwd)


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch, tmp_path):
    monkeypatch.setenv("ANSIBLE_COLLECTIONS_PATH", str(tmp_path / "collections"))


def from_tarball(folder):
    galaxy("build", "--output-path", folder, CHECKOUT, cwd=folder)
    (tarball,) = folder.glob("nodeready-k8s-*.tar.gz")
    with tarfile.open(tarball) as archive:
        members = archive.getmembers()
    assert [member.name for member in members if member.issym() or member.islnk()] == []
    assert {member.name.partition("/")[0] for member in members} == {
        *("CHANGELOG.md", "FILES.json", "LICENSE", "MANIFEST.json", "README.md", "requirements.txt"),
        *("docs", "examples", "lab", "meta", "playbooks", "plugins", "roles"),
    }
    return str(tarball)


def from_git(folder):
    run("git", "clone", "--quiet", CHECKOUT, folder / "repository", cwd=folder)
    return f"git+file://{folder}/repository"


@pytest.mark.parametrize("source", [from_tarball, from_git])
def test_the_playbooks_run_by_their_collection_names(tmp_path, source):
    galaxy("install", source(tmp_path), cwd=tmp_path)
    roots = {"node": containerd_node(tmp_path / "node", {CONFIG_TOML: None})}
    installed = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "collections")}
    assert "cgroup.driver_mismatch" in run_playbook(tmp_path, "nodeready.k8s.audit", roots, env=installed, check=False)
    run_playbook(tmp_path, "nodeready.k8s.image", roots, env=installed)
    assert b"SystemdCgroup = true" in read_tree(roots["node"])[CONFIG_TOML]


def test_the_readme_playbook_works_as_pasted(tmp_path):
    playbook = re.search(r"```yaml\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL).group(1)
    (tmp_path / "site.yml").write_text(playbook)
    roots = {"node": containerd_node(tmp_path / "node", {CONFIG_TOML: None})}
    run_playbook(tmp_path, "site.yml", roots, variables={"ansible_become": False})
    assert b"SystemdCgroup = true" in read_tree(roots["node"])[CONFIG_TOML]


def test_a_missing_tomlkit_says_what_to_install(tmp_path):
    write_tree(tmp_path, {"/shadow/tomlkit.py": "raise ImportError('tomlkit')\n"})
    roots = {"node": containerd_node(tmp_path / "node", {CONFIG_TOML: None})}
    output = run_playbook(tmp_path, "nodeready.k8s.image", roots, env={"PYTHONPATH": f"{tmp_path}/shadow"}, check=False)
    assert "pip install tomlkit" in output and "Traceback" not in output

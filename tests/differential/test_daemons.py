import os
from dataclasses import dataclass
from functools import partial

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from lab import Node, NodeSpec, programs
from lab.host import has_cgroup_v1
from tests.support.modules import audit, repair, run_module
from tests.support.trees import PROGRAM, read_tree

from . import docker_trees, kubelet_trees, single_values
from .observing import Disagreements, observe, write_bytes_tree

FULL = bool(os.environ.get("NODEREADY_LAB_FULL"))
# Each beside the containerd that it is tested with. Only containerd 2 tells the kubelet its driver.
DOCKERS = [("20.10", "1.6"), ("26", "1.7"), ("28", "2.1")]
KUBELETS = [("1.18", "1.6")] * has_cgroup_v1() + [("1.34", "1.7")]
MORE_KUBELETS = [("1.23", "1.6"), ("1.25", "1.7"), ("1.29", "2.1"), ("1.30", "1.7"), ("1.31", "2.1"), ("1.34", "2.1")]
DOES_NOT_START = "does not start"


@dataclass(frozen=True)
class Subject:
    """One daemon on a real node, and what the model needs to know about the rest of that node."""

    name: str
    node: Node
    versions: dict
    surroundings: dict

    def predict(self, root):
        result = audit(root, versions=self.versions)
        errors = [each["message"] for each in result["findings"] if self.is_stopped_by(each)]
        driver = result["node"]["kubelet" if self.name == "kubelet" else "runtime"]["cgroup_driver"]["value"]
        return (DOES_NOT_START if errors else driver), errors or result["unknown"]

    def compare(self, cases, disagreements):
        """Each case is a seed, its files, and the root that holds them with the surroundings."""
        answers = []
        for (seed, files, root), seen in zip(
            cases, observe(self.node, self.name, [case[1] for case in cases]), strict=True
        ):
            model, why = self.predict(root)
            answers.append(seen["driver"] if seen["driver"] is not None else DOES_NOT_START)
            disagreements.compare(seed, files, model, answers[-1], f"{why}\n{seen.get('log', '')}")
        return answers

    def own_files(self, root):
        found = {path: text for path, text in read_tree(root).items() if path not in self.surroundings}
        return {path: text if isinstance(text, dict) else os.fsdecode(text) for path, text in found.items()}

    def is_stopped_by(self, finding):
        """These kubelets have no cluster, and start without one."""
        is_fatal = finding["severity"] == "error" and finding["id"] != "kubelet.standalone"
        return is_fatal and finding["id"].partition(".")[0] in ("unit", self.name)


def start(lab, name, spec):
    node = lab.start(spec)
    node.run(f"""
        for unit in {name}.socket {name}.service; do systemctl disable --now $unit || true; done
        rm -rf /usr/lib/systemd/system/{name}.* /etc/default/{name}
    """)
    unified = int(not has_cgroup_v1())
    copied = ("/usr/lib/systemd/system/containerd.service", "/etc/containerd/config.toml")
    surroundings = {
        **{path: node.read(path) for path in copied},
        **{f"/usr/bin/{name}": PROGRAM for name in ("containerd", "env", "kubelet")},
        **{f"/usr/sbin/{name}": PROGRAM for name in ("dockerd", "runc")},
        "/usr/lib/systemd/system/multi-user.target": "[Unit]\n",
        "/etc/systemd/system/multi-user.target.wants/containerd.service": {"link": copied[0]},
        "/etc/default/grub": f"GRUB_CMDLINE_LINUX=systemd.unified_cgroup_hierarchy={unified}\n",
        "/etc/kubernetes/kubelet.conf": "",
    }
    versions = {"systemd": "252", "containerd": node.output("containerd --version").split()[2].lstrip("v")}
    if name == "docker":
        versions |= {"docker": node.output("dockerd --version").split()[2].rstrip(","), "kubelet": "1.18.8"}
        kubelet = "[Service]\nExecStart=/usr/bin/kubelet --cgroup-driver=systemd\n"
        surroundings["/etc/systemd/system/kubelet.service"] = kubelet
        surroundings["/etc/systemd/system/multi-user.target.wants/kubelet.service"] = {"link": "../kubelet.service"}
    else:
        versions["kubelet"] = programs.KUBERNETES[spec.kubernetes]
    return Subject(name, node, versions, surroundings)


def run_trees(subject, generate, seeds, folder):
    disagreements, cases, repaired = Disagreements(), [], []
    for seed in seeds:
        files = generate(seed)
        cases.append((seed, files, write_bytes_tree(folder / str(seed), subject.surroundings | files)))
    before = subject.compare(cases, disagreements)
    for (seed, _, root), answer in zip(cases, before, strict=True):
        if mend(subject, root):
            repaired.append((f"{seed} (after the repair)", subject.own_files(root), root, answer))
    after = subject.compare([case[:3] for case in repaired], disagreements)
    for (seed, files, _, earlier), answer in zip(repaired, after, strict=True):
        if earlier != DOES_NOT_START:
            disagreements.compare(seed, files, "systemd", answer, "a daemon that ran must now run with systemd")
    disagreements.require_none()


def mend(subject, root):
    changed = repair(root, versions=subject.versions, only=["unit", "docker", "kubelet", "cgroup"])["changed"]
    try:
        return run_module("cgroup_driver", root, driver="systemd", versions=subject.versions)["changed"] or changed
    except NodereadyError:
        return changed


@pytest.fixture
def compare(lab, seeds, tmp_path):
    def run(name, spec, generate, chosen=None):
        try:
            # Each tree starts a daemon twice, so the quick run takes fewer.
            run_trees(start(lab, name, spec), generate, chosen or (seeds if FULL else seeds[::3]), tmp_path)
        finally:
            lab.remove(spec.name)

    return run


@pytest.mark.parametrize(("docker", "containerd"), DOCKERS)
def test_dockerd_starts_with_the_predicted_driver(compare, docker, containerd):
    compare("docker", NodeSpec("docker", docker=docker, containerd=containerd), docker_trees.generate)


@pytest.mark.parametrize(("kubelet", "containerd"), KUBELETS + MORE_KUBELETS * FULL)
def test_the_kubelet_starts_with_the_predicted_driver(compare, seeds, kubelet, containerd):
    spec = NodeSpec("kubelet", kubernetes=kubelet, containerd=containerd)
    # Each start of 1.23 takes five seconds.
    compare("kubelet", spec, partial(kubelet_trees.generate, version=kubelet), kubelet == "1.23" and seeds[::5])


@pytest.mark.skipif(not FULL, reason="runs in make differential")
@pytest.mark.parametrize(("docker", "containerd"), DOCKERS)
def test_single_values_of_dockerd(compare, docker, containerd):
    spec = NodeSpec("docker", docker=docker, containerd=containerd)
    compare("docker", spec, single_values.docker_tree, range(len(single_values.DOCKER)))


@pytest.mark.skipif(not FULL, reason="runs in make differential")
@pytest.mark.parametrize(("kubelet", "containerd"), KUBELETS)
def test_single_values_of_the_kubelet(compare, kubelet, containerd):
    spec = NodeSpec("kubelet", kubernetes=kubelet, containerd=containerd)
    compare("kubelet", spec, partial(single_values.kubelet_tree, version=kubelet), range(len(single_values.KUBELET)))

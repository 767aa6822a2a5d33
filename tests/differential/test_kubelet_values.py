"""Values for every key of the kubelet's configuration go to real kubelets, beside a real containerd."""

import json
import os
from pathlib import Path
from random import Random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.version import parse_version

from lab import NodeSpec, programs
from lab.host import has_cgroup_v1
from tests.support.kubelet_values import cases, files_of, with_model
from tests.support.modules import audit, ids
from tests.support.nodes import containerd_node

STARTER = (Path(__file__).parent / "on_node/start_kubelet.py").read_text()
FULL = bool(os.environ.get("NODEREADY_LAB_FULL"))
# Each start of 1.23 takes five seconds, and the oldest need cgroup v1.
EVERY = [each for each in programs.KUBERNETES if each != "1.23" and (each >= "1.20" or has_cgroup_v1())]
RELEASES = EVERY if FULL else ["1.34"]


@pytest.fixture(scope="module")
def node(lab):
    kubelets = [f"kubernetes-{release}" for release in RELEASES]
    spec = NodeSpec("kubelet", containerd="1.7", kubernetes="1.34", programs=kubelets, lifetime=1200 * len(RELEASES))
    started = lab.start(spec)
    started.write("/run/start_kubelet.py", STARTER)
    return started


def subjects(case):
    """The memory manager's sum has a share of the machine's memory in it, if a threshold is a percentage."""
    tops = {name.partition(".")[0] for name in case}
    return tops | ({"evictionHard", "--eviction-hard"} if "memoryManagerPolicy" in tops else set())


def bundled(good, refusals):
    """A start that succeeds is slow, so good cases share one where the model takes them together."""
    bundles = []
    for case in good:
        apart = (each for each in bundles if subjects(case).isdisjoint(subjects(each)))
        if (bundle := next((each for each in apart if not refusals(each | case)), None)) is None:
            bundles.append(dict(case))
        else:
            bundle.update(case)
    return bundles


@pytest.mark.parametrize("release", RELEASES)
def test_the_kubelet_refuses_what_the_model_does(node, release, seeds, tmp_path):
    version, random = parse_version(programs.KUBERNETES[release]), Random(seeds[0])
    every = cases(version)
    chosen = random.sample(every, len(every) if FULL else 4 * len(seeds))

    def predict(refusals):
        judged = [(case, refusals(case)) for case in chosen]
        good = bundled([case for case, reasons in judged if not reasons], refusals)
        return [(case, reasons) for case, reasons in judged if reasons] + [(case, []) for case in good]

    predicted = with_model(tmp_path, version, predict, ["cgroup-v1"] * has_cgroup_v1())
    trees = json.dumps([files_of(case, version) for case, _ in predicted])
    command = f"python3 /run/start_kubelet.py /opt/lab/kubernetes-{release}/bin/kubelet"
    seen = json.loads(node.run(command, stdin=trees, timeout=3600).stdout)
    wrong = [
        f"{json.dumps(case)}\n  model: {reasons or 'starts'}\n  real:  {real or 'starts'}"
        for (case, reasons), real in zip(predicted, seen, strict=True)
        if bool(reasons) != bool(real)
    ]
    if wrong:
        pytest.fail(f"{len(wrong)} disagreements, with --seed {seeds[0]}:\n" + "\n".join(wrong), pytrace=False)


PROVIDER = {
    "name": "true",
    "apiVersion": "credentialprovider.kubelet.k8s.io/v1",
    "matchImages": ["registry.example"],
    "defaultCacheDuration": "0s",
}
PROVIDERS = {"apiVersion": "kubelet.config.k8s.io/v1", "kind": "CredentialProviderConfig", "providers": [PROVIDER]}


def test_the_kubelet_refuses_the_credential_providers_that_the_model_does(node, tmp_path):
    lacking = [{key: value for key, value in PROVIDER.items() if key != gone} for gone in PROVIDER]
    changes = [{}, {"kind": "Providers"}, {"apiVersion": "kubelet.config.k8s.io/v2"}, {"providers": []}]
    changes += [{"providers": [each]} for each in lacking]
    version, trees, predicted = parse_version(programs.KUBERNETES["1.34"]), [], []
    for number, change in enumerate(changes):
        path, text = f"/etc/providers-{number}.json", json.dumps(PROVIDERS | change)
        node.write(path, text)
        case = {"--image-credential-provider-config": path, "--image-credential-provider-bin-dir": "/usr/bin"}
        trees.append(files_of(case, version))
        files = {path: text, "/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={' '.join(trees[-1][1])}\n"}
        found = ids(audit(containerd_node(tmp_path / str(number), files, kubelet=str(version))))
        predicted.append("kubelet.bad_credential_provider" in found)
    seen = json.loads(node.run("python3 /run/start_kubelet.py /usr/bin/kubelet", stdin=json.dumps(trees)).stdout)
    assert [bool(each) for each in seen] == predicted == [False] + [True] * (len(changes) - 1), seen

"""The manual's recipes, followed in a scratch copy: each adds the files that it shows, and nothing else changes."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
# A recipe's block starts with the name of its file.
BLOCK = re.compile(r"```(?:python|yaml)\n# ((?:plugins|tests)/\S+)\n(.*?)```", re.DOTALL)
USE = """
import json, sys
from scripts.findings_reference import render
from tests.support.modules import LocalTransport, audit, ids, repair
from tests.support.trees import build_node, node_cases

seen = {"reference": render()}
for name, case in node_cases().items():
    if name.startswith(("banner-", "acme-")):
        root, transport = build_node(f"{sys.argv[1]}/{name}", **case), LocalTransport()
        result = audit(root, transport=transport)
        seen[name] = {
            "ids": ids(result),
            "layout": result["node"]["layout"],
            "calls": transport.calls,
            "skipped": repair(root, skip=["banner", "provisioner"])["files"],
            "repaired": repair(root)["files"],
        }
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("recipes")
    copy = scratch / "ansible_collections/nodeready/k8s"
    for folder in ("plugins", "meta", "scripts", "tests/support", "tests/cases"):
        shutil.copytree(CHECKOUT / folder, copy / folder)
    shutil.copy(CHECKOUT / "tests/__init__.py", copy / "tests")
    for name, text in BLOCK.findall((CHECKOUT / "docs/architecture.md").read_text()):
        with (copy / name).open("x") as new_file:
            new_file.write(text)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (scratch, copy)))}
    command = [sys.executable, "-c", USE, str(scratch / "roots")]
    done = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_check_in_a_new_family_is_found_skipped_repaired_and_listed(seen):
    broken, healthy = seen["banner-names-the-builder"], seen["banner-ok"]
    assert (broken["ids"], healthy["ids"]) == (["banner.names_builder"], [])
    assert broken["calls"] == healthy["calls"] == ["_collect"]
    assert (broken["skipped"], broken["repaired"]) == ([], ["/etc/issue"])
    assert "## banner" in seen["reference"] and "`banner.names_builder`" in seen["reference"]


def test_a_provisioner_is_recognised_and_judged(seen):
    broken, healthy = seen["acme-without-a-cluster"], seen["acme-ok"]
    assert broken["layout"] == healthy["layout"] == "acme"
    assert (broken["ids"], healthy["ids"]) == (["provisioner.refused_setting"], [])
    assert broken["calls"] == healthy["calls"] == ["_collect"]
    assert "`provisioner.refused_setting`" in seen["reference"]


def test_only_its_own_files_name_a_provisioner():
    # rke2-canal is the name of an add-on's pods.
    names = re.compile(
        r"\b(k3s|rke2(?!-canal)|rancher|eks|nodeadm|aks|gke|k0s|microk8s|kops|kubespray)\b", re.IGNORECASE
    )
    code = (path for path in CHECKOUT.glob("plugins/*_utils/**/*.py") if path.parent.name != "provisioners")
    # A support bundle's format is its vendor's, and is named after it.
    elsewhere = (path for path in code if path.parents[1].name != "provisioners" and "_sources" not in path.parts)
    assert [str(path.relative_to(CHECKOUT)) for path in elsewhere if names.search(path.read_text())] == []

"""Each page's `ansible-playbook` commands, typed in order as a reader would, on a fleet of scratch roots."""

import json
import os
import re
import shlex
import subprocess
import sys
import tarfile

import pytest
import yaml

from tests.support.ansible import CHECKOUT, inventory_of
from tests.support.manual import PAGES, blocks, commands
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.trees import LAYERS, read_tree

MISMATCH = {CONFIG_TOML: LAYERS["containerd"][CONFIG_TOML].replace("true", "false")}
DISKS = ("node.qcow2", "output/worker.qcow2", "sosreport-node-1.tar.xz")
# These act on a host's own system, so the lab runs them: the scenarios `cluster` and `harness`.
NEED_A_RUNNING_NODE = ("nodeready.k8s.bootstrap", "nodeready_lab.json")
# Their readers have a broken node.
ABOUT_A_FAULT = ("not-ready.md", "fleet-repair.md", "report.md")
CHANGES = re.compile(r"nodeready\.k8s\.(image|remediate|rollback .*nodeready_run=)(?!.*--check)")


class Reader:
    def __init__(self, folder, page):
        self.folder, self.is_broken, self.printed = folder, page in ABOUT_A_FAULT, ""
        self.roots = {
            name: containerd_node(folder / name, MISMATCH if self.is_broken else {}, containerd="2.1.4")
            for name in ("worker-1", "worker-2")
        }
        inventory = inventory_of(self.roots) | {
            "east": {"hosts": {"worker-1": None}},
            "west": {"hosts": {"worker-2": None}},
        }
        for name in ("hosts", "builder", "inventory.yml"):
            (folder / name).write_text(yaml.safe_dump(inventory))
        (folder / "site.yml").write_text(next(text for _, text in blocks("yaml", ["settings.md"])))
        (folder / "worker-user-data.yaml").write_text("#cloud-config\n")
        (folder / "output").mkdir()
        disk = containerd_node(folder / "disk", joined=False)
        for name in DISKS:  # A source is known by its content, so an archive stands in for each.
            with tarfile.open(folder / name, "w") as archive:
                archive.add(disk, ".")

    def filled_in(self, line):
        """With what the earlier commands printed in place of the page's own label, path and cause."""
        for variable in ("nodeready_run", "nodeready_from_report", "nodeready_cause"):
            if printed := re.findall(rf"{variable}=(?!LABEL)[^\s\"']+", self.printed):
                line = re.sub(rf"{variable}=\S+", printed[-1], line)
        return line

    def types(self, line):
        done = subprocess.run(
            [sys.executable, "-m", "ansible", "playbook", *shlex.split(self.filled_in(line), comments=True)[1:]],
            cwd=self.folder,
            env=os.environ
            | {
                "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / ".collections"),
                "ANSIBLE_PIPELINING": "true",
                "ANSIBLE_REMOTE_TMP": str(self.folder / "remote-tmp"),
                "ANSIBLE_NOCOLOR": "true",
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.printed += done.stdout
        return done

    def files(self):
        return [read_tree(root) for root in self.roots.values()]

    def has_errors(self, line):
        """By the report that the command wrote."""
        named = re.search(r"nodeready_report_dir=(\S+)", line)
        report = json.loads((self.folder / (named[1] if named else "nodeready-report") / "report.json").read_text())
        return any(host["status"] == "error" for host in report["hosts"])


def runnable(page):
    return [line for line in commands(page) if not any(word in line for word in NEED_A_RUNNING_NODE)]


@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)])
def test_a_pages_commands_work_in_order(tmp_path, page):
    reader = Reader(tmp_path, page)
    for line in runnable(page):
        before, done = reader.files(), reader.types(line)
        judges = re.search(r"nodeready\.k8s\.(audit|inspect|merge_reports)", line)
        assert (done.returncode != 0) == bool(judges and reader.has_errors(line)), f"{line}\n{done.stdout[-4000:]}"
        assert (reader.files() != before) == bool(CHANGES.search(line)), line

"""The cost of an audit and of image_prepare, in pings, on a file tree and on a lab node over SSH.

One playbook takes the kinds of work in turn, ROUNDS times; each figure is a median over the median ping.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from lab.session import Lab
from lab.spec import NodeSpec
from tests.support.nodes import containerd_node

ROUNDS = 15
FOLDER = "{{ scratch }}/stock"
# What a playbook of stock modules needs just to write such files, with no reading or checking.
STOCK_STEPS = [
    *({"file": {"path": f"{FOLDER}/{name}", "state": "directory", "mode": "0755"}} for name in "abcd"),
    *({"copy": {"dest": f"{FOLDER}/{name}/x.conf", "content": "[Unit]\n", "mode": "0644"}} for name in "abcd"),
    *({"lineinfile": {"path": f"{FOLDER}/{name}/y", "line": "a=1", "create": True, "mode": "0644"}} for name in "ab"),
]
WORK: dict[str, dict[str, Any]] = {
    "ping": {"tasks": [{"ping": {}}]},
    "node_audit": {"tasks": [{"nodeready.k8s.node_audit": {"root": "{{ nodeready_root }}"}}]},
    "image_prepare": {"roles": ["nodeready.k8s.image_prepare"]},
    "ten stock steps": {"tasks": STOCK_STEPS},
}


def median_seconds(
    kinds: Mapping[str, Mapping[str, Any]], folder: Path, variables: Mapping[str, Any], environment: Mapping[str, str]
) -> dict[str, float]:
    """Of each kind of work, on the host `node`."""
    plays = [{"name": name, "hosts": "all", "gather_facts": False, **work} for name, work in kinds.items()]
    (folder / "play.yml").write_text(json.dumps(plays * (ROUNDS + 1)))
    log = folder / "stopwatch"
    log.write_text("")
    settings = {"STOPWATCH": str(log), "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).with_name("callback_plugins"))}
    command = ["ansible-playbook", "--inventory", "node,", "--extra-vars", json.dumps(variables), folder / "play.yml"]
    done = subprocess.run(command, env={**environment, **settings}, input="", capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout[-3000:])
    # The first round brings the node to the wanted state and fills Ansible's caches.
    marks = [json.loads(line) for line in log.read_text().splitlines()][len(kinds) :]
    return {name: statistics.median(b[1] - a[1] for a, b in pairwise(marks) if a[0] == name) for name in kinds}


def measure(title: str, folder: Path, variables: Mapping[str, Any], environment: Mapping[str, str]) -> None:
    seconds = median_seconds(WORK, folder, variables, environment)
    print(f"{title}: ping {seconds['ping'] * 1000:.0f} ms")
    for name in list(WORK)[1:]:
        print(f"  {name}: {seconds[name] / seconds['ping']:.2f} pings")
    print(f"  image_prepare is {seconds['ten stock steps'] / seconds['image_prepare']:.1f} times faster than stock")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = containerd_node(Path(scratch, "tree"), layers=["cloud-init"])
        local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        variables = {"nodeready_root": str(root), "scratch": scratch, **local}
        measure("File tree", Path(scratch), variables, {**os.environ, "ANSIBLE_PIPELINING": "true"})
        if "--no-lab" not in sys.argv:
            with Lab("bench") as lab:
                lab.start(NodeSpec("node", containerd="1.7", kubernetes="1.34", user_data="#cloud-config\n{}\n"))
                variables = {"nodeready_root": "/", "scratch": "/var/tmp", "ansible_become": True}
                measure("Lab node over SSH", Path(scratch), variables, lab.ansible_environment())


if __name__ == "__main__":
    main()

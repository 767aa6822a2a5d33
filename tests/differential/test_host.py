"""systemd-sysusers and systemd-sysctl against our predictions of them."""

import json
import random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.snapshot import Snapshot
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks.accounts import sysusers
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.base.options import Options
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.host.sysctl import FORWARDING, Sysctls
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.node import Node

from lab import NodeSpec
from tests.support.trees import write_tree

TREES_PER_SEED = 4
# Writes each tree under the root in $1, runs the script in $2, and removes the tree again.
RUN_EACH = """
import json, pathlib, subprocess, sys
outputs = []
for tree in json.load(sys.stdin):
    paths = {pathlib.Path(sys.argv[1] + name): text for name, text in tree.items()}
    for path, text in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    outputs.append(subprocess.run(sys.argv[2] + " 2>&1", shell=True, capture_output=True, text=True).stdout)
    for path in paths:
        path.unlink()
json.dump(outputs, sys.stdout)
"""


@pytest.fixture(scope="module")
def node(lab):
    return lab.start(NodeSpec("host", files={"/opt/run_each.py": RUN_EACH}))


def observed(node, seeds, generate, root, script):
    """(seed, tree, the script's output) for each tree."""
    many = range(seeds.start, seeds.start + len(seeds) * TREES_PER_SEED)
    trees = [generate(random.Random(seed)) for seed in many]
    outputs = node.run(f"python3 /opt/run_each.py '{root}' '{script}'", stdin=json.dumps(trees), timeout=900).stdout
    return zip(many, trees, json.loads(outputs), strict=True)


def drop_ins(dice, folder, line):
    places = [f"{prefix}/{folder}/{name}" for prefix in ("/etc", "/usr/lib") for name in ("1.conf", "2.conf", "3.old")]
    ending = dice.choice(["\n", "\r\n"])
    return {path: "".join(line() + ending for _ in range(dice.randrange(4))) for path in dice.sample(places, 4)}


def account_tree(dice):
    def line():
        forms = ["g {0}", "g\t'{0}' -", "u {0} -", "u {0} -:root", "u {0} -:{1}", "m {0} {1}", "# g {0}", "g {0} - x"]
        return dice.choice(forms).format(dice.choice("abcd"), dice.choice("abcd"))

    def database(form):
        return "".join(form.format(name, number) + "\n" for number, name in enumerate("abcd", 1) if dice.random() < 0.4)

    return drop_ins(dice, "sysusers.d", line) | {
        "/etc/passwd": database("{0}:x:{1}:0::/:/bin/sh"),
        "/etc/group": "root:x:0:\n" + database("{0}:x:{1}:"),
        "/etc/shadow": database("{0}:!:1::::::"),
        "/etc/gshadow": database("{0}:!::"),
    }


def test_sysusers_fails_exactly_when_we_say_so(node, seeds, tmp_path):
    failures = 0
    for seed, tree, output in observed(node, seeds, account_tree, "/tmp/tree", "systemd-sysusers --root /tmp/tree"):
        files = Snapshot(DiskFiles(str(write_tree(tmp_path / str(seed), tree))))
        found = list(sysusers(Node(files, {}, Options({"systemd": "252"}))))
        orphans = [each.subject for each in found if each.id == "accounts.orphan_group"]
        failed = '" already exists.' in output
        failures += failed
        assert failed == any(f'Group "{name}" already exists' in output for name in orphans) == bool(orphans), seed
        skipped = (each.subject for each in found if each.id == "accounts.missing_group")
        assert all(f"Creating user '{name}'" not in output for name in skipped), seed
    assert failures


def sysctl_tree(dice):
    def line():
        key = dice.choice(
            [FORWARDING, "net/ipv4/ip_forward", "net.ipv4.conf.all.forwarding", "net.ipv4.conf.*.forwarding"]
        )
        form = dice.choice(["{}={}", " {} =\t{} ", "-{} = {}", "{} = {} # why", "; {}={}", "-{}"])
        return form.format(key, dice.choice(["0", "1", "0", "1", "0x1", "on"]))

    return drop_ins(dice, "sysctl.d", line)


def test_forwarding_ends_up_as_we_say(node, seeds, tmp_path):
    """The parameter belongs to the node's own network namespace."""
    switch = "/proc/sys/net/ipv4/ip_forward"
    script = f"echo 0 >{switch}; /lib/systemd/systemd-sysctl --prefix=/net/ipv4 2>/dev/null; cat {switch}"
    for seed, tree, output in observed(node, seeds, sysctl_tree, "", script):
        setting = Sysctls(Snapshot(DiskFiles(str(write_tree(tmp_path / str(seed), tree))))).get(FORWARDING)
        assert (setting.value if setting else 0) == int(output), (seed, tree)

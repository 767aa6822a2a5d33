"""The cost of auditing a worker of a real cluster over SSH: healthy, with a 1 GB journal, and with no API server."""

import sys
import tempfile
from pathlib import Path

from round_trips import median_seconds

from lab.node import Node
from lab.plays import run_module
from lab.session import Lab
from lab.shell import wait_until
from lab.spec import NodeSpec

WORK = {"ping": {"tasks": [{"ping": {}}]}, "node_audit": {"tasks": [{"nodeready.k8s.node_audit": {}}]}}
JOURNAL_MEGABYTES = 1024
# Lines like the kubelet's, each of them different, until the journal has the size in $1.
CHATTER = """#!/bin/sh
while [ "$(du --summarize --block-size 1M /var/log/journal | cut -f1)" -lt "$1" ]; do
  head --bytes 8M /dev/urandom | base64 --wrap 900 | sed 's/^/I0101 00:00:00.000000       1 kubelet.go:1] /'
done
"""
NO_LIMITS = "[Journal]\nStorage=persistent\nSystemMaxUse=4G\nSystemKeepFree=0\nRateLimitBurst=0\nCompress=no\n"
OF_THE_KUBELET = f"[Service]\nTimeoutStartSec=infinity\nExecStartPre=/srv/chatter {JOURNAL_MEGABYTES // 2}\n"


def fill_journal(node: Node) -> None:
    """The older half is the kubelet's own. The newer half is another unit's, and hides the kubelet's last lines."""
    node.write("/srv/chatter", CHATTER, mode="755")
    node.write("/etc/systemd/journald.conf.d/large.conf", NO_LIMITS)
    node.write("/run/systemd/system/kubelet.service.d/chatter.conf", OF_THE_KUBELET)
    node.run("systemctl restart systemd-journald; journalctl --flush; systemctl daemon-reload")
    node.run("systemctl restart kubelet", timeout=1200)
    node.run("rm /run/systemd/system/kubelet.service.d/chatter.conf; systemctl daemon-reload")
    node.run(f"systemd-run --wait /srv/chatter {JOURNAL_MEGABYTES}", timeout=1200)


def states(lab: Lab) -> set[str]:
    return {each["state"] for each in run_module(lab, "node", "node_audit")["readiness"]}


def measure(lab: Lab) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return median_seconds(WORK, Path(folder), {"ansible_become": True}, lab.ansible_environment())


def measure_healthy(title: str, lab: Lab) -> float:
    # Of a kubelet in its first minute the audit reads one more part of the journal.
    lab["node"].wait_for("test $(ps --no-headers -o etimes -C kubelet) -gt 60")
    wait_until(lambda: states(lab) == {"proved"}, "every link to be proved")
    seconds = measure(lab)
    print(f"{title}: {seconds['node_audit'] / seconds['ping']:.2f} pings of {seconds['ping'] * 1000:.0f} ms")
    return seconds["node_audit"]


def main() -> None:
    usual = {"containerd": "2.1", "kubernetes": "1.34", "lifetime": 3600}
    roles = {"control": "control_plane", "node": "worker"}
    with Lab("bench-joined") as lab:
        _, node = lab.start_all(NodeSpec.parse(name, {**usual, "cluster": role}) for name, role in roles.items())
        measure_healthy("A healthy worker", lab)
        fill_journal(node)
        size = node.output("du --summarize --human-readable /var/log/journal").split()[0]
        healthy = measure_healthy(f"With a journal of {size}", lab)
        node.run("iptables --append OUTPUT --protocol tcp --dport 6443 --jump DROP")
        if states(lab) == {"proved"}:
            sys.exit("the audit did not notice that the API server is out of reach")
        print(f"An API server that never answers adds {measure(lab)['node_audit'] - healthy:.2f} s")


if __name__ == "__main__":
    main()

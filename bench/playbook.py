"""What a user waits for: the whole audit playbook on 100 hosts, against a playbook with one ping.

Each host is a file tree that the real collector reads. One in five is broken.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fleet import CASES, FORKS

from tests.support import fleet
from tests.support.ansible import inventory_of

HOSTS, ROUNDS = 100, 3
PING = [{"hosts": "all", "gather_facts": False, "tasks": [{"ping": {}}]}]


def seconds(folder: Path, playbook: str) -> float:
    command = ["ansible-playbook", "-i", "hosts.json", "-f", str(FORKS), "-e", "nodeready_fail_on=never", playbook]
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=fleet.ansible_environment(), input=b"", capture_output=True)
    if done.returncode:
        sys.exit(done.stdout.decode()[-3000:])
    return time.monotonic() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        roots = {case: fleet.build_case(folder, case) for case in set(CASES)}
        hosts = {f"node-{number}": roots[CASES[number % len(CASES)]] for number in range(HOSTS)}
        (folder / "hosts.json").write_text(json.dumps(inventory_of(hosts)))
        (folder / "ping.json").write_text(json.dumps(PING))
        rounds = [(seconds(folder, "ping.json"), seconds(folder, "nodeready.k8s.audit")) for _ in range(ROUNDS)]
        summary = fleet.read_report(folder / "nodeready-report")["summary"]
    if summary["hosts"] != HOSTS or summary["failed"] or summary["unreachable"]:
        sys.exit(f"not every host was audited: {summary}")
    ping, audit = map(statistics.median, zip(*rounds, strict=True))
    print(f"{HOSTS} hosts: ping {ping:.1f} s, audit {audit:.1f} s: {audit / ping:.2f} times")


if __name__ == "__main__":
    main()

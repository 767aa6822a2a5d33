"""The round trips and the cost of auditing a joined worker that has no Python, beside the same audit with it."""

import sys
import tempfile
from pathlib import Path

from round_trips import ROUNDS, median_seconds

from lab.session import Lab
from lab.spec import NodeSpec
from tests.lab.without_python import commands_so_far, python_removed

AUDIT = {"tasks": [{"nodeready.k8s.node_audit": {}}]}
# The play after it ends the audit's time.
WORK = {"node_audit": AUDIT, "pause": {"tasks": [{"meta": "noop"}]}}
MOST_ROUND_TRIPS = 3


def measure(lab: Lab) -> tuple[float, float]:
    """Round trips, by sudo's log, and seconds."""
    before = commands_so_far(lab["node"])
    with tempfile.TemporaryDirectory() as folder:
        seconds = median_seconds(WORK, Path(folder), {"ansible_become": True}, lab.ansible_environment())
    return (commands_so_far(lab["node"]) - before) / (ROUNDS + 1), seconds["node_audit"]


def main() -> None:
    usual = {"containerd": "2.1", "kubernetes": "1.34", "lifetime": 3600}
    roles = {"control": "control_plane", "node": "worker"}
    with Lab("bench-without-python") as lab:
        _, node = lab.start_all(NodeSpec.parse(name, {**usual, "cluster": role}) for name, role in roles.items())
        usual_trips, usual_seconds = measure(lab)
        with python_removed(node):
            trips, seconds = measure(lab)
    print(f"With Python: {usual_trips:g} round trip")
    print(f"Without: {trips:g} round trips, with the try for Python, in {seconds / usual_seconds:.1f} times the time")
    if trips > MOST_ROUND_TRIPS:
        sys.exit(f"that is more than {MOST_ROUND_TRIPS} round trips")


if __name__ == "__main__":
    main()

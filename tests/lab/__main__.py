"""The lab's commands for contributors; see mk/lab.mk."""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from lab import pod_images, programs
from lab.node_image import node_image
from lab.session import Lab
from lab.shell import PODMAN, LabError
from lab.spec import NodeSpec

from . import scenarios
from .packages import prepare_host

USUAL_PROGRAMS = (
    "containerd-1.6",
    "containerd-1.7",
    "containerd-2.1",
    "kubernetes-1.34",
    "kubernetes-1.18",
    "ignition-2.14",
)


def set_up(_: argparse.Namespace) -> None:
    """Install system packages and fill the cache."""
    prepare_host()
    with ThreadPoolExecutor(1) as pool:
        image = pool.submit(node_image)
        for name in USUAL_PROGRAMS:
            programs.by_name(name)
        pod_images.archives("control-plane", "1.34")
        image.result()


def test(options: argparse.Namespace) -> None:
    """Run Molecule scenarios."""
    names = scenarios.choose(options.scenarios, full=options.full)
    if not scenarios.run_all(names, jobs=options.jobs, keep=options.keep):
        sys.exit(1)


def up(options: argparse.Namespace) -> None:
    """Start a lab afresh from JSON on standard input: node names and their options."""
    specs = [NodeSpec.parse(name, values) for name, values in json.load(sys.stdin).items()]
    lab = Lab(options.lab)
    lab.destroy()
    nodes = lab.start_all(specs)
    print(json.dumps({node.name: node.address for node in nodes}))


def down(options: argparse.Namespace) -> None:
    """Remove a lab's nodes, network and images."""
    Lab(options.lab).destroy()


def shell(options: argparse.Namespace) -> None:
    """Open a root shell on a node, or run a command there."""
    container, terminal = Lab(options.lab)[options.node].container, "-it" if sys.stdin.isatty() else "-i"
    os.execvp(PODMAN[0], [*PODMAN, "exec", terminal, container, *(options.command or ["bash"])])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.lab", description=__doc__)
    subparsers = parser.add_subparsers(required=True)
    commands = {}
    for action in (set_up, test, up, down, shell):
        commands[action] = subparsers.add_parser(action.__name__.replace("_", ""), help=action.__doc__)
        commands[action].set_defaults(action=action)
    commands[test].add_argument("scenarios", nargs="*")
    commands[test].add_argument("--full", action="store_true", help="include the slow scenarios")
    commands[test].add_argument("--keep", action="store_true", help="leave the nodes running")
    commands[test].add_argument("--jobs", type=int, default=2)
    for action in (up, down, shell):
        commands[action].add_argument("lab", help="a scenario's name, or any other")
    commands[shell].add_argument("node")
    commands[shell].add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    try:
        options.action(options)
    except LabError as error:
        sys.exit(f"lab: {error}")


if __name__ == "__main__":
    main()

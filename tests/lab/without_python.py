"""Taking Python away from a lab node, and counting Ansible's visits to it."""

from collections.abc import Iterator
from contextlib import contextmanager

from lab.node import Node


@contextmanager
def python_removed(node: Node) -> Iterator[None]:
    node.run("mkdir /var/tmp/python && mv /usr/bin/python3* /var/tmp/python && ! command -v python3")
    try:
        yield
    finally:
        node.run("mv /var/tmp/python/* /usr/bin && rmdir /var/tmp/python")


def commands_so_far(node: Node) -> int:
    """By sudo's own log, so each is one round trip with become."""
    return int(node.output("journalctl --sync; journalctl --identifier sudo --output cat | grep -c COMMAND= || true"))

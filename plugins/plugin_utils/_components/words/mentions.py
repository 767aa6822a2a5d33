"""Everything that a program's error may speak of, with where it was written. Values may be secret."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from ....module_utils._core.errors import NodereadyError
from ....module_utils._core.origin import Origin
from ..base.daemon import Daemon
from ..cluster.static_pods import StaticPod
from ..node import Node
from .origins import Mention


def _those_known(*parts: Callable[[], Iterable[Mention]]) -> list[Mention]:
    """A program that fails often has a broken file, and its other settings still count."""
    found: list[Mention] = []
    for part in parts:
        with suppress(NodereadyError):
            found += part()
    return found


def mentions_of(daemon: Daemon) -> list[Mention]:
    def flags() -> Iterator[Mention]:
        # An error in a file is not about the flag that names the file.
        given = (flag for flag in daemon.flags.flags if flag.value not in daemon.sources)
        for flag in given:
            yield Mention(f"--{flag.name}", flag.value, flag.origin)
            if "=" in (flag.value or ""):
                for name, _, value in (each.partition("=") for each in (flag.value or "").split(",")):
                    yield Mention(f"{flag.name}.{name}", value, flag.origin)

    def settings() -> Iterator[Mention]:
        written = getattr(daemon, "settings", {}).items()
        return (Mention(name, each.value, each.origin) for name, each in written if not name.startswith("--"))

    def variables() -> Iterator[Mention]:
        given = daemon.launch.variables.items()
        return (Mention(name, each.value.text, each.origin) for name, each in given if name != "PATH")

    return _those_known(
        flags, settings, variables, lambda: (Mention("", path, Origin(path)) for path in daemon.sources)
    )


def mentions_for_pods(node: Node) -> list[Mention]:
    """What decides whether any pod can start."""

    def network() -> Iterator[Mention]:
        for each in node.pod_network.chosen if node.pod_network else ():
            yield Mention("", each.path, Origin(each.path))
            yield from (Mention("type", plugin.type, plugin.origin) for plugin in each.plugins)

    return [*(each for daemon in node.daemons for each in mentions_of(daemon)), *_those_known(network)]


def mentions_of_pod(pod: StaticPod) -> list[Mention]:
    found = [Mention("hostPath", each.path, each.origin) for each in pod.host_paths]
    for container in pod.containers:
        found.append(Mention("image", container.image.value, container.image.origin))
        found += [Mention(f"--{name}", flag.value, flag.origin) for name, flag in container.flags.items()]
    return found

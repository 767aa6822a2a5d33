"""The kubelet's command line."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from functools import partial

from ....module_utils._core.errors import NotYet
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.flag_edits import remove_flag
from ..._components.base.flags import Flag
from ..._components.kubelet import flag_table
from ..._components.kubelet.flag_values import kind_unless_valid
from ..._components.kubelet.model import ASKS_RUNTIME_FROM, CONFIG_DIR_FROM, DOCKERSHIM_REMOVED_IN, Kubelet
from ..._components.node import Node
from ..._components.tables.table import KUBELET, spelt
from .values import BAD_VALUE

REMOVED_FLAG = Rule(
    "kubelet.removed_flag",
    "error",
    "The kubelet gets a flag that its release no longer has, and does not start.",
    "Remove the flag. `node_repair` can do that if no setting is lost with the flag.",
    "restart",
)
BAD_ARGUMENT = Rule(
    "kubelet.bad_argument",
    "error",
    "The kubelet gets an unknown flag, a flag without its value, or a word that is no flag, and does not start.",
    "Correct the argument. `${NAME}` is always one word; use `$NAME` for several flags.",
    "restart",
)


def arguments(node: Node) -> Iterator[Finding | Unknown]:
    kubelet = node.kubelet
    if kubelet.unit.state != "loaded" or kubelet.service.missing_files:
        return
    if node.has_placeholder_kubelet:
        raise NotYet(f"{node.provisioner.title} replaces kubelet.service at first boot")
    for flag in kubelet.flags.flags:
        yield from _judge_flag(kubelet, flag)
    for word in kubelet.flags.positional[:1]:
        message = "The kubelet does not start: it gets " + (
            "a word that is not a flag." if word.text else "an empty word."
        )
        yield BAD_ARGUMENT.found(message, word.origin if word.text else kubelet.service.commands[0].directive.origin)
    folder = kubelet.flags.last("config-dir")
    alpha = ASKS_RUNTIME_FROM <= kubelet.require_version() < CONFIG_DIR_FROM
    if folder and folder.value and alpha and "KUBELET_CONFIG_DROPIN_DIR_ALPHA" not in kubelet.launch.variables:
        message = f"Kubelet {kubelet.version} takes --config-dir only with KUBELET_CONFIG_DROPIN_DIR_ALPHA set."
        yield BAD_ARGUMENT.found(message, folder.origin, subject="config-dir")


def _judge_flag(kubelet: Kubelet, flag: Flag) -> Iterator[Finding | Unknown]:
    version, name = kubelet.require_version(), flag.name[:60]
    life = flag_table.life_of(name)
    removed, added = (life.removed, life.added) if life else (None, None)
    if removed and version >= removed:
        droppable = flag_table.can_be_dropped(name, flag.value) and not kubelet.embedded
        message = f"Kubelet {version} does not start with --{name}, which was removed in {spelt(removed)}."
        yield REMOVED_FLAG.found(
            message, flag.origin, subject=name, fix=partial(_drop, kubelet, flag) if droppable else None
        )
    elif added and KUBELET.nearest(version) < added:
        message = f"Kubelet {version} does not start with --{name}, which came in {spelt(added)}."
        yield BAD_ARGUMENT.found(message, flag.origin, subject=name)
    elif life is None:
        meant = difflib.get_close_matches(name, KUBELET.at("flags", version), n=1, cutoff=0.85)
        if KUBELET.is_complete("flags", version) or (meant and version[:2] <= KUBELET.releases[-1]):
            message = f"The kubelet does not start with the unknown flag --{name.partition(' ')[0].lstrip('-')}"
            yield BAD_ARGUMENT.found(message + (f"; is it --{meant[0]}?" if meant else "."), flag.origin, subject=name)
        else:
            yield Unknown("kubelet.arguments", f"whether kubelet {version} has the flag at {flag.origin} is not known")
    elif flag.value is None:
        yield BAD_ARGUMENT.found(f"The kubelet does not start: --{name} has no value.", flag.origin, subject=name)
    elif wanted := kind_unless_valid(name, flag.value):
        yield BAD_VALUE.found(f"The kubelet does not start: --{name} must be {wanted}.", flag.origin, subject=name)
    elif (
        name == "container-runtime"
        and flag.value != "remote"
        and (flag.value != "docker" or version >= DOCKERSHIM_REMOVED_IN)
    ):
        yield BAD_VALUE.found(
            f"Kubelet {version} does not start with this --container-runtime.", flag.origin, subject=name
        )


def _drop(kubelet: Kubelet, flag: Flag, files: Snapshot) -> None:
    while found := [each for each in kubelet.on(files).flags.every(flag.name) if each.origin.path == flag.origin.path]:
        remove_flag(kubelet.on(files), found[0])


CHECKS = (arguments,)

"""Arguments and values with which dockerd does not start."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from ....module_utils._core.errors import FileProblem
from ....module_utils._core.findings import Finding, Rule, Unknown
from ..._components.docker.log_options import log_faults
from ..._components.docker.options import FLAGS
from ..._components.docker.runtime import Docker
from ..._components.node import Node
from ..._formats.go_values import LOG_LEVELS
from .configuration import docker_of

BAD_ARGUMENT = Rule(
    "docker.bad_argument",
    "error",
    "dockerd gets an unknown flag, a flag without its value, or a word that is no flag, and does not start.",
    "Correct the argument. `${NAME}` is always one word; use `$NAME` for several flags.",
    "restart",
)
BAD_VALUE = Rule(
    "docker.bad_value",
    "error",
    "dockerd does not start with this value: a default runtime that is not defined, an unknown log level, a registry "
    "mirror that is no plain URL, a log option that its driver refuses, or with the systemd driver a `cgroup-parent` "
    "that is not a slice. With some log options it runs, and can start no container.",
    "Correct the value.",
    "restart",
)
# ValidateMirror in moby's registry package.
_MIRROR = re.compile(r"https?://[^/@?#]*(?:/([^?#]*))?", re.IGNORECASE)
# Each was seen on 20.10 and on 26. The releases between get the benefit of the doubt.
_MIRROR_PATH_REFUSED_BEFORE = (23,)
_LEVEL_WARNING_REFUSED_FROM = (26,)


def arguments(node: Node) -> Iterator[Finding | Unknown]:
    docker = docker_of(node)
    if docker is None or docker.service.missing_files:
        return
    for flag in docker.flags.flags:
        name = flag.name.partition(" ")[0].lstrip("-")[:60]
        if flag.name in FLAGS:
            if flag.value is None:
                yield BAD_ARGUMENT.found(f"dockerd does not start: --{name} has no value.", flag.origin, subject=name)
            continue
        meant = difflib.get_close_matches(name, FLAGS, n=1, cutoff=0.9)
        if meant or name == "cgroup-driver":
            wanted = meant[0] if meant else "exec-opt native.cgroupdriver=NAME"
            message = f"dockerd does not start with the unknown flag --{name}; is it --{wanted}?"
            yield BAD_ARGUMENT.found(message, flag.origin, subject=name)
        else:
            # Vendors' builds have flags of their own.
            yield Unknown("docker.arguments", f"whether this dockerd has --{name}, at {flag.origin}, is not known")
    for word in docker.flags.positional[:1]:
        message = "dockerd does not start: it gets " + ("a word that is not a flag." if word.text else "an empty word.")
        yield BAD_ARGUMENT.found(message, word.origin if word.text else docker.service.commands[0].directive.origin)


def values(node: Node) -> Iterator[Finding]:
    docker = docker_of(node)
    if docker is None:
        return
    try:
        driver = docker.cgroup_driver.value
    except FileProblem:
        return  # docker.broken_config, or an Unknown beside it, says why.
    if default := docker.undefined_default_runtime:
        message = f"dockerd does not start: its default runtime {default.value[:60]} is not among its runtimes."
        yield BAD_VALUE.found(message, default.origin, subject="default-runtime")
    if driver == "systemd" and (parent := docker.parent_that_is_no_slice):
        message = "dockerd does not start: with the systemd driver, cgroup-parent must be a name that ends in .slice."
        yield BAD_VALUE.found(message, parent.origin, subject="cgroup-parent")
    yield from _log_level(docker)
    yield from _mirrors(docker)
    for subject, cause, origin, stops_daemon in log_faults(docker):
        effect = "does not start" if stops_daemon else "can start no container"
        yield BAD_VALUE.found(f"dockerd {effect}: {cause}.", origin, subject=subject)


def _log_level(docker: Docker) -> Iterator[Finding]:
    level = docker.text_option("log-level")
    strict = docker.version is not None and docker.version >= _LEVEL_WARNING_REFUSED_FROM
    levels = [each for each in LOG_LEVELS if not (strict and each == "warning")]
    if level and level.value.lower() not in levels:
        message = f"dockerd does not start: log-level is none of {', '.join(levels)}."
        yield BAD_VALUE.found(message, level.origin, subject="log-level")


def _mirrors(docker: Docker) -> Iterator[Finding]:
    for mirror in docker.mirrors:
        match = _MIRROR.fullmatch(mirror.value)
        if match is None:
            cause = "a mirror must begin with https:// or http:// and have no password or query"
        elif match.group(1) and docker.require_version() < _MIRROR_PATH_REFUSED_BEFORE:
            cause = f"Docker {docker.version} takes no path in a mirror's URL"
        else:
            continue
        yield BAD_VALUE.found(f"dockerd does not start: {cause}.", mirror.origin, subject="registry-mirrors")
        return


CHECKS = (arguments, values)

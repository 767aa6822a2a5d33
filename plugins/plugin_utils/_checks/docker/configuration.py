"""dockerd's file and flags."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from functools import partial

from ....module_utils._core.errors import FileProblem, NodereadyError, Refusal, Unreadable
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.flag_edits import remove_flag
from ..._components.base.flags import Flag, as_text
from ..._components.base.runtime import DRIVERS
from ..._components.docker.options import KEYS, PROXIES, PROXIES_FROM, why_ignored, wrong_type
from ..._components.docker.runtime import LAST_EXEC_OPTION_WINS_FROM, Docker
from ..._components.node import Node
from ..._formats import json_file

BROKEN_CONFIG = Rule(
    "docker.broken_config",
    "error",
    "dockerd cannot read its configuration file, and does not start.",
    "Correct the file. `node_repair` can fix a trailing comma, a byte order mark and an empty file.",
    "restart",
)
FLAG_AND_FILE = Rule(
    "docker.flag_and_file",
    "error",
    "An option is given both as a flag and in the file. dockerd then does not start, even when the two agree.",
    "Keep the option in one place. `node_repair` can do that if the two values agree.",
    "restart",
)
UNKNOWN_KEY = Rule(
    "docker.unknown_key",
    "error",
    "The file has a key that dockerd does not know, so it does not start.",
    "Correct or remove the key.",
    "restart",
)
IGNORED_KEY = Rule(
    "docker.ignored_key",
    "warning",
    "dockerd accepts a key and does nothing with it: the name of a flag that has another key or none, "
    "or the first of two equal keys.",
    "Use the key that the finding names, and give it once.",
    "restart",
)
BAD_EXEC_OPTION = Rule(
    "docker.bad_exec_option",
    "error",
    "An item of `exec-opts` names no known driver, or is malformed, which Docker 28 and later refuse.",
    "Write it as `native.cgroupdriver=systemd`.",
    "restart",
)


def docker_of(node: Node) -> Docker | None:
    runtime = node.known_runtime
    return runtime if isinstance(runtime, Docker) and runtime.unit.state == "loaded" else None


def configuration(node: Node) -> Iterator[Finding]:
    docker = docker_of(node)
    if docker is None:
        return
    try:
        yield from _exec_options(docker)
    except Unreadable:
        raise
    except FileProblem as problem:
        fix = partial(_mend, docker) if _mendable(docker) else None
        message = f"dockerd does not start, because of {problem.path}: {problem.cause}."
        yield BROKEN_CONFIG.found(message, Origin(problem.path, problem.line), fix=fix)
        return
    yield from _keys(docker)
    for keys, flag in {keys: flag for flag, keys in docker.conflicts}.items():
        key = ".".join(keys)
        message = f"dockerd does not start: --{flag.name} at {flag.origin} is also `{key}` at {docker.origin(*keys)}."
        yield FLAG_AND_FILE.found(message, flag.origin, subject=key, fix=partial(_keep_one, docker, flag, keys))


def _mend(docker: Docker, files: Snapshot) -> None:
    text = files.read_text(docker.config_path)
    if text is None or files.is_vendor(docker.config_path):
        raise Refusal(f"{docker.config_path} cannot be mended")
    text = text.removeprefix("\ufeff")
    files.write(docker.config_path, json_file.mend(text) if text.strip() else "{}\n")


def _mendable(docker: Docker) -> bool:
    trial = docker.files.copy()
    try:
        _mend(docker, trial)
        return docker.on(trial).exec_options is not None
    except NodereadyError:
        return False


def _exec_options(docker: Docker) -> Iterator[Finding]:
    options = docker.exec_options
    strict = options and docker.require_version() >= LAST_EXEC_OPTION_WINS_FROM
    for option in options:
        if option.driver is None or (strict and not option.driver):
            effect = "does not start" if strict else "skips it"
            message = f"This exec option is not of the form native.cgroupdriver=NAME, so dockerd {effect}."
            severity = "error" if strict else "warning"
            yield BAD_EXEC_OPTION.found(message, option.origin, severity=severity, subject=str(option.index))
    if options and docker.cgroup_driver.value not in DRIVERS:
        message = "dockerd does not start: the driver must be exactly systemd or cgroupfs."
        yield BAD_EXEC_OPTION.found(message, docker.cgroup_driver.origin)


def _keys(docker: Docker) -> Iterator[Finding]:
    for keys, line in docker.document.duplicates:
        if len(keys) == 1 and not isinstance(docker.document.get(keys), dict):
            message = f"`{keys[0]}` is given again here, so its earlier value is lost."
            yield IGNORED_KEY.found(message, Origin(docker.config_path, line), subject=str(keys[0]))
    for key, value in docker.document.data.items():
        if wanted := wrong_type(key, value):
            yield BROKEN_CONFIG.found(
                f"dockerd does not start: `{key}` takes {wanted}.", docker.origin(key), subject=key
            )
    for key in docker.document.data:
        is_proxy = key in PROXIES or (key == "proxies" and docker.document.data[key] != {})
        if is_proxy and docker.require_version() < PROXIES_FROM:
            message = f"Docker {docker.version} does not start with `{key}`, which came in 23.0; use its environment."
            yield UNKNOWN_KEY.found(message, docker.origin(key), subject=key)
        elif reason := why_ignored(key):
            message = f"dockerd accepts `{key}` and ignores it; {reason}."
            yield IGNORED_KEY.found(message, docker.origin(key), subject=key)
        elif key not in KEYS:
            meant = difflib.get_close_matches(key[:80].lower(), KEYS, n=1, cutoff=0.8)
            message = f"dockerd does not start with the key `{key[:80]}`" + (f"; is it `{meant[0]}`?" if meant else ".")
            # Vendors' builds and newer releases have keys of their own, which resemble none of these.
            newer = docker.require_version()[:1] > docker.known_releases[1]
            yield UNKNOWN_KEY.found(
                message, docker.origin(key), subject=key, severity="warning" if newer and not meant else "error"
            )


def _keep_one(docker: Docker, flag: Flag, keys: tuple[str, ...], files: Snapshot) -> None:
    """Drops the side that says nothing more than the other."""
    docker = docker.on(files)
    in_file = docker.document.get(keys)
    if isinstance(in_file, dict):
        in_file = [f"{name}={value}" for name, value in in_file.items()]
    written = set(map(as_text, in_file if isinstance(in_file, list) else [in_file]))
    flagged = {each.value for each in docker.flags.every(flag.name)}
    if written <= flagged:
        docker.edit(keys, None)
    elif flagged <= written:
        while extra := (current := docker.on(files)).flags.last(flag.name):
            remove_flag(current, extra)
    else:
        raise Refusal(f"--{flag.name} and `{'.'.join(keys)}` differ, and only you can say which is right")


CHECKS = (configuration,)

"""Touching what the controller will ask for, so that a usual node takes one round trip.

Nothing here decides anything: a path that is missed costs another round trip, not a wrong answer.
"""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from typing import Iterable, Mapping, Sequence

from .._core.errors import NodereadyError
from .._fs.files import Files
from .._fs.masked import read_masked
from .._fs.summary import KINDS, MODULE_LIST
from .._host.conf_files import conf_files
from .._host.daemons import Known
from .._host.kernel import next_command_line
from .._systemd.dependencies import started_by
from .._systemd.graph import BootGraph
from .._systemd.launch import BINARY_FOLDERS, find_launch, locate
from .._systemd.service import resolve_service
from .._systemd.units import ADMIN_FOLDER, Units
from .named import Follower
from .paths import Paths
from .recorder import Recorder

_CONFIG_FLAG = re.compile(r"--?(?:c|config|config-file|config-dir)")
_IMPORTS = re.compile(r"^[ \t]*imports[ \t]*=[ \t]*\[([^\]]{0,65536})\]", re.MULTILINE)


def fetch(files: Files, operation: str, path: str) -> None:
    """`operation` is stat, read, list, tree or a kind of summary. The recorder keeps any problem for the controller."""
    with suppress(NodereadyError):
        files.stat(path, follow=False)
        if operation == "list":
            for name in files.listdir(path):
                fetch(files, "stat", posixpath.join(path, name))
        elif operation in KINDS:
            files.summary(operation, path)
        elif operation == "tree" and files.is_dir(path):
            for each in files.walk(path):
                fetch(files, "read", each)
        elif files.stat(path) and operation != "stat":
            files.read_bytes(path)


def fetch_matching(files: Files, patterns: Iterable[str], operation: str = "read") -> list[str]:
    found = []
    for pattern in patterns:
        with suppress(NodereadyError):
            found += files.glob(pattern)
    for path in found:
        fetch(files, operation, path)
    return found


def prefetch(files: Recorder, units: Units, daemons: Mapping[str, Known], paths: Paths) -> dict[str, str]:
    """Gives the path of each daemon's program."""
    files.entry("/")
    configs = fetch_matching(files, paths.read)
    fetch_matching(files, paths.tree, "tree")
    fetch_matching(files, paths.stat, "stat")
    for path in fetch_matching(files, paths.masked, "stat"):
        with suppress(NodereadyError):
            read_masked(files, path)
    for folder in paths.conf:
        with suppress(NodereadyError):
            for path in conf_files(files, folder):
                fetch(files, "read", path)
    programs, follower, usual = {}, Follower(files), len(configs)
    for name, known in daemons.items():
        with suppress(NodereadyError):
            launched = [_follow(follower, units, unit, known.programs, configs) for unit in known.units]
            located = [locate(files, program) for program in (*filter(None, launched), *known.programs)]
            if any(located):
                programs[name] = next(filter(None, located))
    _follow_imports(files, configs)
    _follow_names(follower, paths, configs[usual:])
    with suppress(NodereadyError):
        next_command_line(files)
        _boot(files, units, [*paths.units, *(unit for known in daemons.values() for unit in known.units)])
    for program in files.executables:
        follower.describe(program)
    return programs


def _follow_names(follower: Follower, paths: Paths, configs: list[str]) -> None:
    files = follower.files
    for place in (*configs, *fetch_matching(files, paths.followed, "tree")):
        with suppress(NodereadyError):
            for path in files.walk(place) if files.is_dir(place) else [place]:
                follower.scan(files.read_text(path) or "")
    for holds, pattern in paths.named:
        for path in fetch_matching(files, [pattern], "stat"):
            if holds == MODULE_LIST:
                fetch(files, holds, path)
            else:
                follower.visit(path, holds)
    follower.seek_programs(paths.programs, BINARY_FOLDERS)


def _follow(follower: Follower, units: Units, name: str, programs: Sequence[str], configs: list[str]) -> str | None:
    """Unit, then EnvironmentFile=, then the files that the command line names."""
    files = follower.files
    with suppress(NodereadyError):
        service = resolve_service(units.get(name), files)
        for command in (*service.commands, *service.hooks):
            locate(files, command.words[0].text)
        follower.scan(" ".join(word.text for word in service.argv))
        launch = find_launch(service, *programs)
        given = launch.variables.get("PATH")
        follower.programs.add(posixpath.basename(launch.program))
        follower.folders.update([posixpath.dirname(launch.program), *(given.value.text.split(":") if given else ())])
        words = [part for word in launch.arguments for part in word.text.split("=", 1)]
        for flag, value in zip(words, words[1:]):
            if _CONFIG_FLAG.fullmatch(flag):
                fetch(files, "tree", value)
                configs.append(value)
        return launch.program
    return None


def _follow_imports(files: Files, configs: list[str]) -> None:
    seen = set(configs)
    for path in configs:
        with suppress(NodereadyError):
            listed = _IMPORTS.search(files.read_text(path) or "") if path.endswith(".toml") else None
            names = re.findall(r"""["']([^"'\n]+)["']""", listed.group(1)) if listed else []
            found = fetch_matching(files, (posixpath.join(posixpath.dirname(path), name) for name in names))
            configs += [each for each in found if each not in seen and len(seen) < 10000]
            seen.update(found)


def _boot(files: Files, units: Units, watched: list[str]) -> None:
    for name in BootGraph(units, also=tuple(watched)).edges:
        for started in started_by(units.get(name)):
            units.get(started)
    for unit in watched:
        for folder in units.folders_of(unit):
            fetch(files, "tree", folder)
        for wanted, _ in units.linked(unit, ".wants"):
            units.get(wanted)
    # Drop-ins that were meant for one of these units and sit where systemd does not look.
    stems = tuple(name.partition(".")[0] for name in watched)
    for name in files.listdir(ADMIN_FOLDER):
        if name.lower().startswith(stems):
            fetch(files, "list", f"{ADMIN_FOLDER}/{name}")

"""Finding a daemon's own arguments in a service's command, behind wrappers such as env or sh -c."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from .._core.errors import Undecidable
from .._fs.files import Files
from .commands import expand_command
from .env_file import VARIABLE_NAME
from .service import Service, Variable
from .traced import Traced
from .words import split_words

BINARY_FOLDERS = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin", "/opt/bin")
_SHELLS = ("sh", "bash", "dash")
# What these start has files and a command line of its own.
_CONTAINER_TOOLS = ("docker", "podman", "ctr", "nerdctl", "rkt", "systemd-nspawn")
_SHELL_SYNTAX = re.compile(r"[;&|`<>()\n*?\\]")


class Launch(NamedTuple):
    program: str
    arguments: list[Traced]
    variables: dict[str, Variable]


def find_launch(service: Service, *programs: str) -> Launch:
    """Raises Undecidable when none of the programs is named, as when a script starts it."""
    if not service.argv:
        raise Undecidable(f"{service.unit.name} has no ExecStart= that systemd can run")
    words, variables = _through_shell(service), dict(service.variables)
    for at, word in enumerate(words):
        name, equals, _ = word.text.partition("=")
        if at and equals and VARIABLE_NAME.fullmatch(name):
            variables[name] = Variable(word.cut(len(name) + 1), word.origin)
        elif not equals and posixpath.basename(word.text) in _CONTAINER_TOOLS and not _is_value(words, at):
            break
        elif not equals and posixpath.basename(word.text) in programs and not _is_value(words, at):
            return Launch(word.text, words[at + 1 :], variables)
    place = service.commands[0].directive.origin
    raise Undecidable(f"{place} runs {service.argv[0].text}, so the arguments of {programs[0]} are not known")


def _is_value(words: list[Traced], at: int) -> bool:
    """Whether a word belongs to a wrapper's own flag, as in `--root-dir /var/lib/kubelet`."""
    follows_flag = at > 0 and re.fullmatch(r"--[\w-]+", words[at - 1].text) is not None
    return follows_flag and not posixpath.dirname(words[at].text).endswith("bin")


def _through_shell(service: Service) -> list[Traced]:
    argv = service.argv
    if len(argv) != 3 or posixpath.basename(argv[0].text) not in _SHELLS or not argv[1].text.endswith("c"):
        return argv
    if _SHELL_SYNTAX.search(argv[2].text):
        raise Undecidable(f"{argv[2].origin} is a shell script, which is not interpreted")
    words = [word for word, _ in split_words(argv[2], "variable")]
    values = {name: variable.value for name, variable in service.variables.items()}
    return expand_command(service.commands[0]._replace(prefixes="", words=words), values) if words else argv


def locate(files: Files, program: str) -> str | None:
    """The path of a program given by path or by name."""
    paths = [program] if program.startswith("/") else [f"{folder}/{program}" for folder in BINARY_FOLDERS]
    return next((path for path in paths if files.is_file(path)), None)

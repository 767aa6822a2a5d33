"""What the program refuses or skips among its own options."""

from __future__ import annotations

from collections.abc import Iterator

from .....module_utils._core.errors import FileProblem
from .....module_utils._core.origin import Origin
from ...._input.spelling import nearest
from ...base.steps import Fault
from .command import FALSE, ROLES, TRUE, Command
from .flag_table import FLAGS, NEWEST, OLDEST, SWITCHES
from .registries import registries_path

# DefaultParser in pkg/configfilearg sorts out unknown keys for the server of k3s only. Newer releases were not read.
_AGENT_REFUSES_KEYS_BEFORE = (1, 32)


def option_faults(command: Command) -> Iterator[Fault]:
    for check in (_files, _names, _values, _joining):
        yield from check(command, command.machine.provisioner.title)


def _files(command: Command, title: str) -> Iterator[Fault]:
    files = command.files
    for problem in (each for each in command.documents.values() if isinstance(each, FileProblem)):
        message = f"{title} does not start, because of {problem.path}: {problem.cause}."
        yield Fault("refused_setting", message, Origin(problem.path, problem.line))
    if command.named_config and command.has_run and not any(map(files.exists, command.sources)):
        path, origin = command.named_config
        yield Fault("missing_prerequisite", f"{title} is told to read {path}, which does not exist.", origin, path)
    for path in (command.config_path, registries_path(command)):
        if not files.exists(path) and files.exists(other := path.removesuffix(".yaml") + ".yml"):
            yield Fault("ignored_setting", f"{title} does not read {other}; its name must be {path}.", Origin(other))


def _why_unknown(command: Command, name: str) -> str | None:
    """None for a name that this release takes, or may take."""
    product, role, version = command.product, command.role, command.version
    if releases := FLAGS[product, role].get(name):
        if version and version < releases.since:
            return f"it came in 1.{releases.since[1]}"
        return f"it was removed in 1.{releases.gone[1]}" if version and version >= releases.gone else None
    if version and not OLDEST <= version[:2] <= NEWEST:
        return None
    other = next((each for each in ROLES if name in FLAGS[product, each]), None)
    if other:
        return f"only the {other} has it"
    meant = nearest(name, FLAGS[product, role], cutoff=0.8)
    return "there is no such option" + (f"; is it `{meant}`?" if meant else "")


def _sentence(text: str) -> str:
    return text if text.endswith("?") else f"{text}."


def _names(command: Command, title: str) -> Iterator[Fault]:
    role, version = command.role, command.version
    for flag in command.flags.flags:
        if reason := _why_unknown(command, flag.name):
            message = f"The {title} {role} does not start with --{flag.name.partition(' ')[0][:60]}: {reason}"
            yield Fault("refused_setting", _sentence(message), flag.origin, flag.name[:60])
    rest = command.flags.positional
    if any(word.text.startswith("-") for word in rest):
        message = f"{title} reads no flag after this word. A switch takes its value after `=`, and a list after commas."
        yield Fault("ignored_setting", message, rest[0].origin, "positional")
    is_strict = (command.product, role) == ("k3s", "agent") and version and version < _AGENT_REFUSES_KEYS_BEFORE
    for name, options in command.written.items():
        if options and (reason := _why_unknown(command, name)):
            effect = "does not start with" if is_strict else "does not take"
            message = _sentence(f"The {title} {role} {effect} `{name.partition('=')[0][:60]}`: {reason}")
            yield Fault("refused_setting" if is_strict else "ignored_setting", message, options[0].origin, name[:60])


def _values(command: Command, title: str) -> Iterator[Fault]:
    for name in sorted(SWITCHES & FLAGS[command.product, command.role].keys()):
        for option in (each for each in command.every(name) if each.value not in (*TRUE, *FALSE)):
            message = f"{title} does not start: `{name}` must be true or false."
            yield Fault("refused_setting", message, option.origin, name)
    if (url := command.option("server")) and not url.value.startswith("https://"):
        message = f"{title} does not start: the address in `server` must begin with https://."
        yield Fault("refused_setting", message, url.origin, "server", link="cluster")


def _joining(command: Command, title: str) -> Iterator[Fault]:
    """On an image the first boot may still bring these."""
    if not command.has_run or any(isinstance(each, FileProblem) for each in command.documents.values()):
        return
    if command.role == "agent" and not command.option("server"):
        message = f"The {title} agent does not start without `server` or {command.product.upper()}_URL."
        remedy = f"Add `server: https://...` to {command.config_path}."
        yield Fault("refused_setting", message, Origin(command.config_path), "server", remedy, "cluster")
    if (file := command.option("token-file")) and not command.files.exists(file.value):
        on_this_boot = file.value.startswith(("/run/", "/var/run/")) and not command.machine.booted
        if not on_this_boot:
            message = f"{title} waits in vain for the token file {file.value[:200]}, which does not exist."
            yield Fault("missing_prerequisite", message, file.origin, "token-file", link="cluster")

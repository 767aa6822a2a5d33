"""The command line and environment that a service's process really gets."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Mapping, NamedTuple

from .._core.errors import FileProblem, Unreadable
from .._core.origin import Origin
from .._fs.files import Files, is_under_run
from .commands import MAX_COMMAND_CHARACTERS, Command, expand_command, parse_commands
from .env_file import VARIABLE_NAME, Assignment, parse_env_file
from .names import expand_specifiers, expand_text
from .traced import Traced
from .unit_file import Directive, UnitFile
from .units import Unit
from .words import split_words

EXEC_KEYS = ("ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost", "ExecReload", "ExecStop", "ExecStopPost")


class Variable(NamedTuple):
    value: Traced
    origin: Origin
    # Set when an EnvironmentFile= holds it.
    assignment: Assignment | None = None


class EnvironmentFile(NamedTuple):
    path: str
    optional: bool
    origin: Origin


@dataclass
class Service:
    """Filled by `resolve_service`; read-only afterwards."""

    unit: Unit
    commands: list[Command] = field(default_factory=list)  # ExecStart=
    hooks: list[Command] = field(default_factory=list)  # ExecStartPre= and ExecStartPost=
    argv: list[Traced] = field(default_factory=list)  # of the first command
    variables: dict[str, Variable] = field(default_factory=dict)
    inherited: Mapping[str, Variable] = field(default_factory=dict)  # what systemd gives every service
    overridden: list[tuple[str, Variable]] = field(default_factory=list)
    environment_files: list[EnvironmentFile] = field(default_factory=list)
    environment_size: int = 0  # characters read from them
    missing_files: list[EnvironmentFile] = field(default_factory=list)  # the required ones
    skipped_files: list[FileProblem] = field(default_factory=list)  # optional ones that systemd cannot read
    dropped: list[Assignment] = field(default_factory=list)  # lines whose name is not a variable's
    skipped_words: dict[Origin, str] = field(default_factory=dict)  # of Environment=, with the cause
    faults: list[FileProblem] = field(default_factory=list)  # each keeps the service from starting
    cut_short: list[FileProblem] = field(default_factory=list)  # drop-ins that systemd stops reading

    @property
    def extra_command(self) -> Command | None:
        """A second ExecStart=, for which systemd refuses any service but a oneshot."""
        return self.commands[1] if self.commands[1:] and self.unit.value("Service", "Type") != "oneshot" else None

    @property
    def sources(self) -> list[str]:
        return [*(file.path for file in self.unit.files), *(file.path for file in self.environment_files)]

    def variable(self, name: str) -> str | None:
        return self.variables[name].value.text if name in self.variables else None

    def skip(self, origin: Origin, cause: str) -> None:
        self.skipped_words.setdefault(origin, cause)

    def assign(self, name: str, variable: Variable) -> None:
        if name in self.variables:
            self.overridden.append((name, self.variables[name]))
        self.variables[name] = variable


def load_service(unit: Unit) -> Service:
    """As systemd loads it, before any environment file is read."""
    service = Service(unit)
    for file in unit.files:
        problem = _read_file(service, file) or file.fatal
        if problem:
            (service.faults if file.path == unit.path else service.cut_short).append(problem)
    return service


def resolve_service(
    unit: Unit,
    files: Files,
    *,
    comments_continue: bool = False,
    run: bool = True,
    inherited: Mapping[str, Variable] | None = None,
) -> Service:
    """Without `run`, files under /run count as absent, as they are after a reboot."""
    service = load_service(unit)
    # Files beat Environment= wherever the lines stand.
    for source in service.environment_files:
        _read_environment_file(service, source, files, comments_continue, run)
    service.inherited = inherited or {}
    service.variables = {**service.inherited, **service.variables}
    for directive in unit.listed("Service", "UnsetEnvironment"):
        for word in directive.value.split():
            name, equals, value = word.strip("\"'").partition("=")
            if not equals or service.variable(name) == value:
                service.variables.pop(name, None)
    if service.commands:
        values = {name: variable.value for name, variable in service.variables.items()}
        service.argv = expand_command(service.commands[0], values)
    return service


def _read_file(service: Service, file: UnitFile) -> FileProblem | None:
    for directive in (each for each in file.directives if each.section == "Service"):
        if directive.key in EXEC_KEYS:
            try:
                commands = parse_commands(directive, service.unit.name)
            except Unreadable:
                raise
            except FileProblem as problem:
                return problem
            if directive.key == "ExecStart":
                service.commands[len(service.commands) if directive.value else 0 :] = commands
            elif not directive.value:
                service.hooks = [hook for hook in service.hooks if hook.directive.key != directive.key]
            elif directive.key in ("ExecStartPre", "ExecStartPost"):
                service.hooks += commands
        elif directive.key == "Environment":
            read_environment(service, directive)
        elif directive.key == "EnvironmentFile":
            _add_environment_file(service, directive)
    return None


def read_environment(service: Service, directive: Directive) -> None:
    if not directive.value:
        service.variables.clear()
    try:
        for word, _ in split_words(directive.traced(), "strict"):
            try:
                expanded = expand_specifiers(word, service.unit.name)
            except ValueError:
                service.skip(word.origin, "a % starts no specifier; write %% for a percent sign")
                continue
            name, equals, _ = expanded.text.partition("=")
            if equals and VARIABLE_NAME.fullmatch(name):
                service.assign(name, Variable(expanded.cut(len(name) + 1), expanded.origin))
            elif word.text:
                service.skip(word.origin, "a word is not NAME=value; quote an assignment that has spaces")
    except ValueError as error:
        service.skip(directive.origin, str(error))  # systemd keeps the words before the fault.


def _add_environment_file(service: Service, directive: Directive) -> None:
    if not directive.value:
        service.environment_files.clear()
    try:
        path = expand_text(directive.value, service.unit.name)
    except ValueError:
        return
    if path.startswith(("/", "-/")):
        service.environment_files.append(EnvironmentFile(path.lstrip("-"), path[0] == "-", directive.origin))


def _read_environment_file(
    service: Service, source: EnvironmentFile, files: Files, comments_continue: bool, run: bool
) -> None:
    paths = files.glob(source.path) if run or not is_under_run(source.path) else []
    found = False
    for path in paths:
        try:
            text = files.read_text(path)
            service.environment_size += len(text or "")
            if service.environment_size > MAX_COMMAND_CHARACTERS:
                raise Unreadable(
                    path, f"the environment files are too large; the limit is {MAX_COMMAND_CHARACTERS} in all"
                )
            assignments = list(parse_env_file(text or "", path, comments_continue))
        except Unreadable:
            raise
        except FileProblem as problem:
            (service.skipped_files if source.optional else service.faults).append(problem)
            return
        found = found or text is not None
        for each in assignments:
            if VARIABLE_NAME.fullmatch(each.name):
                service.assign(each.name, Variable(each.value, Origin(path, each.line), each))
            else:
                service.dropped.append(each)
    if not found and not source.optional:
        service.missing_files.append(source)

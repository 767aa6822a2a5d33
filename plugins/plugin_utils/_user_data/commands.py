"""Following a script: its files, and the units that it starts. Any other command is listed as not interpreted."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ...module_utils._core.errors import NodereadyError, Undecidable
from ...module_utils._core.origin import Origin
from ...module_utils._fs.files import to_bytes
from ...module_utils._systemd.launch import locate
from ...module_utils._systemd.names import is_unit_name
from ...module_utils._systemd.units import ADMIN_FOLDER
from .._components.base import steps
from .._components.node import Node
from .call import Call, known_path
from .disk import FirstBootFiles
from .file_commands import FILE_COMMANDS
from .harmless import is_harmless
from .kubeadm import write_kubelet_files
from .kubeadm_config import Refused
from .parts import LATER
from .shell import Command, parse_script

MAX_COMMANDS = 1000
MAX_SCRIPT_DEPTH = 4
SHELLS = ("sh", "bash", "dash")
_STARTS = ("start", "restart", "reload-or-restart")
_ASKS = ("status", "show", "cat", "is-active", "is-enabled", "is-failed", "list-units", "list-jobs", "reset-failed")


@dataclass(frozen=True)
class Stage:
    # The unit that runs it, and what users call it.
    unit: str
    name: str


@dataclass(frozen=True)
class Start:
    unit: str
    stage: Stage
    origin: Origin
    blocks: bool
    certain: bool
    # The files at that moment, and as systemd last loaded them.
    files: FirstBootFiles
    loaded: FirstBootFiles


@dataclass
class Interpreter:
    node: Node
    files: FirstBootFiles
    loaded: FirstBootFiles
    starts: list[Start] = field(default_factory=list)
    # Units restarted, with the files at the last restart.
    restarts: dict[str, Start] = field(default_factory=dict)
    stopped: set[str] = field(default_factory=set)
    uninterpreted: list[tuple[str, Origin]] = field(default_factory=list)
    # What the image's provisioner makes of the user data.
    faults: list[steps.Fault] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)
    # Whether `uninterpreted` is shown. To name a program there, the node is asked whether it has one.
    names_programs: bool = True
    count: int = 0

    def take(self, step: steps.Step) -> None:
        if isinstance(step, steps.Write):
            self.files.put(step.path, to_bytes(step.text), step.origin)
        elif isinstance(step, steps.Fault):
            self.faults.append(step)

    def run(self, script: str, place: Callable[[int], Origin], stage: Stage, outer: _Step | None = None) -> None:
        try:
            commands = parse_script(script)
        except Undecidable as error:
            self.uninterpreted.append((f"a script in which {error}", place(1)))
            return
        piped, certain = None, outer.certain if outer else True
        for command in commands:
            self.count += 1
            if self.count > MAX_COMMANDS:
                self.uninterpreted.append((f"whatever follows the first {MAX_COMMANDS} commands", place(command.line)))
                return
            step = _Step(self, command, place(command.line), stage, certain and command.certain, outer)
            if step.name == "exit" and command.is_plain:
                return
            output = step.perform(piped if command.before == "|" else command.stdin)
            piped = output if command.after == "|" else None


class _Step(Call):
    """One simple command. A method named `_do_PROGRAM` raises Undecidable for a use that it does not know."""

    def __init__(
        self, shell: Interpreter, command: Command, origin: Origin, stage: Stage, certain: bool, outer: _Step | None
    ) -> None:
        super().__init__(command, shell.files, origin, certain=certain)
        self.shell, self.stage = shell, stage
        self.depth: int = outer.depth + 1 if outer else 0
        self.blocks = self.blocks and (outer is None or outer.blocks)

    @property
    def _handler(self) -> Callable[[_Step], str | None] | None:
        return FILE_COMMANDS.get(self.name) or getattr(_Step, f"_do_{'sh' if self.name in SHELLS else self.name}", None)

    def perform(self, stdin: str | None) -> str | None:
        """Gives its standard output, when that is known."""
        self.stdin, output = stdin, None
        for script in self.command.substitutions:
            try:
                self._run(script, lambda _: self.origin)
            except NodereadyError:
                self.shell.uninterpreted.append(("a command substitution", self.origin))
        if self.command.source is not None and self.name in ("cat", "tee", "envsubst"):
            with suppress(NodereadyError):
                self.stdin = self.files.read_text(known_path(self.command.source))
        try:
            output = (self._handler or _Step._other)(self)
        except NodereadyError:
            self._give_up()
        for path, append in self.command.outputs:
            try:
                self.write(path, output, append=append)
            except NodereadyError:
                self.shell.uninterpreted.append(("a redirection", self.origin))
        return output

    def _give_up(self) -> None:
        """A word is shown only when it is a program's name, since any other may be a secret."""
        plain = re.fullmatch(r"[a-z][\w.+-]{0,40}", self.name) and LATER not in self.program
        shown = plain and self.shell.names_programs and (self._handler or locate(self.files, self.program))
        what = f"`{self.name}`" if shown else "a command"
        self.shell.uninterpreted.append((what + ("" if self.certain else ", which may not run,"), self.origin))

    def _other(self) -> str | None:
        if self.command.loop:
            for path in self.files.walk(_folder_searched(self.command.loop)):
                self._run_file(path, needs_shebang=True)
        elif not is_harmless(self) and not self._run_provisioner(self.program, self.arguments):
            self._run_file(known_path(self.program), needs_shebang=True)
        return "" if self.name in (":", "true") and not self.command.ends_group else None

    def _run_provisioner(self, program: str, arguments: Sequence[str]) -> bool:
        """Whether it is one of the provisioner's own programs, as the image has it."""
        if not self.certain or self.files.writer_of(program if program.startswith("/") else None):
            return False
        taken = list(self.shell.node.provisioner.run(steps.Call(program, arguments, self.origin, self.files, LATER)))
        for step in taken:
            self.shell.take(step)
            if isinstance(step, steps.Restart):
                self.shell.loaded = self.files.frozen()
                self._start(step.unit, blocks=True, restarts=True)
        return bool(taken)

    def _run_file(self, path: str, *, needs_shebang: bool = False) -> None:
        """Only a script that the user data wrote: those of the image are programs like any other."""
        text = self.files.read_text(path) if self.files.writer_of(path) else None
        if text is None or (needs_shebang and not is_shell_script(text)):
            raise Undecidable(path)
        self._run(text, lambda line: Origin(path, line))

    def _run(self, script: str, place: Callable[[int], Origin]) -> None:
        if self.depth >= MAX_SCRIPT_DEPTH:
            raise Undecidable("scripts are nested too deeply")
        self.shell.run(script, place, self.stage, self)

    def _do_sh(self) -> None:
        if self.operands and self._run_provisioner(
            self.operands[0], self.arguments[self.arguments.index(self.operands[0]) + 1 :]
        ):
            return
        if not self.operands or any(option.startswith("--") or "o" in option for option in self.options):
            raise Undecidable(self.name)
        if any("c" in option for option in self.options):
            self._run(self.operands[0], lambda _: self.origin)
        else:
            self._run_file(known_path(self.operands[0]))

    def _do_service(self) -> None:
        self._systemctl(self.operands[1:2], self.operands[:1])

    def _do_systemctl(self) -> None:
        self._systemctl(self.operands[:1], self.operands[1:])

    def _systemctl(self, verbs: Sequence[str], names: Sequence[str]) -> None:
        verb, units = "".join(verbs), [name if is_unit_name(name) else f"{name}.service" for name in names]
        if verb in _ASKS or verb == "stop":
            self.shell.stopped.update(units if verb == "stop" else ())
            return
        self.shell.count += len(units[1:])
        if self.shell.count > MAX_COMMANDS:
            raise Undecidable(self.name)
        if any(LATER in unit or not is_unit_name(unit) for unit in units) or "--user" in self.options:
            raise Undecidable(self.name)
        if verb in ("enable", "disable", "mask", "unmask"):
            self._change_links(verb, units)
        elif verb not in (*_STARTS, "try-restart", "daemon-reload", "daemon-reexec"):
            raise Undecidable(self.name)
        if verb not in (*_STARTS, "try-restart") and "--no-reload" not in self.options:
            self.shell.loaded = self.files.frozen()
        if verb in (*_STARTS, "try-restart") or (verb == "enable" and "--now" in self.options):
            waits = not any(re.match(r"--no-block|--job-mode=ignore|--ignore-dep", each) for each in self.options)
            for unit in units:
                self._start(unit, blocks=waits and verb != "try-restart", restarts="restart" in verb)

    def _change_links(self, verb: str, units: list[str]) -> None:
        self.require("--now", "--no-block", "--no-reload", "--quiet", "-q", "--force", "-f")
        for unit in units:
            if verb == "mask":
                self.files.link(f"{ADMIN_FOLDER}/{unit}", "/dev/null", self.origin)
            elif verb != "unmask":
                self.files.enable(unit, self.origin, on=verb == "enable")
            elif self.files.readlink(f"{ADMIN_FOLDER}/{unit}") == "/dev/null":
                self.files.delete(f"{ADMIN_FOLDER}/{unit}", self.origin)

    def _start(self, unit: str, *, blocks: bool, restarts: bool) -> None:
        shell, blocks = self.shell, blocks and self.blocks
        start = Start(unit, self.stage, self.origin, blocks, self.certain, self.files.frozen(), shell.loaded)
        shell.starts.append(start)
        if restarts or unit in shell.stopped:
            shell.stopped.discard(unit)
            shell.restarts[unit] = start

    def _do_kubeadm(self) -> None:
        if self.operands[:1] not in (["init"], ["join"]) or "phase" in self.operands:
            if self.operands[:1] not in (["config"], ["version"], ["token"]):
                raise Undecidable(self.name)
            return
        try:
            if self.certain:
                self.shell.uninterpreted += [(what, self.origin) for what in write_kubelet_files(self.shell.node, self)]
        except Refused as refusal:
            self.shell.refused.append(refusal)
            return
        except NodereadyError:
            self._give_up()
        self.shell.loaded = self.files.frozen()
        self._start("kubelet.service", blocks=True, restarts=True)


def _folder_searched(loop: Command) -> str:
    """Of a loop over what `find FOLDER` prints. Any file in there may be what the loop runs."""
    commands = parse_script(loop.substitutions[0]) if len(loop.substitutions) == 1 else []
    find, *filters = [command.words for command in commands] or [[]]
    is_alone = loop.typed[-2:-1] == ["in"] and all(words[:1] == ["sort"] for words in filters)
    if find[:1] != ["find"] or not find[1:] or not is_alone or not "".join(find[2:3] or "-").startswith("-"):
        raise Undecidable("the loop")
    return known_path(find[1])


def is_shell_script(text: str) -> bool:
    return bool(re.match(rf"\s*#![^\n]*[/ ](?:{'|'.join(SHELLS)})(?: [^\n]*)?(?:\n|\Z)", text[:300]))

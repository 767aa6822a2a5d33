"""What user data does to an image, stage by stage."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial

from ...module_utils._collect.probes import IGNITION
from ...module_utils._core.errors import FileProblem, NodereadyError, Refusal, Unreadable
from ...module_utils._core.findings import Finding, Unknown
from ...module_utils._core.origin import Origin
from ...module_utils._fs.files import to_text
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._ignition.check import examine
from ...module_utils._ignition.image import Image
from ...module_utils._ignition.limits import Budget
from .._components.base.steps import UserDataPart
from .._components.host.cloud_init import FINAL_STAGE
from .._components.node import Node
from . import parts
from .cloud_config import CloudConfig, Item, WrittenFile, is_deferred, script_of, written_file
from .commands import Interpreter, Stage, is_shell_script
from .disk import FirstBootFiles
from .parts import NAME, Part
from .write_files import EntryJudge, Stop

CHECK = "boot.user_data"
MAX_SERVICES = 50


class FirstBoot:
    """Reads `data` once, in its constructor. Bad input ends up in `problems` or `unknown`."""

    def __init__(self, image: Node, data: bytes, name: str = NAME, *, has_run: bool = False) -> None:
        """`has_run` is for the copy that cloud-init kept: `image` then has the accounts that the user data made."""
        self.image, self.name, self.has_run = image, name, has_run
        self.files = FirstBootFiles(image.files)
        self.shell = Interpreter(image, self.files, self.files.frozen(), names_programs=not has_run)
        self.config = CloudConfig()
        self.is_ignition = False
        # What cloud-init itself would stumble over.
        self.problems: list[FileProblem] = []
        self.stops: list[Stop] = []
        self.findings: list[Finding] = []
        self.unknown: list[Unknown] = []
        # The stage that last changed each file, by real path.
        self.stages: dict[str, Stage] = {}
        self._texts: list[str] = []
        with self._guarded():
            data = parts.unwrap(data, name)
            self.is_ignition = parts.is_ignition(data)
            if self.is_ignition:
                self._texts = [to_text(data)]
                self._ignition(data)
            else:
                self._cloud_init(parts.split(data, name))
        for what, origin in dict.fromkeys((*self.config.uninterpreted, *self.shell.uninterpreted)):
            self.unknown.append(Unknown(CHECK, f"{what} at {origin} is not interpreted"))

    @cached_property
    def node(self) -> Node:
        return self.image.on(Snapshot(self.files))

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, text) for text in self._texts)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (Unreadable, Refusal) as error:
            self.unknown.append(Unknown(CHECK, str(error)))
        except FileProblem as problem:
            self.problems.append(problem)

    def _ignition(self, data: bytes) -> None:
        found = self.image.known_fact(IGNITION)
        report, writes = examine(self.name, data, Image.from_wire(found) if found else None, root=self.image.files)
        self.findings += report.findings
        for each in report.unknown:
            names_options = re.search("`sources`|ignition_version", each.reason)
            self.unknown.append(replace(each, reason=f"{each.reason} in ignition_check") if names_options else each)
        for file in writes.files:
            with self._guarded():
                # Ignition replaces a link. It does not write through it.
                if not file.append and self.files.readlink(file.path):
                    self.files.delete(file.path, file.origin)
                self.files.put(file.path, file.data, file.origin, append=file.append)
        for link in writes.links:
            with self._guarded():
                self.files.link(link.path, link.target, link.origin)
        for path in writes.removed:
            with self._guarded():
                self.files.delete(path, Origin(self.name))
        for unit in (unit for unit in writes.units if unit.enabled):
            with self._guarded():
                self.files.enable(unit.name, unit.origin)
        with self._guarded():
            self._new_services()

    def _new_services(self) -> None:
        """Follows those that the config adds to the boot, such as the one in which Cluster API runs kubeadm."""
        node = self.image.on(Snapshot(self.files.frozen()))
        added = (name for name in node.boot.edges if name.endswith(".service") and not self.image.units.exists(name))
        daemons = {daemon.unit.name for daemon in node.daemons}
        names = [name for name in added if name not in daemons]
        if len(names) > MAX_SERVICES:
            raise Unreadable(self.name, f"it adds more than {MAX_SERVICES} services, so what they run is not followed")
        for name in sorted(names, key=lambda name: sum(bool(node.boot.chain(name, other)) for other in names)):
            origin = self.files.writer_of(node.units.get(name).path) or Origin(self.name)
            service = node.service(name)
            before = [hook for hook in service.hooks if hook.directive.key == "ExecStartPre"]
            commands = (*before, *service.commands, *(hook for hook in service.hooks if hook not in before))
            lines = (shlex.join(word.text for word in each.words) for each in commands)
            with self._during(stage := Stage(name, name)):
                self.shell.run(re.sub(r"\$\{\w+\}", parts.LATER, "\n".join(lines)), partial(_same, origin), stage)

    def _cloud_init(self, given: list[Part]) -> None:
        self._texts = [part.text for part in given]
        given = self._provisioner(given)
        scripts = [script for part in given if (script := self._sort(part))]
        early = self.image.cloud_init.network_stage
        for script in (script for script in scripts if script.kind == parts.BOOTHOOK):
            self._script(script, Stage(early, "the boothook"))
        self._commands("bootcmd", early)
        self._write(Stage(early, "write_files"), deferred=False)
        self._write(Stage(FINAL_STAGE, "a deferred write_files"), deferred=True)
        # cloud-init saves runcmd as one more script, and runs them all in the order of their names.
        final = [*(script for script in scripts if script.kind != parts.BOOTHOOK), Part("", "", filename="runcmd")]
        for script in sorted(final, key=lambda each: ("-per-" not in each.kind, each.filename)):
            if script.kind:
                self._script(script, Stage(FINAL_STAGE, "the script"))
            else:
                self._commands("runcmd", FINAL_STAGE)

    def _provisioner(self, given: list[Part]) -> list[Part]:
        """The image's own tool reads the user data first. Gives the parts that are left for cloud-init."""
        tool = self.image.provisioner
        offered = [UserDataPart(part.kind, part.name, part.text, len(given) == 1) for part in given]
        with self._during(Stage(self.image.cloud_init.network_stage, tool.title)):
            for step in tool.read_user_data(offered):
                self.shell.take(step)
        return [part for part, each in zip(given, offered, strict=True) if not tool.reads(each)]

    def _sort(self, part: Part) -> Part | None:
        """Gives the part back when it is a script."""
        with self._guarded():
            part = parts.without_jinja(part)
            if part.kind == parts.BOOTHOOK or part.kind.startswith(parts.SCRIPT):
                return part
            if part.kind == parts.CLOUD_CONFIG:
                self.config.merge(part)
            elif part.kind != parts.UNMARKED or "kubelet" in self.image.provisioner.supplies:
                self.unknown.append(Unknown(CHECK, f"{part.name} is of a type that is not interpreted"))
            elif part.text.strip():
                first = "a byte order mark" if part.text.startswith("\ufeff") else "neither #cloud-config nor #!"
                raise FileProblem(part.name, f"it starts with {first}", 1)
        return None

    @contextmanager
    def _during(self, stage: Stage) -> Iterator[None]:
        before = dict(self.files.writers)
        with self._guarded():
            yield
        self.stages.update((path, stage) for path, origin in self.files.writers.items() if before.get(path) != origin)

    def _write(self, stage: Stage, *, deferred: bool) -> None:
        """cloud-init's module ends at the first bad entry."""
        items = [item for item in self.config.lists.get("write_files", ()) if is_deferred(item) == deferred]
        budget, judge = Budget(), EntryJudge(self.image, self.config, self.has_run)
        with self._during(stage):
            for at, item in enumerate(items):
                file = written_file(item, budget)
                if file is None:
                    continue
                if cause := self._judged(judge.before_writing, item, file):
                    self.stops.append(Stop(cause, item, items[at:]))
                    return
                cause = self._judged(judge.after_writing, item, file)
                if parts.LATER in file.path:
                    self.shell.uninterpreted.append(("a path with a Jinja expression", file.origin))
                else:
                    self.files.put(file.path, file.data, file.origin, append=file.append)
                if cause:
                    self.stops.append(Stop(cause, item, items[at + 1 :]))
                    return

    def _judged(self, question: Callable[[Item, str], str | None], item: Item, file: WrittenFile) -> str | None:
        try:
            return question(item, file.path)
        except NodereadyError as error:
            self.unknown.append(Unknown(CHECK, f"whether write_files gets past {item.origin} is not known: {error}"))
            return None

    def _commands(self, key: str, unit: str) -> None:
        with self._during(stage := Stage(unit, key)):
            script, origins = script_of(key, self.config.lists.get(key, []))
            self.shell.run(script, lambda line: origins[line - 1], stage)

    def _script(self, part: Part, stage: Stage) -> None:
        with self._during(stage):
            # cloud-init turns CRLF into LF in scripts.
            text = part.text.replace("\r\n", "\n")
            if is_shell_script(text.removeprefix("#cloud-boothook")):
                self.shell.run(text, lambda line: Origin(part.name, line), stage)
            else:
                self.shell.uninterpreted.append(("a script that is not for sh or bash", Origin(part.name, 1)))


def _same(origin: Origin, _line: int) -> Origin:
    return origin

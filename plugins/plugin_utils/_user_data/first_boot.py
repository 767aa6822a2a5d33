"""What user data does to an image, stage by stage."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from ...module_utils._core.errors import FileProblem, Refusal, Unreadable
from ...module_utils._core.findings import Finding, Unknown
from ...module_utils._core.origin import Origin
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._ignition.limits import Budget
from ...module_utils._ignition.writes import writes_of
from ...module_utils._systemd.units import ADMIN_FOLDER
from .._components.base.steps import UserDataPart
from .._components.host.cloud_init import FINAL_STAGE
from .._components.node import Node
from . import parts
from .cloud_config import CloudConfig, WrittenFile, script_of, written_file
from .commands import Interpreter, Stage, is_shell_script
from .disk import FirstBootFiles
from .parts import NAME, Part

CHECK = "boot.user_data"


class FirstBoot:
    """Reads `data` once, in its constructor. Bad input ends up in `problems` or `unknown`."""

    def __init__(self, image: Node, data: bytes) -> None:
        self.image = image
        self.files = FirstBootFiles(image.files)
        self.shell = Interpreter(image, self.files, self.files.frozen())
        self.config = CloudConfig()
        self.is_ignition = False
        # What cloud-init itself would stumble over.
        self.problems: list[FileProblem] = []
        self.findings: list[Finding] = []
        self.unknown: list[Unknown] = []
        # The stage that last changed each file, by real path.
        self.stages: dict[str, Stage] = {}
        with self._guarded():
            data = parts.unwrap(data)
            self.is_ignition = parts.is_ignition(data)
            if self.is_ignition:
                self._ignition(data)
            else:
                self._cloud_init(parts.split(data))
        for what, origin in dict.fromkeys((*self.config.uninterpreted, *self.shell.uninterpreted)):
            self.unknown.append(Unknown(CHECK, f"{what} at {origin} is not interpreted"))

    @cached_property
    def node(self) -> Node:
        return self.image.on(Snapshot(self.files))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (Unreadable, Refusal) as error:
            self.unknown.append(Unknown(CHECK, str(error)))
        except FileProblem as problem:
            self.problems.append(problem)

    def _ignition(self, data: bytes) -> None:
        writes = writes_of(NAME, data)
        self.findings += writes.findings
        self.unknown += writes.unknown
        for file in writes.files:
            with self._guarded():
                self.files.put(file.path, file.data, file.origin, append=file.append)
        for link in writes.links:
            with self._guarded():
                self.files.link(link.path, link.target, link.origin)
        for unit in (unit for unit in writes.units if unit.enabled is not None):
            with self._guarded():
                self.files.enable(unit.name, unit.origin, on=bool(unit.enabled))
                is_new = self.files.writer_of(f"{ADMIN_FOLDER}/{unit.name}") and not self.image.units.exists(unit.name)
                if unit.enabled and is_new and unit.name.endswith(".service"):
                    self.shell.uninterpreted.append((f"what {unit.name} runs", unit.origin))

    def _cloud_init(self, given: list[Part]) -> None:
        given = self._provisioner(given)
        scripts = [script for part in given if (script := self._sort(part))]
        files: list[WrittenFile] = []
        # cloud-init's module ends at the first bad entry.
        with self._guarded():
            budget = Budget()
            files.extend(
                filter(None, (written_file(each, budget) for each in self.config.lists.get("write_files", ())))
            )
        early = self.image.cloud_init.network_stage
        for script in (script for script in scripts if script.kind == parts.BOOTHOOK):
            self._script(script, Stage(early, "the boothook"))
        self._commands("bootcmd", early)
        self._write([file for file in files if not file.defer], Stage(early, "write_files"))
        self._write([file for file in files if file.defer], Stage(FINAL_STAGE, "a deferred write_files"))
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

    def _write(self, files: list[WrittenFile], stage: Stage) -> None:
        with self._during(stage):
            for file in files:
                if parts.LATER in file.path:
                    self.shell.uninterpreted.append(("a path with a Jinja expression", file.origin))
                else:
                    self.files.put(file.path, file.data, file.origin, append=file.append)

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

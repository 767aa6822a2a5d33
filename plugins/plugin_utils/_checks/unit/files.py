"""The unit files of the kubelet, its runtime and whatever runs kubeadm."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ....module_utils._core.errors import Refusal
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin
from ....module_utils._fs.files import is_under_run
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._systemd.commands import bare_variable
from ....module_utils._systemd.dependencies import named_units
from ....module_utils._systemd.lint import BROKEN_FILE, IGNORED_LINE, MISSPELT_KEY, WRONG_SECTION, lint_unit_file
from ....module_utils._systemd.names import TYPES, is_unit_name
from ....module_utils._systemd.unit_file import Directive
from ....module_utils._systemd.units import ADMIN_FOLDER, Unit
from ..._boot.edits import KUBEADM_UNIT
from ..._components.host.cloud_init import FINAL_STAGE
from ..._components.node import Node

SECOND_EXEC_START = Rule(
    "unit.second_exec_start",
    "error",
    "A drop-in adds an `ExecStart=` without first clearing the one before it, so systemd refuses the service.",
    "Put an empty `ExecStart=` line above it.",
    "restart",
)
CANNOT_RUN = Rule(
    "unit.cannot_run",
    "error",
    "The service has no `ExecStart=`, or a program, `EnvironmentFile=` or unit that it requires does not exist.",
    "Restore it or correct the line. A `-` before a path, or `Wants=` for a unit, makes it optional.",
    "restart",
)
UNREAD_DROPIN = Rule(
    "unit.unread_dropin",
    "warning",
    "A file that looks like a drop-in is never read: its directory is not `<unit>.d`, or its name does not end in "
    "`.conf`.",
    "Write it with `systemd_dropin`, which checks that it makes no cycle, or delete it.",
)
ENVIRONMENT_OVERRIDDEN = Rule(
    "unit.environment_overridden",
    "warning",
    "An `Environment=` line has no effect, because an `EnvironmentFile=` sets the same variable, and files always win.",
    "Set the variable in the environment file named.",
    "restart",
)
UNREAD_ENVIRONMENT_FILE = Rule(
    "unit.unread_environment_file",
    "warning",
    "A file under /etc/default or /etc/sysconfig holds flags that never reach the daemon.",
    "Move the flags to a file that the unit reads, or delete them.",
    "restart",
)
_HARD_DEPENDENCIES = ("Requires", "Requisite", "BindsTo")
_FLAG_FILES = {"kubelet": "kubelet", "docker": "docker"}
_BACKUP = re.compile(
    r".*(~|\.(bak|old|orig|disabled|off|save|swp|sample|example|rpm\w+|dpkg-\w+|ucf-\w+|md|[\d@:.-]+))"
)


def _watched(node: Node) -> list[Unit]:
    others = (FINAL_STAGE, "cloud-config.service", node.cloud_init.network_stage, KUBEADM_UNIT)
    units = [*(daemon.unit for daemon in node.daemons), *map(node.units.get, others)]
    return [unit for unit in units if unit.state == "loaded"]


def syntax(node: Node) -> Iterator[Finding]:
    for unit in _watched(node):
        for file in unit.files:
            # A stock file's harmless mistakes are not the user's to mend.
            yield from (
                f
                for f in lint_unit_file(file, unit.name)
                if f.severity == "error" or not node.files.is_vendor(file.path)
            )


def commands(node: Node) -> Iterator[Finding | Unknown]:
    for daemon in (daemon for daemon in node.daemons if daemon.unit.state == "loaded"):
        service, name = daemon.service, daemon.unit.name
        already_told = [file.fatal for file in daemon.unit.files]
        for problem in (each for each in (*service.faults, *service.cut_short) if each not in already_told):
            effect = f"systemd cannot start {name}" if problem in service.faults else "systemd stops reading here"
            yield BROKEN_FILE.found(f"{effect}: {problem.cause}.", Origin(problem.path, problem.line))
        for problem in service.skipped_files:
            message = f"systemd starts {name} without any variable of this file: {problem.cause}."
            yield BROKEN_FILE.found(message, Origin(problem.path, problem.line))
        if extra := service.extra_command:
            first = service.commands[0].directive
            message = f"systemd refuses {name}: this ExecStart= is added to the one at {first.origin}."
            fix = partial(_reset_before, extra.directive) if extra.directive.path != first.path else None
            yield SECOND_EXEC_START.found(message, extra.directive.origin, fix=fix)
        elif not service.commands and not service.faults:
            yield CANNOT_RUN.found(f"{name} has no ExecStart=.", daemon.unit.origin, subject=name)
        elif service.argv and not node.has_program(service.argv[0].text):
            yield from _absent(node, name, service.argv[0].text, service.commands[0].directive.origin)
        if daemon is not node.kubelet or node.kubelet.joined:
            for source in service.missing_files:
                yield from _absent(node, name, source.path, source.origin)


def hooks(node: Node) -> Iterator[Finding | Unknown]:
    for daemon in (daemon for daemon in node.daemons if daemon.unit.state == "loaded"):
        # An earlier command that names a path may create it.
        named: set[str] = set()
        for hook in daemon.service.hooks:
            program = hook.words[0].text
            if "-" not in hook.prefixes and program not in named and not node.has_program(program):
                yield from _absent(node, daemon.unit.name, program, hook.directive.origin)
            named.update(word.text for word in hook.words)


def requirements(node: Node) -> Iterator[Finding]:
    """Such as the Requires=docker.service that a move to containerd leaves behind."""
    judged = [each for each in node.daemons if not (each is node.kubelet and node.has_placeholder_kubelet)]
    needed = [(daemon.unit.name, daemon.unit) for daemon in judged]
    seen = {daemon.unit.name for daemon in node.daemons}
    for owner, unit in needed:
        for name, origin in (each for key in _HARD_DEPENDENCIES for each in named_units(unit, "Unit", key)):
            other = node.units.get(name)
            if other.name in seen:
                continue
            seen.add(other.name)
            if other.state == "loaded":
                needed.append((owner, other))
            elif other.state == "masked" or not _may_be_generated(node, other):
                state = "is masked" if other.state == "masked" else "does not exist"
                message = f"systemd refuses to start or restart {owner}: it needs {name}, which {state}."
                yield CANNOT_RUN.found(message, origin, subject=name, severity=_severity_of_absence(node))


def _may_be_generated(node: Node, unit: Unit) -> bool:
    if unit.kind not in ("service", "socket", "target") or "@" in unit.name:
        return True
    stem = unit.name.rpartition(".")[0]
    return any(map(node.files.exists, (f"/etc/init.d/{stem}", f"/etc/containers/systemd/{stem}.container")))


def _severity_of_absence(node: Node) -> str:
    """An image's user data may still bring the file."""
    return "error" if node.kubelet.joined else "warning"


def _absent(node: Node, unit: str, path: str, origin: Origin) -> Iterator[Finding | Unknown]:
    if node.later("programs") and not node.kubelet.embedded:
        return
    if is_under_run(path) and not node.booted:
        yield Unknown("unit.commands", f"{unit} needs {path}, which only a boot can create")
    else:
        severity = _severity_of_absence(node)
        yield CANNOT_RUN.found(f"{unit} needs {path}, which does not exist.", origin, subject=path, severity=severity)


def _reset_before(directive: Directive, files: Snapshot) -> None:
    if files.is_vendor(directive.path):
        raise Refusal(f"{directive.path} belongs to a package")
    text = files.read_text(directive.path) or ""
    first = directive.pieces[0]
    indent = first.text[: len(first.text) - len(first.text.lstrip())]
    newline = "\r\n" if "\r\n" in text else "\n"
    files.write(directive.path, f"{text[: first.start]}{indent}ExecStart={newline}{text[first.start :]}")


def unread_dropins(node: Node) -> Iterator[Finding]:
    for unit in _watched(node):
        stem = unit.name.partition(".")[0]
        for name in node.files.listdir(ADMIN_FOLDER):
            path = f"{ADMIN_FOLDER}/{name}"
            if name.lower().partition(".")[0] == stem and _is_stray(name) and _holds_dropins(node, path):
                message = f"systemd never reads {path}; the drop-ins of {unit.name} belong in {unit.name}.d."
                yield UNREAD_DROPIN.found(message, Origin(path))
        folder = f"{ADMIN_FOLDER}/{unit.name}.d"
        for name in node.files.listdir(folder):
            if name.endswith(".conf") or name.startswith(".") or _BACKUP.fullmatch(name):
                continue
            path = f"{folder}/{name}"
            in_use = any(directive.value.endswith(path) for file in unit.files for directive in file.directives)
            if not in_use and node.files.is_file(path) and node.units.parse(path).directives:
                yield UNREAD_DROPIN.found(f"systemd never reads {path}: its name must end in .conf.", Origin(path))


def _is_stray(name: str) -> bool:
    owner, _, suffix = name.rpartition(".")
    proper = suffix in ("d", "wants", "requires", "upholds") and is_unit_name(owner) and name == name.lower()
    return not proper and suffix not in TYPES and not _BACKUP.fullmatch(name)


def _holds_dropins(node: Node, path: str) -> bool:
    return any(name.endswith(".conf") for name in (path, *node.files.listdir(path)))


def environment(node: Node) -> Iterator[Finding]:
    for daemon in (daemon for daemon in node.daemons if daemon.service.commands):
        service = daemon.service
        for name, lost in service.overridden:
            winner = service.variables.get(name)
            path = lost.origin.path or ""
            # In a unit file itself, Environment= is the usual way to give a default.
            deliberate = lost.assignment is None and path != daemon.unit.path and not node.files.is_vendor(path)
            if deliberate and winner and winner.assignment and lost.value.text not in winner.value.text:
                state = "sets it" if winner.value.text else "sets it to nothing"
                message = f"This Environment= for {name} has no effect: {winner.origin} {state}, and files win."
                yield ENVIRONMENT_OVERRIDDEN.found(message, lost.origin, subject=name)
        for origin, cause in service.skipped_words.items():
            if not node.files.is_vendor(origin.path or ""):
                yield IGNORED_LINE.found(f"systemd skips part of this Environment=: {cause}.", origin)
        for each in service.dropped:
            exported = each.name.startswith(("export ", "\ufeff"))
            if exported or each.value.text:
                reason = (
                    "`export` or a byte order mark is read as part of the name" if exported else "it is no valid name"
                )
                yield IGNORED_LINE.found(f"systemd skips this variable: {reason}.", Origin(each.path, each.line))


def unread_flag_files(node: Node) -> Iterator[Finding]:
    for daemon in (daemon for daemon in node.daemons if daemon.key in _FLAG_FILES and daemon.service.commands):
        service = daemon.service
        read = {node.files.resolve(source.path) for source in service.environment_files}
        words = service.commands[0].words
        for path in (f"{folder}/{_FLAG_FILES[daemon.key]}" for folder in ("/etc/default", "/etc/sysconfig")):
            text = node.files.read_text(path) if node.files.is_file(path) else None
            for number, line in enumerate((text or "").split("\n"), 1):
                match = re.match(r"""\s*(\w+)=["']?\s*(--[\w-]+)""", line)
                if match is None or daemon.service.extra_command or daemon.flags.last(match.group(2)[2:]):
                    continue
                used = any(match.group(1) == bare_variable(w) or f"{{{match.group(1)}}}" in w.text for w in words)
                if node.files.resolve(path) not in read:
                    reason = f"{daemon.unit.name} has no EnvironmentFile= for it"
                elif not used:
                    reason = f"the ExecStart= at {service.commands[0].directive.origin} does not use the variable"
                else:
                    continue
                message = f"The flags in {match.group(1)} never reach {daemon.name}: {reason}."
                # Stock images leave such files behind, so only a driver that is lost there counts for more than advice.
                severity = "warning" if re.search("cgroup-?driver", line) or daemon.key == "kubelet" else "info"
                yield UNREAD_ENVIRONMENT_FILE.found(message, Origin(path, number), severity=severity)


RULES = (MISSPELT_KEY, WRONG_SECTION)
CHECKS = (syntax, commands, hooks, requirements, unread_dropins, environment, unread_flag_files)

"""Whatever a setting names must exist and be usable. Each program lists its references; `follow` judges them all."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ....module_utils._collect.paths import Paths
from ....module_utils._collect.probes import HELPER_VERSIONS
from ....module_utils._core.errors import FileProblem, Undecidable, Unreadable
from ....module_utils._core.origin import Origin
from ....module_utils._core.version import Version, parse_version
from ....module_utils._fs.files import Entry, Files, is_under_run
from ....module_utils._fs.outline import KEY_MARK
from ....module_utils._fs.summary import OUTLINE, PEM, PROGRAM
from ....module_utils._host.certificates import Certificate, find_certificates
from ....module_utils._systemd.launch import BINARY_FOLDERS
from ..._formats import json_file
from .daemon import Daemon
from .machine import Machine
from .provisioner import Part

Kind = Literal["program", "file", "folder", "certificate", "key", "json"]

# DEFAULT_PATH in systemd's src/basic/path-util.h.
SYSTEMD_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
_OWN_PROGRAMS = ("/sbin/init", "/bin/sh")
PREFETCH = Paths(stat=_OWN_PROGRAMS)
# e_machine in elf.h. A 64-bit kernel also runs the 32-bit programs of its family.
_PROCESSORS = {"3": "x86", "62": "x86", "40": "ARM", "183": "ARM", "21": "POWER", "22": "IBM Z", "243": "RISC-V"}


@dataclass(frozen=True)
class Reference:
    kind: Kind
    name: str  # a path, or a name to seek in `folders`
    role: str  # such as "the OCI runtime of the handler runc"
    origin: Origin
    effect: str  # such as "no pod can start"
    severity: str = "error"
    link: str = "runtime"
    folders: tuple[str, ...] = ()
    # Where an absent one is less serious than a damaged one. Empty when another check reports it.
    if_absent: str | None = None
    # What a provisioner has to supply for this to come at the first boot.
    part: Part = "programs"
    # CNI takes the first file of that name; a search of PATH passes over one that is not executable.
    takes_first_file: bool = False

    @property
    def candidates(self) -> list[str]:
        return [posixpath.join(folder, self.name) for folder in self.folders] if self.is_sought else [self.name]

    @property
    def is_sought(self) -> bool:
        return bool(self.folders) and "/" not in self.name


@dataclass(frozen=True)
class Target:
    reference: Reference
    path: str | None  # None when absent
    flaw: str | None = None  # completes "PATH ..."

    @property
    def is_usable(self) -> bool:
        return self.path is not None and self.flaw is None


def search_path(daemon: Daemon) -> tuple[str, ...]:
    """Where it finds a program by name. A system that keeps its daemons in /opt/bin has that on its PATH."""
    given, sources = daemon.launch.variables.get("PATH"), daemon.service.environment_files
    if given and not daemon.machine.booted and any(is_under_run(each.path) for each in sources):
        raise Undecidable(f"the PATH of {daemon.unit.name} may come from a file that only a boot creates")
    folders = tuple(each for each in given.value.text.split(":") if each.startswith("/")) if given else ()
    return folders or (BINARY_FOLDERS if daemon.launch.program.startswith("/opt/bin/") else SYSTEMD_PATH)


def follow(machine: Machine, reference: Reference) -> Target:
    """Raises Unreadable when we may not look."""
    found = [(path, entry) for path in reference.candidates if (entry := machine.files.stat(path))]
    if not found:
        return Target(reference, None)
    usable = (each for each in found if each[1].kind == "file" and (each[1].mode & 0o111 or reference.takes_first_file))
    path, entry = next(usable, found[0])
    return Target(reference, path, _flaw(machine, reference.kind, path, entry))


def _flaw(machine: Machine, kind: Kind, path: str, entry: Entry) -> str | None:
    if kind == "folder":
        return None if entry.kind == "dir" else "is not a folder"
    if entry.kind != "file":
        return "is a folder" if entry.kind == "dir" else None if kind == "file" else "is not a regular file"
    if kind == "program":
        return _program_flaw(machine, path, entry)
    if kind != "file" and not entry.size:
        return "is empty"
    if kind == "certificate" and not certificates_in(machine.files, path):
        return "holds no certificate in PEM form"
    if kind == "key" and keeps_contents(machine) and KEY_MARK not in (machine.files.summary(PEM, path) or ""):
        return "holds no private key in PEM form"
    return _json_flaw(machine.files, path) if kind == "json" else None


def _json_flaw(files: Files, path: str) -> str | None:
    try:
        json_file.parse(files.summary(OUTLINE, path) or "", path, first_value_only=True)
    except Unreadable:
        raise
    except FileProblem as problem:
        return f"is not valid JSON at line {problem.line}"
    return None


def certificates_in(files: Files, path: str) -> list[Certificate]:
    return find_certificates((files.summary(PEM, path) or "").encode()) if files.is_file(path) else []


def keeps_contents(machine: Machine) -> bool:
    """False for a copy of a node that has only the names of programs and keys: there even init and sh are empty."""
    return any(entry and entry.size for entry in map(machine.files.stat, _OWN_PROGRAMS))


def _header(files: Files, path: str) -> list[str]:
    entry = files.stat(path)
    runnable = entry and entry.kind == "file" and entry.mode & 0o111
    return ((files.summary(PROGRAM, path) or "") if runnable else "").split(" ")


def _processors(machine: Machine, paths: tuple[str, ...]) -> Iterator[str]:
    for form, *details in (_header(machine.files, path) for path in paths):
        if form == "elf":
            yield _PROCESSORS.get(details[0], f"machine {details[0]}")


def _program_flaw(machine: Machine, path: str, entry: Entry) -> str | None:
    if not entry.mode & 0o111:
        return "is not executable"
    ours = next(_processors(machine, (*_OWN_PROGRAMS, *machine.facts["programs"].values())), None)
    theirs = next(_processors(machine, (path,)), None)
    if ours and theirs and ours != theirs:
        return f"is built for {theirs} processors, and this system is for {ours}"
    if not keeps_contents(machine):
        return None
    if not entry.size:
        return "is empty"
    form, *details = _header(machine.files, path)
    if form in ("cut", "other"):
        return "is cut short" if form == "cut" else "is neither a compiled program nor a script that starts with #!"
    if details and details[-1].endswith("\r"):
        return "is a script with Windows line ends"
    if details and details[-1] and not machine.files.exists(details[-1]):
        return f"needs {details[-1]}, which does not exist"
    return None


def helper_version(machine: Machine, path: str | None) -> Version | None:
    """Of runc, crun, conmon, a shim or a CNI plugin, where its package or its bytes tell."""
    known = machine.known_fact(HELPER_VERSIONS) or {}
    return parse_version(known.get(machine.files.resolve(path), "")) if path else None

"""A program started as nobody, with no network, in a root of its own that lives in memory.

It sees the system's programs and libraries, read-only, and the files that it is given, at their real paths.
"""

from __future__ import annotations

import ctypes
import os
import resource
import signal
from typing import Mapping, NamedTuple, NoReturn, Sequence

NOBODY = 65534
CANNOT_ENTER = 125
_SHARED = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/sys")
_DEVICES = ("/dev/null", "/dev/urandom")
# The new root covers this folder, in the sandbox's own mounts only, so that nothing is made on the node.
_ROOT = "/run"
_ACCOUNTS = {
    "/etc/passwd": b"root:x:0:0::/:/bin/false\nnobody:x:65534:65534::/:/bin/false\n",
    "/etc/group": b"root:x:0:\nnobody:x:65534:\n",
}
# sched.h, mount.h and prctl.h.
_NEW_MOUNTS_IPC_PIDS_AND_NETWORK = 0x20000 | 0x8000000 | 0x20000000 | 0x40000000
_READ_ONLY, _NO_SETUID, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1, 2, 32, 4096, 16384, 1 << 18
_SET_PARENT_DEATH_SIGNAL, _SET_NO_NEW_PRIVILEGES = 1, 38


class Command(NamedTuple):
    argv: Sequence[str]  # the first is an absolute path
    environment: Mapping[str, str]
    folder: str
    files: Mapping[str, bytes]
    folders: Sequence[str]


def start(command: Command, errors: int) -> int:
    """Gives the process that ends with the program and takes it along when killed. Its errors go to a descriptor."""
    keeper = os.fork()
    if keeper:
        return keeper
    try:
        os.dup2(errors, 2)
        for unused in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), unused)
        _call("prctl", _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
        _call("unshare", _NEW_MOUNTS_IPC_PIDS_AND_NETWORK)
        first = os.fork()
        if not first:
            _enter(command)
        status = os.waitpid(first, 0)[1]
        os._exit(os.WEXITSTATUS(status) if os.WIFEXITED(status) else CANNOT_ENTER)
    except (OSError, ValueError) as error:
        os.write(2, f"{error}\n".encode(errors="replace"))
    finally:  # A child must never return into the module.
        os._exit(CANNOT_ENTER)


def _call(name: str, *arguments: int | bytes | None) -> None:
    wide = (ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments)
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*wide):
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")


def _mount(source: str, path: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    _call("mount", source.encode(), os.fsencode(path), kind.encode(), flags, options.encode())


def _enter(command: Command) -> NoReturn:
    _mount("none", "/", flags=_RECURSIVE | _PRIVATE)
    program = os.path.realpath(command.argv[0])
    paths = (*_SHARED, *_DEVICES, program)
    shared = {path: os.open(path, os.O_PATH) for path in paths if os.path.exists(path)}
    _mount("tmpfs", _ROOT, "tmpfs", _NO_SETUID, f"size=256m,mode=0755,uid={NOBODY}")
    given = _fill(command, shared)
    for path, descriptor in shared.items():
        if not _is_shared(path):  # The program may be there already.
            _mount(f"/proc/self/fd/{descriptor}", _ROOT + path, flags=_BIND | _RECURSIVE)
            _mount("none", _ROOT + path, flags=_REMOUNT | _BIND | _READ_ONLY | _NO_SETUID)
    _mount("proc", f"{_ROOT}/proc", "proc", _READ_ONLY | _NO_SETUID)
    os.chroot(_ROOT)
    os.chdir("/")
    for path in filter(_is_shared, given):
        _mount(f"/proc/self/fd/{given[path]}", path, flags=_BIND)
    os.chdir(command.folder)
    os.setsid()
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("prctl", _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
    os.closerange(3, 1024)
    os.execve(program, list(command.argv), command.environment)


def _is_shared(path: str) -> bool:
    return path.startswith(tuple(f"{folder}/" for folder in _SHARED))


def _fill(command: Command, shared: Mapping[str, int]) -> dict[str, int]:
    """Makes the files and the mount points, as nobody's. The new root has no link yet, so none leads out of it."""
    is_folder = {path: os.path.isdir(f"/proc/self/fd/{descriptor}") for path, descriptor in shared.items()}
    files = {**{path: b"" for path in shared if not is_folder[path]}, **_ACCOUNTS, **command.files}
    folders = [*filter(is_folder.get, shared), "/proc", "/tmp", command.folder, *command.folders]
    os.umask(0o022)
    os.seteuid(NOBODY)
    for folder in (*folders, *map(os.path.dirname, files)):
        os.makedirs(_ROOT + os.path.normpath(f"/{folder}"), exist_ok=True)
    for path, data in files.items():
        with open(_ROOT + os.path.normpath(f"/{path}"), "wb") as stream:
            stream.write(data)
    os.seteuid(0)
    return {path: os.open(_ROOT + os.path.normpath(f"/{path}"), os.O_PATH) for path in command.files}

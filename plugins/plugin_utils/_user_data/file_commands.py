"""Programs that print text or change files.

Each gives its standard output when that is known, and raises Undecidable for a use that we do not follow.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from ...module_utils._core.errors import NodereadyError, Undecidable
from ...module_utils._fs.files import to_bytes
from .._components.cluster.static_pods import USUAL_FOLDER
from .call import Call, known_path
from .harmless import only_prints
from .parts import LATER
from .sed import substitute

MAX_JOINED_FILES = 10
# The options that name the file to download into.
_DOWNLOADS_TO = {"curl": r"-[a-zA-Z]*o|--output", "wget": r"-[a-zA-Z]*O|--output-document"}


def _lose_sight_of(call: Call, paths: Iterable[str]) -> None:
    for path in paths:
        with suppress(NodereadyError):
            call.write(path, None)


@contextmanager
def _changing(call: Call, paths: list[str]) -> Iterator[None]:
    """When a command cannot be followed, its files must not be judged by what they held before."""
    try:
        yield
    except Undecidable:
        _lose_sight_of(call, paths)
        raise


def _echo(call: Call) -> str | None:
    words = call.arguments
    # dash's echo reads backslashes and bash's does not.
    if any("\\" in word for word in words) or words[:1] in (["-e"], ["-E"], ["-ne"], ["-en"]):
        return None
    return " ".join(words[1:]) if words[:1] == ["-n"] else " ".join(words) + "\n"


def _printf(call: Call) -> str | None:
    words = call.arguments
    if words[:1] == [r"%s\n"]:
        return "\n".join(words[1:]) + "\n"
    if len(words) != 1 or re.search(r"%|\\[^nt]", words[0]):
        return None
    return words[0].replace(r"\n", "\n").replace(r"\t", "\t")


def _cat(call: Call) -> str | None:
    if not call.arguments:
        return call.stdin
    is_used = call.command.outputs or call.command.after == "|"
    if is_used and not call.options and len(call.operands) <= MAX_JOINED_FILES:
        with suppress(NodereadyError):
            return "".join(call.files.read_text(known_path(path)) or "" for path in call.operands)
    return None


def _tee(call: Call) -> str | None:
    for path in call.operands:
        call.write(path, call.stdin, append=bool({"-a", "--append"} & set(call.options)))
    return call.stdin


def _touch(call: Call) -> None:
    call.require()
    for path in (path for path in call.operands if not call.files.exists(known_path(path))):
        call.write(path, "")


def _mkdir(call: Call) -> None:
    for path in call.operands:
        with suppress(NodereadyError):
            call.files.make_folder(known_path(path))


def _is_file(call: Call, word: str) -> bool:
    with suppress(Undecidable):
        return call.files.is_file(known_path(word)) or word in call.files.fetched
    return False


def _rm(call: Call) -> None:
    with _changing(call, [path for path in call.operands if _is_file(call, path)]):
        call.require("-f", "-r", "-rf", "-fr", "-v")
    for path in map(known_path, call.operands):
        call.files.delete(path, call.origin)


def _targets(call: Call) -> list[str]:
    """The files that cp, mv, ln or install makes, but for whole directories."""
    values = call.values_of(r"-[a-zA-Z]*[mog]") if call.name == "install" else []
    *sources, last = [word for word in call.operands if word not in values] or [""]
    if any(re.match(r"-[a-zA-Z]*t|--target", option) for option in call.options):
        return []
    if call.name == "cp" and any(re.match(r"-[a-zA-Z]*[rRa]|--recursive|--archive", each) for each in call.options):
        sources = [source for source in sources if _is_file(call, source)]
    if last.endswith("/") or call.files.is_dir(known_path(last)):
        return [posixpath.join(last, posixpath.basename(source)) for source in sources]
    return [last] if sources else []


def _cp(call: Call) -> None:
    with _changing(call, targets := _targets(call)):
        call.require("-f", "-p", "-v", operands=2)
    text = None
    with suppress(NodereadyError):
        text = call.files.read_text(known_path(call.operands[0]))
    call.write(targets[0], text)


def _mv(call: Call) -> None:
    _cp(call)
    call.files.delete(known_path(call.operands[0]), call.origin)


def _ln(call: Call) -> None:
    with _changing(call, targets := _targets(call)):
        call.require("-s", "-f", "-sf", "-fs", operands=2)
        if LATER in call.operands[0] or not any("s" in option for option in call.options):
            raise Undecidable(call.name)
    call.files.link(known_path(targets[0]), call.operands[0], call.origin)


def _install(call: Call) -> None:
    _lose_sight_of(call, [] if {"-d", "--directory"} & set(call.options) else _targets(call))
    raise Undecidable(call.name)


def _envsubst(call: Call) -> str | None:
    return None if call.stdin is None else re.sub(r"\$(?:[A-Za-z_]\w*|\{\w+\})", LATER, call.stdin)


def _download(call: Call) -> None:
    if only_prints(call):
        return
    _lose_sight_of(call, call.values_of(_DOWNLOADS_TO[call.name]))
    raise Undecidable(call.name)


def _sed(call: Call) -> None:
    if not any(re.match(r"-[Ernsuz]*i|--in-place", option) for option in call.options) or not call.operands[1:]:
        return
    count = max(call.options.count("-e"), 1)
    scripts, paths = call.operands[:count], call.operands[count:]
    with _changing(call, [path for path in paths if _is_file(call, path)]):
        call.require_only("-i", "-e", "-E", "-r", "-Ei", "-ri", "-i.bak", operands=count + 1)
        (path,) = paths
        if not call.certain and not _is_own_manifest(call, path):
            raise Undecidable(path)
        if path in call.files.fetched:
            raise Undecidable(path)
        if (text := call.files.read_text(known_path(path))) is not None:
            edited = text
            for script in scripts:
                edited = substitute(script, edited, extended=bool({"-E", "-r", "-Ei", "-ri"} & set(call.options)))
            call.files.put(path, to_bytes(edited if call.certain else _either(text, edited)), call.origin)


def _is_own_manifest(call: Call, path: str) -> bool:
    """kube-vip's, which Cluster API's templates edit on the first control plane only."""
    return posixpath.dirname(path) == USUAL_FOLDER and call.files.writer_of(path) is not None


def _either(old: str, new: str) -> str:
    """The text that two outcomes share. The rest of a line in which they differ is known only at boot."""
    if old.count("\n") != new.count("\n"):
        raise Undecidable("sed")
    pairs = zip(old.split("\n"), new.split("\n"), strict=True)
    return "\n".join(one if one == other else posixpath.commonprefix([one, other]) + LATER for one, other in pairs)


FILE_COMMANDS: dict[str, Callable[[Call], str | None]] = {
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
    "tee": _tee,
    "touch": _touch,
    "mkdir": _mkdir,
    "rm": _rm,
    "cp": _cp,
    "mv": _mv,
    "ln": _ln,
    "install": _install,
    "sed": _sed,
    "envsubst": _envsubst,
    **dict.fromkeys(_DOWNLOADS_TO, _download),
}

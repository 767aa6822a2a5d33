"""Changing a daemon's flags where they were typed: in a unit, a drop-in or an environment file.

Quoting can be layered three deep, so each edit is tried on a copy and kept only if systemd would then
give the daemon exactly the intended arguments.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from ....module_utils._core.errors import NodereadyError, Refusal
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._systemd.commands import bare_variable
from ....module_utils._systemd.traced import Traced
from ....module_utils._systemd.unit_file import parse_unit_file
from ....module_utils._systemd.units import ADMIN_FOLDER
from ..systemd.render import HEADER
from .daemon import Daemon
from .flags import Flag

OVERRIDE_NAME = "zz-nodeready-flags.conf"
# These characters mean the same under every kind of quoting, but for %, which a unit file needs doubled.
_PLAIN = re.compile(r"[\w@+=:,./<%*-]*", re.ASCII)

Attempt = Callable[[Snapshot], None]


def set_flag_value(daemon: Daemon, flag: Flag, value: str) -> None:
    """Edits `daemon.files`, as do the others here; resolve the daemon again afterwards."""
    _require_plain(flag.name, value)
    word, old = flag.words[-1], flag.value or ""
    wanted = _arguments(daemon)
    if len(flag.words) == 1 and "=" not in word.text:
        part, text = word, f"{word.text}={value}"
    elif old:
        part, text = word.cut(len(word.text) - len(old)), value
    else:
        part, text = word, word.text + value
    wanted[flag.index + len(flag.words) - 1] = word.text[: len(word.text) - len(part.text)] + text
    _first_that_works(daemon, _replacements(daemon, part, text), wanted, f"change --{flag.name} at {flag.origin}")


def remove_flag(daemon: Daemon, flag: Flag) -> None:
    wanted = _arguments(daemon)
    del wanted[flag.index : flag.index + len(flag.words)]
    whole = Traced("", (spot for word in flag.words for spot in word.spots))
    # With `--flag=${VALUE}`, the text to remove is in the unit and the value is elsewhere.
    typed = Traced("", (spot for spot in whole.spots if spot[:2] == whole.spots[0][:2]))
    attempts = (attempt for each in (whole, typed) for attempt in _removals(daemon, each))
    _first_that_works(daemon, attempts, wanted, f"remove --{flag.name} from {flag.origin}")


def add_flag(daemon: Daemon, name: str, value: str, variable: str, keep_out_of: tuple[str, ...] = ()) -> None:
    """Appends to `variable` when the command line ends with it, else to the command line itself."""
    _require_plain(name, value)
    word = f"--{name}={value}"
    attempts = _additions(daemon, word, variable, keep_out_of)
    _first_that_works(daemon, attempts, [*_arguments(daemon), word], f"add --{name} to {daemon.unit.name}")


def _require_plain(name: str, value: str) -> None:
    if not _PLAIN.fullmatch(value):
        raise Refusal(f"the flag --{name} decides this setting, and the new value needs quoting; edit the flag by hand")


def _arguments(daemon: Daemon) -> list[str]:
    return [word.text for word in daemon.launch.arguments]


def _surroundings(daemon: Daemon) -> tuple[object, ...]:
    """What an edit of flags must leave alone."""
    free = ("ExecStart", "Environment")
    directives = [each[:3] for file in daemon.unit.files for each in file.directives if each.key not in free]
    variables = {name for name, variable in daemon.service.variables.items() if "-" not in variable.value.text}
    used = {bare_variable(word) for word in daemon.service.commands[0].words}
    return daemon.launch.program, directives, len(daemon.service.commands), variables - used


def _first_that_works(daemon: Daemon, attempts: Iterable[Attempt], wanted: list[str], goal: str) -> None:
    before = _surroundings(daemon)
    for attempt in attempts:
        trial = daemon.files.copy()
        try:
            attempt(trial)
            after = daemon.on(trial)
            if _arguments(after) == wanted and _surroundings(after) == before:
                daemon.files.adopt(trial)
                return
        except NodereadyError:
            continue
    raise Refusal(f"cannot {goal} without changing something else; edit it by hand")


def _splice(daemon: Daemon, path: str, start: int, end: int, text: str) -> Attempt:
    def attempt(files: Snapshot) -> None:
        old = files.read_text(path) or ""
        in_unit = any(file.path == path for file in daemon.unit.files)
        new = old[:start] + (text.replace("%", "%%") if in_unit else text) + old[end:]
        if files.is_vendor(path) or path.startswith("/run/systemd/generator"):
            _override(daemon, files, path, new, start)
        else:
            files.write(path, new)

    return attempt


def _override(daemon: Daemon, files: Snapshot, path: str, edited: str, offset: int) -> None:
    """A package owns the file, so the edited directive goes into a drop-in under /etc."""
    earlier = [each for each in parse_unit_file(edited, path).directives if each.pieces[0].start <= offset]
    if not earlier or earlier[-1].key not in ("ExecStart", "Environment"):
        raise Refusal(f"{path} belongs to a package")
    reset = "ExecStart=\n" if earlier[-1].key == "ExecStart" else ""
    _append_override(daemon, files, f"{reset}{earlier[-1].key}={earlier[-1].value}\n")


def _append_override(daemon: Daemon, files: Snapshot, lines: str) -> None:
    path = f"{ADMIN_FOLDER}/{daemon.unit.name}.d/{OVERRIDE_NAME}"
    files.write(path, (files.read_text(path) or HEADER + "[Service]\n") + lines)


def _span(part: Traced) -> tuple[str, int, int] | None:
    if not part.spots or len({spot.path for spot in part.spots}) > 1:
        return None
    return part.spots[0].path, part.spots[0].start, part.spots[-1].end


def _replacements(daemon: Daemon, part: Traced, text: str) -> Iterator[Attempt]:
    span = _span(part)
    if span is None:
        return
    path, start, end = span
    yield _splice(daemon, path, start, end, text)
    # Quotes may open or close inside the old value; keep them.
    quotes = "".join(re.findall(r"""\\*["']""", (daemon.files.read_text(path) or "")[start:end]))
    yield _splice(daemon, path, start, end, text + quotes)


def _removals(daemon: Daemon, part: Traced) -> Iterator[Attempt]:
    span = _span(part)
    if span is None:
        return
    path, first, last = span
    text = daemon.files.read_text(path) or ""
    opening = first - len(re.findall(r"""(?:\\*["'])*$""", text[max(first - 8, 0) : first])[0])
    closing = last + len(re.findall(r"""^(?:\$\{\w+\})?(?:\\*["'])*""", text[last : last + 200])[0])
    ends = dict.fromkeys((last, min(last + 1, closing), min(last + 2, closing), closing))
    for start, end in ((s, e) for s in dict.fromkeys((first, max(first - 1, opening), opening)) for e in ends):
        line_start = text.rfind("\n", 0, start) + 1
        if not text[line_start:start].strip():
            continued = re.match(r"[ \t]*\\\r?\n", text[end:])
            joined = re.search(r"[ \t]*\\\r?\n$", text[max(line_start - 80, 0) : line_start])
            if continued:
                yield _splice(daemon, path, line_start, end + continued.end(), "")
            elif joined:
                yield _splice(daemon, path, line_start - len(joined.group()), end, "")
        if text[end : end + 1] == " " and text[start - 1] != " ":
            yield _splice(daemon, path, start, end + 1, "")
        yield _splice(daemon, path, start - (text[start - 1] == " "), end, "")


def _additions(daemon: Daemon, word: str, name: str, keep_out_of: tuple[str, ...]) -> Iterator[Attempt]:
    service = daemon.service
    variable = service.variables.get(name)
    if variable and variable.value.spots and variable.origin.path not in keep_out_of:
        last = variable.value.spots[-1]
        yield _splice(daemon, last.path, last.end, last.end, " " + word)
    elif variable and variable.assignment and variable.origin.path not in keep_out_of:
        yield _splice(daemon, variable.assignment.path, variable.assignment.start, variable.assignment.end, word)
    elif variable is None:
        for source in reversed(service.environment_files):
            if source.path.startswith("/etc/") and source.path not in keep_out_of and "*" not in source.path:
                old = daemon.files.read_text(source.path) or ""
                gap = "\n" if old and not old.endswith("\n") else ""
                yield _splice(daemon, source.path, len(old), len(old), f"{gap}{name}={word}\n")
    line = service.commands[0].directive
    end = line.traced().spots[-1].end
    yield _splice(daemon, line.path, end, end, " " + word)

"""The variables that systemd gives every service. Source: systemd-system.conf(5) and systemd.exec(5)."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ....module_utils._collect.paths import Paths
from ....module_utils._fs.files import Files
from ....module_utils._host.conf_files import conf_files
from ....module_utils._host.kernel import CommandLine
from ....module_utils._systemd.service import Service, Variable, read_environment
from ....module_utils._systemd.traced import trace
from ....module_utils._systemd.unit_file import parse_unit_file
from ....module_utils._systemd.units import Unit

_MAIN_FILE, _FOLDER = "/etc/systemd/system.conf", "systemd/system.conf.d"
PREFETCH = Paths(read=(_MAIN_FILE,), conf=(_FOLDER,))
_SET_BY_HAND = "systemctl set-environment"
# systemd sets these itself.
_OWN = re.compile(r"PATH|LANG|LANGUAGE|LC_\w+")


def configured(files: Files, command_line: CommandLine | None) -> dict[str, Variable]:
    """`DefaultEnvironment=`, and over it the kernel's `systemd.setenv=`."""
    scratch = Service(Unit("init.scope", "loaded"))
    for path in (_MAIN_FILE, *conf_files(files, _FOLDER)):
        text = files.read_text(path) or ""
        for each in parse_unit_file(text, path).directives if "DefaultEnvironment" in text else ():
            if (each.section, each.key) == ("Manager", "DefaultEnvironment"):
                read_environment(scratch, each)
    words = command_line.words if command_line else ()
    given = (word.removeprefix("systemd.setenv=") for word in words if word.startswith("systemd.setenv="))
    return scratch.variables | _variables(
        (each.strip('"').partition("=")[::2] for each in given), "the kernel command line"
    )


def set_by_hand(shown: Iterable[str], from_files: dict[str, Variable]) -> dict[str, Variable]:
    """What the lines of `systemctl show-environment` hold beyond the files. It lasts until the next reboot."""
    pairs = ((name, _unquoted(text)) for name, _, text in (line.partition("=") for line in shown))
    usual = {name: variable.value.text for name, variable in from_files.items()}
    return _variables(
        (pair for pair in pairs if not _OWN.fullmatch(pair[0]) and usual.get(pair[0]) != pair[1]), _SET_BY_HAND
    )


def _unquoted(text: str) -> str:
    """systemctl prints a value with a space or a quote as $'...'."""
    if not text.startswith("$'"):
        return text
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), text[2:-1])


def _variables(pairs: Iterable[tuple[str, str]], place: str) -> dict[str, Variable]:
    values = {name: trace(text, place, 0, 0) for name, text in pairs if name}
    return {name: Variable(value, value.origin) for name, value in values.items()}

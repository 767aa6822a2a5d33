"""Faults that one unit file or drop-in shows by itself."""

from __future__ import annotations

from typing import Iterator

from .._core.findings import Finding, Rule
from .._core.origin import Origin
from .directives import SECTIONS, closest, home_of, sections_of
from .unit_file import Directive, UnitFile

BROKEN_FILE = Rule(
    "unit.broken_file",
    "error",
    "systemd cannot read a unit file, a drop-in or an environment file to its end.",
    "Correct the line, then run `systemctl daemon-reload`.",
)
IGNORED_LINE = Rule(
    "unit.ignored_line",
    "warning",
    "systemd skips a line: it is outside any section, has no `=`, or assigns to an invalid variable name.",
    "Correct or remove the line. A continued line needs a backslash as its very last character.",
)
WRONG_SECTION = Rule(
    "unit.wrong_section",
    "warning",
    "A directive is in a section where systemd ignores it.",
    "Move the line to the section named. If you do that with `systemd_dropin`, the result is checked for cycles.",
)
MISSPELT_KEY = Rule(
    "unit.misspelt_key",
    "warning",
    "systemd ignores a key that closely resembles a real directive.",
    "Correct the spelling; directives are case-sensitive.",
)


def lint_unit_file(file: UnitFile, unit: str) -> Iterator[Finding]:
    if file.fatal:
        message = f"systemd stops reading {file.path} here: {file.fatal.cause}."
        yield BROKEN_FILE.found(message, Origin(file.path, file.fatal.line))
    for problem in file.skipped:
        yield IGNORED_LINE.found(f"systemd skips this line: {problem.cause}.", Origin(file.path, problem.line))
    for directive in file.directives:
        yield from _lint_directive(directive, unit)


def _lint_directive(directive: Directive, unit: str) -> Iterator[Finding]:
    section, key = directive.section, directive.key
    if section.startswith("X-") or key.startswith("X-") or (section in sections_of(unit) and key in SECTIONS[section]):
        return
    home = home_of(key, unit)
    if home:
        message = f"systemd ignores {key}= under [{section}]; it belongs under [{home}]."
        yield WRONG_SECTION.found(message, directive.origin, subject=key)
        return
    # A key that resembles nothing may be a directive newer than our table.
    meant = closest(key, unit)
    if meant and not (key.startswith(meant) and key[len(meant)].isupper()):
        yield MISSPELT_KEY.found(f"systemd ignores {key}=; the directive is {meant}=.", directive.origin, subject=key)

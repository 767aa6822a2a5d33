"""The command line of a daemon that reads it with urfave/cli, as containerd and CRI-O do."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Mapping

from ...module_utils._core.findings import Finding, Rule, Unknown
from .._components.base.daemon import Daemon
from .._formats.go_values import FALSE, TRUE, integer, seconds

_FITS: dict[str, tuple[Callable[[str], bool], str]] = {
    "bool": (lambda text: text in TRUE + FALSE, "true or false"),
    "duration": (lambda text: seconds(text) is not None, "a duration such as 90s"),
    **dict.fromkeys(("int", "int64", "uint64"), (lambda text: integer(text) is not None, "a number")),
}


def judge_flags(daemon: Daemon, rule: Rule, types: Mapping[str, str]) -> Iterator[Finding | Unknown]:
    """`types` has each flag of this release."""
    if daemon.embedded or daemon.service.missing_files:
        return
    stops = f"{daemon.name} {daemon.require_version()} does not start"
    for flag in daemon.flags.flags:
        name = flag.name.partition(" ")[0][:60]
        fits, wanted = _FITS.get(types.get(flag.name, ""), (lambda _: True, ""))
        if flag.name not in types and daemon.is_newer_than_known:
            reason = f"whether {daemon.name} {daemon.version} has the flag at {flag.origin} is not known"
            yield Unknown(f"{daemon.key}.arguments", reason)
        elif flag.name not in types:
            hint = "".join(f"; is it --{each}?" for each in difflib.get_close_matches(name, types, n=1))
            yield rule.found(f"{stops} with the unknown flag --{name}{hint or '.'}", flag.origin, subject=name)
        elif flag.value is None or not fits(flag.value):
            yield rule.found(f"{stops}: --{name} must be given {wanted or 'a value'}.", flag.origin, subject=name)
    for word in daemon.flags.positional[:1]:
        if word.text:
            yield rule.found(f"{stops}: it gets a word that is not a flag.", word.origin)

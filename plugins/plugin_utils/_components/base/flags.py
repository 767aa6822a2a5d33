"""Command lines as Go's flag libraries read them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ....module_utils._core.origin import Origin, Setting
from ....module_utils._systemd.traced import Traced


@dataclass(frozen=True)
class FlagSyntax:
    switches: Collection[str] = ()  # flags that take no value unless it is attached with =
    short: Mapping[str, str] = field(default_factory=dict)
    # Go's own flag package and urfave/cli read -config as --config, and stop at the first other word.
    go_style: bool = False
    underscores_as_dashes: bool = False


@dataclass(frozen=True)
class Flag:
    name: str
    value: str | None  # "true" for a bare switch; None when the command line ends where a value is due
    index: int  # of its first word among the arguments
    words: tuple[Traced, ...]

    @property
    def origin(self) -> Origin:
        return self.words[0].origin


@dataclass(frozen=True)
class Flags:
    flags: tuple[Flag, ...] = ()
    positional: tuple[Traced, ...] = ()

    def every(self, name: str) -> list[Flag]:
        return [flag for flag in self.flags if flag.name == name]

    def last(self, name: str) -> Flag | None:
        return next((flag for flag in reversed(self.flags) if flag.name == name), None)

    def value(self, name: str) -> str | None:
        flag = self.last(name)
        return flag.value if flag else None

    def setting(self, name: str, over: Setting | None = None) -> Setting | None:
        """The last value of a flag, laid over its earlier values and `over`."""
        for flag in self.every(name):
            over = Setting(flag.value, flag.origin).over(over)
        return over


def as_text(value: object) -> str:
    """A plain value as a flag or a variable spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_flags(words: list[Traced], syntax: FlagSyntax) -> Flags:
    flags, positional = [], []
    at = 0
    while at < len(words):
        text, start = words[at].text, at
        at += 1
        is_flag = text.startswith("-") and text != "-"
        if text == "--" or (syntax.go_style and not is_flag):
            positional += words[at if text == "--" else start :]
            break
        if not is_flag:
            positional.append(words[start])
            continue
        name, value = _split(text, syntax)
        if value is None and name in syntax.switches:
            value = "true"
        elif value is None and at < len(words):
            value, at = words[at].text, at + 1
        flags.append(Flag(name, value, start, tuple(words[start:at])))
    return Flags(tuple(flags), tuple(positional))


def _split(text: str, syntax: FlagSyntax) -> tuple[str, str | None]:
    if text.startswith("--") or syntax.go_style:
        name, equals, value = text.removeprefix("-").removeprefix("-").partition("=")
        name = syntax.short.get(name, name) if syntax.go_style else name
        return name.replace("_", "-") if syntax.underscores_as_dashes else name, value if equals else None
    return syntax.short.get(text[1], "-" + text[1]), text[2:].removeprefix("=") if text[2:] else None

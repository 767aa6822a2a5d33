"""Keys, feature gates and flags as gofmt lays their declarations out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_COMMENT = re.compile(r"(?m)^\s*//.*\n|[ \t]//[^`\"\n]*$")
_STRUCT = re.compile(r"(?ms)^type (\w+) struct \{\n(.*?)^\}")
_INNER_STRUCT = re.compile(r"struct ?\{([^{}]*)\}")
_ALIAS = re.compile(r"(?m)^type (\w+) (?:= )?(?!struct|interface|func)(\S+)$")
_FIELD = re.compile(r"\s*(?:(\w+)\s+)?([^\s`]+)\s*(?:`(.*)`)?\s*")
_PLAIN = re.compile(r"string|bool|u?int(?:16|32|64)?|float64")
# Types that decode themselves.
_SPECIAL = {
    "metav1.Duration": "duration",
    "time.Duration": "duration or nanoseconds",
    "TimeOrMetaDuration": "duration or nanoseconds",
    "resource.Quantity": "quantity",
    "resource.QuantityValue": "quantity",
    "metav1.Time": "string",
}
_SPECS = re.compile(r"(?m)^\t+(?:\w+\.)?(\w+):\s+\{(?:\n((?:\s*\{Version:.*\n)+)|(.*Default: .*))")
_NEEDS = re.compile(r"(?m)^\t(?:\w+\.)?(\w+):\s+\{([\w\s,.()]+)\},")


class Types:
    """The types that some files declare, without their packages' names."""

    def __init__(self, texts: Iterable[str], tag: str) -> None:
        text = _COMMENT.sub("", "\n".join(texts))
        self.tag = tag
        self.aliases = dict(_ALIAS.findall(text))
        self.structs: dict[str, list[str]] = {}
        for name, body in _STRUCT.findall(text):
            self.structs.setdefault(name, []).append(body)

    def keys(self, name: str, above: str = "") -> Iterator[tuple[str, str]]:
        """Each dotted key under a struct, with its type. `*` stands for the members of a list or a map."""
        # Packages share names such as Config. The one that a file can hold has tags.
        body = max(self.structs[name], key=lambda each: each.count(f'{self.tag}:"'))
        while _INNER_STRUCT.search(body):
            body = _INNER_STRUCT.sub(self._name_inner, body)
        for field in filter(None, map(_FIELD.fullmatch, body.splitlines())):
            key = re.search(rf'{self.tag}:"([^",]*)', field[3] or "")
            bare = field[2].lstrip("*").rpartition(".")[2]
            if key and key[1] not in ("", "-"):
                yield from self._typed(above + key[1], field[2])
            elif not field[1] and bare in self.structs and bare != name:
                yield from self.keys(bare, above)

    def _name_inner(self, match: re.Match[str]) -> str:
        name = f"Inner{len(self.structs)}"
        self.structs[name] = [match[1]]
        return name

    def _typed(self, key: str, go_type: str) -> Iterator[tuple[str, str]]:
        """A leading * stays on a plain type: such a key keeps a zero, where others get their default instead."""
        name = go_type.lstrip("*")
        pointer, bare = go_type.removesuffix(name), name.rpartition(".")[2]
        if member := re.fullmatch(r"(?:\[\]|map\[[\w.]+\])(.+)", name):
            yield key, "list" if name.startswith("[") else "map"
            yield from self._typed(f"{key}.*", member[1].lstrip("*"))
        elif name in _SPECIAL or _PLAIN.fullmatch(name):
            yield key, pointer + _SPECIAL.get(name, name)
        elif bare == "Quantity":
            yield key, "quantity"
        elif bare in self.structs:
            yield key, "struct"
            yield from self.keys(bare, f"{key}.")
        elif bare in self.aliases:
            yield from self._typed(key, pointer + self.aliases[bare])
        else:
            yield key, "any"


class Gates(NamedTuple):
    states: dict[str, str]  # such as "beta on" and "ga off locked"
    needs: dict[str, str]  # the gates that must be on with it


def gates(texts: Iterable[str], minor: int) -> Gates:
    text = _COMMENT.sub("", "\n".join(texts))
    names = dict(re.findall(r'(\w+)\s+(?:\w+\.)?Feature = "(\w+)"', text))
    constants = dict(re.findall(r"(\w+) = (true|false)\n", text))
    states = {}
    for constant, versioned, plain in _SPECS.findall(text):
        reached = [spec for spec in versioned.splitlines() if _applies(spec, minor)] if versioned else [plain]
        for spec in reached[-1:]:
            default, stage = (_value(spec, name) for name in ("Default", "PreRelease"))
            words = [stage.lower(), {"true": "on", "false": "off"}[constants.get(default, default)]]
            states[names.get(constant, constant)] = " ".join(words + ["locked"] * ("LockToDefault: true" in spec))
    needs = {
        names.get(constant, constant): " ".join(
            names.get(each, each) for each in re.findall(r"(\w+)\)?(?:,|$)", listed)
        )
        for constant, listed in _NEEDS.findall(text)
        if listed.strip()
    }
    return Gates(states, needs)


def _applies(spec: str, minor: int) -> bool:
    """By default a program stays compatible with the release before it."""
    since, *compatible = map(int, re.findall(r'MustParse\("1\.(\d+)"\)', spec))
    return since <= minor and all(each < minor for each in compatible)


def _value(spec: str, name: str) -> str:
    found = re.search(rf"\b{name}: (?:\w+\.)?(\w+)", spec)
    if found is None:
        raise SystemExit(f"a feature gate's declaration has no {name}: {spec.strip()}")
    return found[1]


def cli_flags(texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The flags that urfave/cli gets, with their types. Each other name of a flag has the type `=FLAG`."""
    declared = r"(?ms)^\t\t&?cli\.(\w+)Flag\{\n(.*?)^\t\t\},"
    for kind, body in re.findall(declared, "\n".join(texts)):
        lines = re.findall(r"(?m)^\t\t\t(?:Name|Aliases):(.*)", body)
        name, *others = re.findall(r"[\w-]+", " ".join(re.findall(r'"(.*?)"', " ".join(lines))))
        yield name, {"StringSlice": "strings"}.get(kind, kind.lower())
        yield from ((other, f"={name}") for other in others)

"""Where a TOML, YAML or JSON file may hold secrets: each value is judged as the setting that its keys name."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ...module_utils._core.errors import NodereadyError
from ...module_utils._secrets.words import random_runs
from .._components.containerd import schema
from .._components.docker import options as docker_options
from .._components.kubelet import keys as kubelet_keys
from .._formats import json_file, toml_file, yaml_file
from .._formats.document import BOM, Document, Span
from .kinds import Kind, Name, is_flag, kind_of
from .lines import hidden_lines
from .values import Hidden, Why, hidden_in, moved

# What stands around a value's text: a YAML anchor, tag or block header, and quotes.
_WRAPPED = re.compile(r"""(?:[&!]\S*\s+)*(?:[|>][-+\d]*[ \t]*\r?\n\s*)?("{3}\s*|'{3}\s*|["']|)(.*)""", re.DOTALL)
_BETWEEN_VALUES = re.compile(r"""("(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')|(#[^\n\r]*)|([^\s"'#\[\]{},=]+)""")
_TEMPLATE_LINE = re.compile(r"^.*\{\{.*$", re.MULTILINE)
_BASE_TEMPLATE = re.compile(r'\{\{-? *template "base" \. *-?\}\}')


def _without_last_commas(text: str) -> str:
    """The file that a repair makes of broken JSON, with everything still in its place."""
    mended, kept, at = json_file.mend(text), [], 0
    for character in text:
        same = mended[at : at + 1] == character
        kept.append(character if same else " ")
        at += same
    return "".join(kept)


def _toml_program(path: str, document: Document) -> str | None:
    keys = document.data.keys()
    if "crio" in keys:
        return "crio"
    if posixpath.basename(path) == "hosts.toml":
        return "hosts.toml"
    if "/registries.conf" in path:
        return "registries.conf"
    return "containerd" if keys & schema.DAEMON.keys() or "/containerd/" in path else None


def _yaml_program(path: str, document: Document) -> str | None:
    data = document.data
    if "kind" in data:
        return "kubelet" if data["kind"] == kubelet_keys.HEADER["kind"] else None
    if "network" in data:
        return "netplan"
    if document.root.bracketed and (data.keys() & docker_options.KEYS or path.endswith("/daemon.json")):
        return "docker"
    if data.keys() & kubelet_keys.KEY_TYPES.keys():
        return "kubelet"
    return "flags" if any(is_flag(key.rstrip("+")) for key in data) else None


def recognise(path: str, text: str) -> tuple[str, Document] | None:
    """The program and the parsed file. A flag can point a program at any path, so the contents decide."""
    readings = (
        (json_file.parse, _without_last_commas if text.lstrip(BOM + " \t\r\n")[:1] == "{" else None, _yaml_program),
        (toml_file.parse, _without_template if path.endswith(".tmpl") else str, _toml_program),
        (yaml_file.parse, str, _yaml_program),
    )
    for parse, prepare, program_of in readings:
        if prepare is None:
            continue
        try:
            document = parse(prepare(text), path)
        except NodereadyError:
            continue
        program = program_of(path, document)
        return (program, document) if program else None
    return None


def _without_template(text: str) -> str:
    return _TEMPLATE_LINE.sub(lambda line: " " * len(line[0]), text)


def _values(span: Span, name: Name) -> Iterator[tuple[Span, Name]]:
    if span.members is None:
        yield span, name
    for member in span.members or ():
        yield from _values(member.value, name if isinstance(member.key, int) else (*name, member.key))


def _in_value(typed: str, kind: Kind) -> Iterator[Hidden]:
    wrapped = _WRAPPED.fullmatch(typed)
    quote, start = (wrapped[1].strip(), wrapped.start(2)) if wrapped else ("", 0)
    text = typed[start : len(typed) - len(quote)].rstrip()
    # An escape can spell any character, and TOML's scanner gives a table with dotted keys as one value.
    if kind is not Kind.SECRET and ("\\" in text or typed.startswith("{")):
        inner = [each.why for each in hidden_in(text, kind)]
        yield Hidden(start, start + len(text), Why.SECRET if Why.SECRET in inner else Why.UNCLEAR)
    else:
        yield from moved(hidden_in(text, kind), start)


def _between_values(text: str, start: int, end: int) -> Iterator[Hidden]:
    """Keys and comments. A registry's table may be named by a URL."""
    for token in _BETWEEN_VALUES.finditer(text, start, end):
        if token[1]:
            yield from moved(hidden_in(token[1][1:-1], Kind.WORD), token.start() + 1)
        elif token[2]:
            yield from hidden_lines(text, *token.span())
        elif "@" in token[3] or any(random_runs(token[3])):
            yield Hidden(*token.span())


def hidden_in_document(program: str, document: Document, text: str) -> Iterator[Hidden]:
    at = 0
    for span, name in sorted(_values(document.root, ()), key=lambda each: each[0].start):
        yield from _between_values(document.text, at, span.start)
        yield from moved(_in_value(document.text[span.start : span.end], kind_of(program, name)), span.start)
        at = span.end
    # Only the first document of a YAML file was read.
    second = re.compile(r"^(?:---|\.\.\.)", re.MULTILINE).search(text, at) if at else None
    end = second.end() if second else len(text)
    yield from _between_values(document.text, at, end)
    yield from hidden_lines(text, end, len(text))
    if document.text != text:
        for line in _TEMPLATE_LINE.finditer(text):
            yield from hidden_lines(text, *line.span(), _BASE_TEMPLATE)

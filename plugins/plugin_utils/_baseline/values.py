"""Which settings a baseline may hold.

What the policy on secrets hides is stored as HIDDEN and nothing else: a hash or a length would help to guess it.
"""

from __future__ import annotations

import re
from typing import Any

from ...module_utils._secrets.words import HIDDEN
from .._secrets.kinds import Kind, Name, kind_of, kind_of_directive, kind_of_flag, kind_of_variable
from .._secrets.values import shown

# Matched against a setting's name in lower case, without dashes, underscores and quotes.
_PER_MACHINE = re.compile(
    r"nodeip|hostnameoverride|providerid|podcidr|streamaddress|streamserveraddress|address|healthzbindaddress"
    r"|(?:nodelabels|registerwithtaints|labels)(?:\..*)?|.*\.streamaddress|cri\.streamserveraddress"
    r"|environment\.(?:.*(?:node|instance|host)(?:ip|id|name|labels|taints))"
)
_USER_AND_QUERY = re.compile(r"""(?<=://)[^\s"]*@|(?<![^"])[^\s/"]*:(?!//)[^\s"]*@(?!sha\d+:)|\?[^\s"]*""")
_ADDRESS = re.compile(r"\d+(?:\.\d+){3}\S*")
MAX_TEXT = 2000


def squeezed(name: str) -> str:
    return re.sub(r"""[-_"]""", "", name.lower())


def is_per_machine(name: str) -> bool:
    return bool(_PER_MACHINE.fullmatch(squeezed(name)))


def storable_name(name: str) -> str:
    """A key can be a URL, and a quoting mistake can put a flag's value into its name."""
    return _USER_AND_QUERY.sub("", name[:300].split(" ")[0])


def _kind(program: str, name: Name) -> Kind:
    first, rest = name[0], ".".join(name[1:])
    if first == "unit":
        return kind_of_directive(rest)
    if first == "environment":
        return kind_of_variable(rest)
    return kind_of_flag(first[2:]) if first.startswith("--") else kind_of(program, name)


def _storable(program: str, name: Name, value: Any) -> Any:
    if isinstance(value, bool) or value is None:
        return value
    if isinstance(value, dict):
        return {storable_name(key): _storable(program, (*name, key), item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(program, name, item) for item in value]
    text, kind = str(value), _kind(program, name)
    # A variable that no table lists may hold the machine's own address.
    if len(text) > MAX_TEXT or (name[0] == "environment" and kind is Kind.UNKNOWN and _ADDRESS.fullmatch(text)):
        return HIDDEN
    kept = shown(text, kind)
    return value if kept == text and isinstance(value, int | float) else kept


def storable_value(program: str, name: str, value: Any) -> Any:
    """`name` is dotted, with quotes around a key that holds a dot."""
    keys = tuple(key.strip('"') for key in re.findall(r'"[^"]*"|[^.]+', name))
    return _storable(program, keys or ("",), value)

"""Which parts of one value may be secret, given what kind of setting it is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ...module_utils._secrets.words import blank, looks_made_up, random_runs, sounds_secret
from .kinds import Kind, kind_of_option, kind_of_variable


class Why(Enum):
    SECRET = auto()  # the model knows it to be one, or its name or its looks say so
    URL_PATH = auto()
    UNCLEAR = auto()  # nothing shows that it is harmless


class Hidden(NamedTuple):
    start: int
    end: int
    why: Why = Why.UNCLEAR


_SWITCH = re.compile(r"true|false|yes|no|on|off|null|~|", re.IGNORECASE)
_TOO_PLAIN = re.compile(
    r"""infinity|unlimited|auto|none|default|always|never|debug|info|warn|error|systemd|cgroupfs|overlay|br_netfilter
    |-?\d{1,3}(?:\.\d{1,3})?|\d{1,6}(?:\.\d{1,3})?(?:[kKmMGT]i?[bB]?|%)|(?:\d{1,5}(?:h|ms|m|s)){1,3}
    |\d{1,3}(?:\.\d{1,3}){3}(?:[/:]\d{1,5})?
    |/(?:usr|s?bin|opt|etc|run|var|lib|lib64|dev|proc|sys|mnt|srv|data|home|tmp|boot)(?:/[\w.*%-]*)*""",
    re.VERBOSE,
)
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,15}://")
_LOCAL = re.compile(r"(?:unix|file|fd|npipe)://[^\s@?]*")
_HOST = re.compile(r"(?:[\w.*-]*|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?")
_AUTHORITY = re.compile(r"[^/?#]*")
# The registry API's own prefix.
_USUAL_PATH = re.compile(r"(?:/v2(?=/|$))?/?")
# An image's digest also follows an @.
_UP_TO_USER = re.compile(r".*(?=@(?!sha\d+:))", re.DOTALL)
_NO_PROXY_HOST = re.compile(
    r"localhost|\*|[a-z0-9*-]*(?:\.[a-z0-9-]+)+\.?(?:[/:]\d{1,5})?|\[?[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*\]?(?:/\d{1,3})?"
)
# Where blanks separate words, a password that holds one is still a whole.
_SPACED_USER = re.compile(r"""(?<=://)[^\s/:@"]{0,200}:(?:(?!://)[^"\n@]){0,200}(?=@(?!sha\d+:))""")


def moved(found: Iterable[Hidden], by: int) -> Iterator[Hidden]:
    return (Hidden(each.start + by, each.end + by, each.why) for each in found)


def _in_url(text: str) -> Iterator[Hidden]:
    """Leaves the scheme and the host."""
    if _LOCAL.fullmatch(text) or re.fullmatch(r"/[^\s@?]*", text):
        return
    scheme = _SCHEME.match(text)
    at = scheme.end() if scheme else 0
    if user := _UP_TO_USER.match(text, at):
        first = _AUTHORITY.findall(text, at)[0]
        is_host = _HOST.fullmatch(first) and ("." in first or "." not in _AUTHORITY.findall(text, user.end())[0])
        if at + len(first) < user.end() and is_host:  # The @ is in a path, or a password has a slash.
            yield Hidden(at, len(text), Why.SECRET)
            return
        yield Hidden(at, user.end(), Why.SECRET)
        at = user.end() + 1
    host = _AUTHORITY.findall(text, at)[0]
    if not _HOST.fullmatch(host):
        yield Hidden(at, len(text))
        return
    at += len(host)
    at += len(_USUAL_PATH.findall(text, at)[0])
    rest = text[at:]
    if rest:
        is_secret = "?" in rest or sounds_secret(rest) or any(map(looks_made_up, rest.split("/")))
        yield Hidden(at + rest.startswith("?"), len(text), Why.SECRET if is_secret else Why.URL_PATH)


def _in_word(text: str) -> Iterator[Hidden]:
    if "://" in text:
        yield from _in_urls(text)
        return
    user = None if text.startswith("/") else _UP_TO_USER.match(text)
    if user:
        yield Hidden(0, user.end(), Why.SECRET)
    # A query, or a second word. A quoting mistake can put the rest of a command line here.
    if rest := re.compile(r"\?|\s(?![\s\d,-]*$)").search(text, user.end() if user else 0):
        yield Hidden(rest.end(), len(text))
    if not text.startswith("/"):
        yield from (Hidden(*run) for run in random_runs(text))


def _in_urls(text: str) -> Iterator[Hidden]:
    """One URL or several, each perhaps after `name=`."""
    at = 0
    for part in re.split(r",(?=[a-z]{2,8}://)", text):
        name = re.match(r"[\w.-]+=(?=[a-z]{2,8}://)|", part)
        skip = name.end() if name else 0
        yield from moved(_in_url(part[skip:]), at + skip)
        at += len(part) + 1


def spaced_passwords(text: str) -> Iterator[Hidden]:
    return (Hidden(*each.span(), Why.SECRET) for each in _SPACED_USER.finditer(text))


def _in_words(text: str) -> Iterator[Hidden]:
    yield from spaced_passwords(text)
    for word in re.finditer(r"\S+", text):
        name, equals, _ = word[0].partition("=")
        if equals and sounds_secret(name):
            yield Hidden(word.start() + len(name) + 1, len(text), Why.SECRET)
        # Without a colon, an @ is part of a unit's name.
        elif ":" in word[0] or "@" not in word[0]:
            yield from moved(_in_word(word[0]), word.start())


def _in_unknown(text: str, kind: Kind) -> Iterator[Hidden]:
    if _TOO_PLAIN.fullmatch(text) and not any(random_runs(text)):
        return
    if re.match(r"(?:https?|tcp|udp|unix|fd|socks5h?)://", text):
        yield from _in_urls(text)
    elif not (kind is Kind.COUNT and re.fullmatch(r"-?\d{1,20}", text)):
        is_secret = looks_made_up(text) or re.search(r":[^@/]+@", text)
        yield Hidden(0, len(text), Why.SECRET if is_secret else Why.UNCLEAR)


def hidden_in(text: str, kind: Kind) -> Iterator[Hidden]:
    """`text` is the value as its program gets it, without the file's quotes."""
    if _SWITCH.fullmatch(text):
        return
    if kind is Kind.SECRET:
        yield Hidden(0, len(text), Why.SECRET)
    elif kind in (Kind.OPTION, Kind.VARIABLE):
        named = re.match(r"-{0,2}[A-Za-z_][\w.-]{0,60}=(?!=*$)", text)
        name = named[0][:-1] if named else ""
        inner = kind_of_option(name) if kind is Kind.OPTION else kind_of_variable(name)
        skip = named.end() if named else 0
        yield from moved(hidden_in(text[skip:], inner), skip)
    elif kind is Kind.HOSTS:
        items = (each for each in re.finditer(r"[^\s,]+", text) if not _NO_PROXY_HOST.fullmatch(each[0]))
        yield from (Hidden(*each.span()) for each in items)
    elif kind is Kind.URL:
        yield from _in_urls(text)
    elif kind is Kind.WORDS:
        yield from _in_words(text)
    elif text.startswith("--"):  # A flag that lacks its value takes the next flag as one.
        yield Hidden(0, len(text))
    elif kind is Kind.WORD or (kind is Kind.PATH and re.match(r"[/$%]|[\w.-]*/|[\w-]*\.[a-z]{2,5}$", text)):
        yield from _in_word(text)
    else:
        yield from _in_unknown(text, kind)


def without(text: str, found: Iterable[Hidden]) -> str:
    return blank(text, (each[:2] for each in found))


def shown(text: str, kind: Kind = Kind.WORD) -> str:
    """A value as a message or a result may quote it."""
    return without(text, hidden_in(text, kind))

"""A line that a program printed, made fit to leave the node. A daemon may quote the configuration that it rejects."""

from __future__ import annotations

import re

from .tokens import mask
from .words import HIDDEN, blank, random_runs

MAX_READ = 4000
_NAME = r"(?:pass(?:word|wd|phrase)?|pwd|(?<![a-z])pw|secret|token|(?<!un)auth(?:orization)?|cred(?:ential)?s?|psk"
_NAME += r"|cookie|headers?|(?:api|access|secret|private|client)[-_]?key(?:[-_]?data)?)"
# "failed to fetch token: Get ..." is a sentence, and its end is the cause.
_PROSE = (
    r" (?:get|post|head|failed|unable|error|open|stat|no|not|invalid|unexpected|context|dial|rpc|cannot|could|x509)"
)
# Nothing tells where such a value ends, so the line does.
_ASSIGNED = re.compile(rf"""({_NAME}[\\"']*\s*(?:=|:(?!{_PROSE}[ :]))|--[\w-]{{0,40}}{_NAME}(?= \S)).*""", re.I | re.S)
_SCHEME_WORD = re.compile(r"\b(Bearer|Basic) +(?!realm=|[a-z]+\b(?![-.=]))[\w+/=.~-]{6,}")
# A password may hold a space or a slash. An image's digest also follows an @.
_USER = re.compile(r"""(?<=://)(?:[^\s/"]*|[^\s/:"]*:(?!\d+[/":])(?:(?!://)[^"]){0,200})(?=@(?!sha\d+:))""")
_BARE_USER = re.compile(r"""(?<![^\s"'=])[^\s"'/:=]+:[^\s"'/]+(?=@(?!sha\d+:))""")
_URL = re.compile(r"""https?://[^\s"']*""")
# The queries of the registry and Kubernetes APIs that say what was asked for.
_QUERY_VALUE = re.compile(r"(?<=[?&])(?!(?:ns|scope|service|timeout|limit|resourceVersion|fieldSelector)=)[^&\\]+")
_WEB_TOKEN = re.compile(r"\beyJ[\w-]{8,}\.[\w.-]+|\bK10[0-9a-f]{20,}::\S+|\$(?:[156y]|2[aby])\$[^\s\"']+")
_KEY = re.compile(r"(PRIVATE KEY-----).*", re.S)


def _url(match: re.Match[str]) -> str:
    address, mark, query = match.group().partition("?")
    return blank(address, random_runs(address)) + _QUERY_VALUE.sub(HIDDEN, mark + query)


def mask_log_line(line: str, limit: int = 400) -> str:
    """Also cuts the line to `limit` characters, which is safe only after masking."""
    # A secret that the cut goes through would no longer be recognised.
    text = line if len(line) <= MAX_READ else line[:MAX_READ].rpartition(" ")[0]
    text = _URL.sub(_url, _BARE_USER.sub(HIDDEN, _USER.sub(HIDDEN, text)))
    text = _SCHEME_WORD.sub(rf"\1 {HIDDEN}", _WEB_TOKEN.sub(HIDDEN, _KEY.sub(rf"\1 {HIDDEN}", text)))
    return _ASSIGNED.sub(rf"\1 {HIDDEN}", mask(text))[:limit]

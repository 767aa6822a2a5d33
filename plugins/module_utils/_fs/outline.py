"""The shape of a YAML or JSON file that may hold secrets, such as a kubeconfig, a manifest or a CNI configuration.

Keys, lines and syntax survive, mistakes included. Every value becomes `x`, unless its key is listed here.
"""

from __future__ import annotations

import base64
import re

KEPT = frozenset(
    """
    apiVersion kind name namespace current-context cluster user server insecure-skip-tls-verify
    certificate-authority client-certificate client-key tokenFile image path mountPath subPath type
    cniVersion cniVersions subnet version renderer link id interfaces addresses gateway4 gateway6 to via from
    macaddress set-name mtu dhcp4 dhcp6 optional critical on-link metric table scope
    mode route-metric send-hostname use-dns use-hostname use-mtu use-ntp use-routes
    """.lower().split()
)
_CERTIFICATE_DATA = ("certificate-authority-data", "client-certificate-data")
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]*-----END CERTIFICATE-----")
_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----")
KEY_MARK = "(a private key)"

_QUOTED = r""""(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*'"""
_MARKS = r"(?P<space>\s+|\ufeff)|(?P<comment>#.*)|(?P<anchor>[&*][\w-]+)|(?P<tag>!!\w+)|"
_IN_BLOCK = re.compile(
    _MARKS + r"(?P<mark>(?:---|\.\.\.|[-?:])(?!\S)|[\[\]{}])|(?P<block>[|>][-+\d]{0,2}(?!\S))|"
    rf"(?P<quoted>{_QUOTED})|(?P<plain>(?:[^\s:]|:(?=\S)|[ \t]+(?=[^\s#:]|:\S))+)"
)
_IN_BRACKETS = re.compile(
    _MARKS + r"(?P<mark>[\[\]{},:])|"
    rf"(?P<quoted>{_QUOTED})|(?P<plain>(?:[^\s:,\[\]{{}}]|:(?=[^\s,\[\]{{}}])|[ \t]+(?=[^\s#:,\[\]{{}}]))+)"
)
_COLON = re.compile(r"[ \t]*:")
_FLAG = re.compile(r"(--?[a-z][a-z0-9-]*)(?:(=)(.*))?", re.DOTALL)
_FILE_FLAG = re.compile(r".*(?:file|dir|path|config|certificate|client-key)")
_PROGRAM = re.compile(r"(?:/[a-z/]*bin/)?(?:kube-[a-z-]+|etcd)")


def only_certificates(text: str) -> str:
    """The certificates of a PEM file, which are public, and whether it has a key."""
    return "\n".join([*_CERTIFICATE.findall(text), *([KEY_MARK] if _KEY.search(text) else []), ""])


def outline(text: str) -> str:
    parts: list[str] = []
    anchors: dict[str, int] = {}
    key, at, depth, line_start, parent, key_column = "", 0, 0, 0, 0, 0
    while at < len(text):
        token = (_IN_BRACKETS if depth else _IN_BLOCK).match(text, at)
        kind, word = (token.lastgroup, token.group()) if token else ("plain", text[at])
        column, at = at - line_start, at + len(word)
        if "\n" in word:
            line_start = at - len(word.rpartition("\n")[2])
        if kind in ("quoted", "plain") and not depth and column <= key_column:
            key = ""  # A word that is not indented is no value of the key above it.
        if kind == "mark":
            depth = max(0, depth + (word in "[{") - (word in "]}"))
            parent = column if word == "-" else parent
        elif kind == "comment":
            word = "#"
        elif kind == "anchor":
            word = f"{word[0]}a{anchors.setdefault(word[1:], len(anchors))}"
        elif kind in ("quoted", "plain") and _COLON.match(text, at) and "\n" not in word:
            key, parent, key_column = word.strip("\"'"), column, column
        elif kind == "quoted":
            word = word[0] + _shown(key, word[1:-1]) + word[0]
        elif kind in ("plain", "block"):
            word = _plain(key, word) if kind == "plain" else word
            if not depth:
                rest = re.compile(rf"(?:[ \t]+#.*)?(?:(?:[ \t\r]*\n)+ {{{parent + 1},}}[^\s].*)*").match(text, at)
                lines = rest.group() if rest else ""
                word, at = word + _continued(key, lines, kind == "block"), at + len(lines)
        parts.append(word)
    return "".join(parts)


def _plain(key: str, word: str) -> str:
    if word in ("true", "false", "null", "~"):
        return word
    if word[0] in "\"'@`%":  # Each is a mistake in this place.
        return word[0] + "x"
    return word if key.lower() in KEPT and "@" not in word else "0" if _is_number(word) else _shown(key, word)


def _is_number(word: str) -> bool:
    return re.fullmatch(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?", word) is not None


def _continued(key: str, lines: str, is_block: bool) -> str:
    """The further lines of one value. A key among those of a plain value is a mistake of indentation."""
    comment, *rest = lines.split("\n")
    if is_block and key in _CERTIFICATE_DATA and rest:
        margin = rest[0][: len(rest[0]) - len(rest[0].lstrip())]
        return f"\n{margin}{_shown(key, ''.join(rest))}" + "\n" * (len(rest) - 1)
    shown = [" #" if comment.strip() else comment]
    for line in rest:
        words = line.strip()
        is_key = not is_block and re.search(r":(?!\S)", words.partition(" #")[0])
        blank = "#" if words[:1] == "#" else "x: x" if is_key else "x"
        shown.append(line[: len(line) - len(line.lstrip(" "))] + blank if words else "")
    return "\n".join(shown)


def _shown(key: str, value: str) -> str:
    if not value:
        return value
    if key.lower() in KEPT and "\n" not in value:
        return re.sub(r"(?<=://).*@", "", value)
    breaks = "\n " * value.count("\n")
    if key in _CERTIFICATE_DATA:
        try:
            pem = base64.b64decode("".join(value.split()), validate=True).decode("latin-1")
        except ValueError:
            return "x" + breaks
        return base64.b64encode(only_certificates(pem).encode() or b"x").decode() + breaks
    flag = _FLAG.fullmatch(value) if key in ("command", "args") else None
    if flag:
        name, equals, given = flag.groups("")
        names_file = _FILE_FLAG.fullmatch(name) and re.fullmatch(r"/[\w./-]*", given)
        return name + equals + (given if names_file or not given else "x") + breaks
    return value if key == "command" and _PROGRAM.fullmatch(value) else "x" + breaks

"""Hiding secrets in lines that are shown to people.

A value is shown only when its name is known to be harmless or it is too plain to be a secret, because
no list of secret-sounding names is ever complete.
"""

from __future__ import annotations

import re

HIDDEN = "********"
MAX_LINE = 2000

_HARMLESS_NAMES = re.compile(
    r"""(?:native\.)?cgroup-?_?(?:driver|manager)|systemd_?cgroup|(?:conmon|monitor)_cgroup|exec-opts?|runtime_type
    |(?:default[-_])?runtime(?:_name)?|add-runtime|binaryname|(?:sandbox|pause)(?:_image)?|snapshotter|imports
    |(?:disabled|required)_plugins|config(?:[-_](?:dir|file|path))?|(?:bootstrap-)?kubeconfig|apiversion|kind|version
    |container-?runtime(?:-?endpoint)?|containerd|network-plugin|pod-infra-container-image|resolv-?conf|clusterdomain
    |clusterdns|staticpodpath|feature-?gates|node-(?:ip|labels)|log-(?:driver|level)|max-(?:size|file)|bridge|data-root
    |storage-driver|registry-mirrors|description|documentation|after|before|wants|requires|wantedby|requiredby|bindsto
    |partof|type|restart|killmode|environmentfile|standard(?:output|error)|syslogidentifier
    |tasksmax|slice|no_proxy|dns(?:-search)?|fallbackdns|domains|method|address\d*|id
    |interface-name|nameserver|kernel[./]keys[./]\w+
    |(?!.*(?:pass|pwd|secret|token|key|auth|cred))
    (?:(?:condition|assert|limit|memory|cpu)[a-z]+|(?:net|vm|kernel|fs)[./][\w./-]+)""",
    re.VERBOSE | re.IGNORECASE,
)
_SECRET_NAMES = re.compile(r"pass|pwd|pin$|secret|token|key|auth|cred|psk|cookie|header|bearer", re.IGNORECASE)
_PLAIN_VALUE = re.compile(
    r"(?:true|false|yes|no|on|off|null|infinity|systemd|cgroupfs|-?[\d.]{1,7}[A-Za-z%]{0,3})?", re.I
)
_WORD = re.compile(r"""[^\s"',\[\]{}]+""")
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*(?=@)|(?<=\?)\S+")
# A password may hold the very characters that end a word or a host, so this is applied to the whole line.
_CREDENTIALS = re.compile(r"""(?<=://)[^\s"]*(?=@)|(?<=["'])[^\s"'/:=]+:[^\s"'/]*(?=@)""")
_QUOTED_ITEM = re.compile(r"""(\s*(?:-\s+)?(["']))([A-Za-z_][\w./-]*)[=:](?!//)[^"']*(\2[\s,\]\\]*)""")
_CONTAINERS = re.compile(r"Exec[A-Z]\w+|Environment|[A-Z_]*(?:ARGS|OPTS|OPTIONS)")
# Without a quote before it or a space after it, a colon is part of a word, as in some tokens.
_NAMED_LINE = re.compile(
    r"""(\s*(?:[-{]\s*)?(?:export\s+)?["']?([A-Za-z_][\w./-]*)["']?\s*(?:=|(?<=["']):|:(?!\S))\s*)(.*)"""
)
_END_OF_VALUE = re.compile(r"""\s#|,\s*["'][^"']*["']\s*:""")
# After a value that is shown, a comment, a flag or another assignment must not be shown with it.
_END_OF_SHOWN_VALUE = re.compile(
    _END_OF_VALUE.pattern + r"""|[#{]|\s--?[A-Za-z]|,\s*[\w.-]+(?:\s+=|:\s)|(?<![,\[\s])\s+["']?[\w.-]+="""
)
_STRING = re.compile(r"""(?:"(?:\\.|[^"\\])+"|'[^']+')(?=\s*(?:[,}#]|$))""")
_QUOTED_ASSIGNMENT = re.compile(r"""(["'])(\w+)=((?:\\.|(?!\1)[^\\])*)(?:\1|\\?$)""")
_TABLE = re.compile(r"\s*\[+[A-Za-z][^=,]*\]+\s*")
_PROGRAM_OR_VARIABLE = re.compile(
    r"[-@+!]*/(?:usr|bin|sbin|opt|etc|run|var|lib)/[\w./-]*|\$\w*|\\|;|-\w|--[\w-]+|fd://"
)
_OUR_FILES = re.compile(r"/etc/nodeready/[^/]+\.sh|.*nodeready-gate\.\w+")
# By file, the lines that are no assignments and hold no secret.
_OPEN_LINES = {
    r".*/resolv\.conf": r"\s*(?:nameserver|search|domain|options)\s[^#;]*",
    r".*/modules-load\.d/.*": r"\s*[a-z][a-z0-9_-]{0,23}\s*",
    r"/etc/sysctl\.conf|.*/sysctl\.d/.*": r"\s*-?[a-z]+[./][\w./*-]+\s*=[-\d\s]*",
}
_MOUNT = re.compile(r"\s*\S+\s+(?:/\S*|none|swap)\s+[^#]*")


def redact_line(line: str, path: str = "") -> str:
    if _OUR_FILES.fullmatch(path) or line.startswith(("# Managed by nodeready", "# Made the link ")):
        return line
    if len(line) > MAX_LINE:
        return HIDDEN
    if any(re.fullmatch(name, path) and re.fullmatch(shape, line) for name, shape in _OPEN_LINES.items()):
        return line
    line = _CREDENTIALS.sub(HIDDEN, line)
    # In a list, what looks like a name may be the first part of a token.
    item = _QUOTED_ITEM.fullmatch(line)
    if item and not (_HARMLESS_NAMES.fullmatch(item[3]) or _CONTAINERS.fullmatch(item[3])):
        return item[1] + HIDDEN + item[4]
    if _TABLE.fullmatch(line):
        return _URL_SECRETS.sub(HIDDEN, line)
    if line.lstrip().startswith(("#", ";")):
        return line[: len(line) - len(line.lstrip()) + 1] + (" " + HIDDEN if line.strip("#; \t") else "")
    if path == "/etc/fstab" and _MOUNT.fullmatch(line):
        return re.sub(r"(?<==)[^,\s]+|[^\s/=]+(?=@)", HIDDEN, line)
    named = _NAMED_LINE.fullmatch(line)
    if named is None:
        return _redact_words(line)
    head, name, value = named.groups()
    harmless = _HARMLESS_NAMES.fullmatch(name)
    if _CONTAINERS.fullmatch(name) or re.match(r"[\[\s]*{", value):
        return head + _redact_words(_QUOTED_ASSIGNMENT.sub(_redact_assignment, value))
    if head.endswith("=") and (value == "=" or not (value or name.isupper() or harmless)):
        return HIDDEN  # Base64 with its padding.
    # A string is one value whatever it holds, such as the JSON key that is a registry's password.
    string = None if harmless else _STRING.match(value)
    if string:
        value = value[0] + _redact_value(name, string.group()[1:-1]) + value[string.end() - 1 :]
    # Anything after the value, such as a comment or a second key, is judged by itself.
    end = (_END_OF_SHOWN_VALUE if harmless else _END_OF_VALUE).search(value)
    first, rest = (value[: end.start()], value[end.start() :]) if end else (value, "")
    tail = " # " + HIDDEN if rest.lstrip().startswith("#") else _redact_words(rest)
    return head + _WORD.sub(lambda word: _redact_value(name, word.group()), first) + tail


def _redact_assignment(match: re.Match[str]) -> str:
    """Inside quotes a value may have spaces, and its later words must not pass for flags or paths."""
    quote, name, _ = match.groups()
    shown = _CONTAINERS.fullmatch(name) or _HARMLESS_NAMES.fullmatch(name)
    return match.group() if shown else f"{quote}{name}={HIDDEN}{quote}"


def _redact_value(name: str, value: str) -> str:
    if _HARMLESS_NAMES.fullmatch(name):
        return _URL_SECRETS.sub(HIDDEN, value)
    if value in ("\\", "|", ">") or (_PLAIN_VALUE.fullmatch(value) and not _SECRET_NAMES.search(name)):
        return value
    return HIDDEN if value else ""


def _redact_words(text: str) -> str:
    """A command line, a list's items or an inline table: each word is a name, a `name=value`, or a value."""
    owner = ""

    def redact(match: re.Match[str]) -> str:
        nonlocal owner
        word = match.group()
        name, equals, value = word.partition("=")
        if word in (":", "=", "-"):
            return word
        if re.match(r"""["']?\s*[:=](?:\s|["'\[{])""", text[match.end() :]) and not equals:
            owner = word
            return word
        previous, owner = owner, word.lstrip("-") if word.startswith("--") and not equals else ""
        if _SECRET_NAMES.search(previous) and not _HARMLESS_NAMES.fullmatch(previous) and not word.startswith("--"):
            return HIDDEN
        if equals and value.strip("=") and re.fullmatch(r"-{0,2}[A-Za-z_][\w.-]*", name):
            inner = _redact_words(value) if _CONTAINERS.fullmatch(name) else _redact_value(name.lstrip("-"), value)
            return f"{name}={inner}"
        return word if _PROGRAM_OR_VARIABLE.fullmatch(word) or word == "cri" else _redact_value(previous, word)

    return _WORD.sub(redact, text)

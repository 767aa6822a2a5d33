"""Which settings a baseline may hold.

A value not known to be harmless is stored as HIDDEN and nothing else: a hash or a length would help to guess it.
"""

from __future__ import annotations

import re
from typing import Any

from ...module_utils._secrets.redact import HIDDEN

# Matched against a setting's name in lower case, without dashes, underscores and quotes.
_PER_MACHINE = re.compile(
    r"nodeip|hostnameoverride|providerid|podcidr|streamaddress|streamserveraddress|address|healthzbindaddress"
    r"|(?:nodelabels|registerwithtaints|labels)(?:\..*)?|.*\.streamaddress|cri\.streamserveraddress"
    r"|environment\.(?:.*(?:node|instance|host)(?:ip|id|name|labels|taints))"
)
_SECRET = re.compile(r"pass|pwd|pin(?:\.|$)|secret|token|key|auth|cred|psk|cookie|header|bearer|logopts?\.(?!max)")
_HARMLESS = re.compile(
    r"""(?:.*\.)?(?:cgroup(?:driver|manager|root|parent)|\w+cgroups?|runtime(?:type|path|root)?|defaultruntime(?:name)?
    |addruntime|binaryname|(?:sandbox|pause|podinfracontainer)(?:image)?|snapshotter|(?:disabled|required)plugins
    |config(?:dir|file|path)?|(?:bootstrap)?kubeconfig|containerruntime(?:endpoint)?|containerd|networkplugin
    |(?:cni)?(?:bin|conf)dirs?|resolvconf|cluster(?:domain|dns)|staticpodpath|log(?:driver|level)|storagedriver|bridge
    |(?:data)?root(?:dir)?|state|\w+managerpolicy|swapbehavior|cloudprovider|registrymirrors|insecureregistries|hosts)
    |execopts?|grpc\.address|debug\.level|crio\.api\.listen|runtimes\.[^.]+\.path|unit\.\w+
    |cri\.registry\.mirrors\..*\.endpoint""",
    re.VERBOSE,
)
_HARMLESS_DESPITE_NAME = ("authorization.mode", "authentication.x509.clientcafile")
_QUANTITY = re.compile(
    r"true|false|-?\d\d?(?:\.\d{1,3})?|\d{1,6}(?:\.\d{1,3})?(?:[kKmMGT]i?[bB]?|%)|(?:\d{1,5}(?:h|ms|m|s)){1,3}"
)
# Digits in quotes could be a PIN.
_COUNTS = re.compile(r"max|min|mtu|port$|size|limit|score|reserved|eviction")
_USER_AND_QUERY = re.compile(r"""(?<=://)[^\s"]*@|(?<![^"])[^\s/"]*:(?!//)[^\s"]*@(?!sha\d+:)|\?[^\s"]*""")
_URL_PATH = re.compile(r"(https?://[^/\s]*)/\S+")


def squeezed(name: str) -> str:
    return re.sub(r"""[-_"]""", "", name.lower())


def is_per_machine(name: str) -> bool:
    return bool(_PER_MACHINE.fullmatch(squeezed(name)))


def storable_name(name: str) -> str:
    """A key can be a URL, and a quoting mistake can put a flag's value into its name."""
    return _USER_AND_QUERY.sub("", name[:300].split(" ")[0])


def storable_value(name: str, value: Any) -> Any:
    if isinstance(value, bool) or value in (None, "", [], {}):
        return value
    plain = squeezed(name)
    if isinstance(value, dict) or (_SECRET.search(plain) and plain not in _HARMLESS_DESPITE_NAME):
        return HIDDEN
    if isinstance(value, list):
        items = [storable_value(name, item) for item in value]
        return HIDDEN if HIDDEN in items else items
    text = str(value)
    if plain.startswith("environment.") or len(text) > 300:
        return HIDDEN
    if isinstance(value, int) or _QUANTITY.fullmatch(text) or (text.lstrip("-").isdecimal() and _COUNTS.search(plain)):
        return value
    if (_HARMLESS.fullmatch(plain) or plain in _HARMLESS_DESPITE_NAME) and len(text.split()) == 1:
        return _URL_PATH.sub(rf"\1/{HIDDEN}", _USER_AND_QUERY.sub("", text))
    return HIDDEN

"""kubeadm's command line, and the configuration field that each flag stands for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...module_utils._core.errors import Refusal

INIT, JOIN, CLUSTER = "InitConfiguration", "JoinConfiguration", "ClusterConfiguration"
ENDPOINT = "endpoint"  # the name given here to join's one positional argument
SECRET_FLAGS = ("token", "discovery-token", "tls-bootstrap-token", "certificate-key")

_SWITCHES = {
    "add-dir-header",
    "control-plane",
    "discovery-token-unsafe-skip-ca-verification",
    "dry-run",
    "help",
    "one-output",
    "skip-certificate-key-print",
    "skip-headers",
    "skip-log-headers",
    "skip-token-print",
    "upload-certs",
}


class Argument(NamedTuple):
    name: str
    value: str
    words: tuple[str, ...]  # as typed


class Field(NamedTuple):
    kind: str
    keys: tuple[str | int, ...]
    convert: Callable[[str], Any] = str
    adds: bool = False  # to what the configuration has, instead of replacing it


def is_true(value: str) -> bool:
    return value.lower() in ("1", "t", "true")


def _items(value: str) -> list[str]:
    return value.split(",")


def _port(value: str) -> int:
    try:
        return int(value)
    except ValueError:
        raise ValueError("a number") from None


def _gates(value: str) -> dict[str, bool]:
    pairs = [[part.strip() for part in each.partition("=")] for each in _items(value) if each]
    if not all(is_true(state) or state.lower() in ("0", "f", "false") for _, _, state in pairs):
        raise ValueError("a list such as A=true,B=false")
    return {name: is_true(state) for name, _, state in pairs}


_TOKEN_DISCOVERY = ("discovery", "bootstrapToken")
# kubeadm refuses these flags beside --config (cmd/kubeadm/app/apis/kubeadm/validation, ValidateMixedArguments).
FIELDS = {
    "init": {
        "token": Field(INIT, ("bootstrapTokens", 0, "token")),
        "token-ttl": Field(INIT, ("bootstrapTokens", 0, "ttl")),
        "certificate-key": Field(INIT, ("certificateKey",)),
        "apiserver-advertise-address": Field(INIT, ("localAPIEndpoint", "advertiseAddress")),
        "apiserver-bind-port": Field(INIT, ("localAPIEndpoint", "bindPort"), _port),
        "cri-socket": Field(INIT, ("nodeRegistration", "criSocket")),
        "patches": Field(INIT, ("patches", "directory")),
        "apiserver-cert-extra-sans": Field(CLUSTER, ("apiServer", "certSANs"), _items, adds=True),
        "cert-dir": Field(CLUSTER, ("certificatesDir",)),
        "control-plane-endpoint": Field(CLUSTER, ("controlPlaneEndpoint",)),
        "feature-gates": Field(CLUSTER, ("featureGates",), _gates, adds=True),
        "image-repository": Field(CLUSTER, ("imageRepository",)),
        "kubernetes-version": Field(CLUSTER, ("kubernetesVersion",)),
        "pod-network-cidr": Field(CLUSTER, ("networking", "podSubnet")),
        "service-cidr": Field(CLUSTER, ("networking", "serviceSubnet")),
        "service-dns-domain": Field(CLUSTER, ("networking", "dnsDomain")),
    },
    "join": {
        ENDPOINT: Field(JOIN, (*_TOKEN_DISCOVERY, "apiServerEndpoint")),
        "discovery-token": Field(JOIN, (*_TOKEN_DISCOVERY, "token")),
        "discovery-token-ca-cert-hash": Field(JOIN, (*_TOKEN_DISCOVERY, "caCertHashes"), _items),
        "discovery-token-unsafe-skip-ca-verification": Field(
            JOIN, (*_TOKEN_DISCOVERY, "unsafeSkipCAVerification"), is_true
        ),
        "discovery-file": Field(JOIN, ("discovery", "file", "kubeConfigPath")),
        "tls-bootstrap-token": Field(JOIN, ("discovery", "tlsBootstrapToken")),
        "cri-socket": Field(JOIN, ("nodeRegistration", "criSocket")),
        "patches": Field(JOIN, ("patches", "directory")),
        "certificate-key": Field(JOIN, ("controlPlane", "certificateKey")),
        "apiserver-advertise-address": Field(JOIN, ("controlPlane", "localAPIEndpoint", "advertiseAddress")),
        "apiserver-bind-port": Field(JOIN, ("controlPlane", "localAPIEndpoint", "bindPort"), _port),
    },
}


def parse_arguments(words: Sequence[str]) -> list[Argument]:
    found, rest = [], list(reversed(words))
    while rest:
        word = rest.pop()
        name, equals, value = word.lstrip("-").partition("=")
        name = name.replace("_", "-")
        if word in ("phase", "init", "join", "kubeadm"):
            raise Refusal(f"args holds what follows kubeadm init or join, and no subcommand such as {word!r}")
        if not word.startswith("-"):
            found.append(Argument(ENDPOINT, word, (word,)))
        elif equals or (not word.startswith("--") and word != "-v"):
            found.append(Argument(name, value, (word,)))
        elif name in _SWITCHES:
            found.append(Argument(name, "true", (word,)))
        elif rest:
            value = rest.pop()
            found.append(Argument(name, value, (word, value)))
        else:
            raise Refusal("the last flag in args has no value")
    if any(each.name in ("h", "help") or (each.name == "dry-run" and is_true(each.value)) for each in found):
        raise Refusal("--dry-run and --help would count as a finished bootstrap; use check mode")
    return found

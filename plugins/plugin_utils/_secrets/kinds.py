"""What a setting is. One that its program's tables list is public, unless it is named here as a place for secrets."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any

from ...module_utils._secrets.words import sounds_secret
from ...module_utils._systemd.directives import SECTIONS
from .._components.containerd import schema
from .._components.crio import keys as crio_keys
from .._components.crio import options as crio_options
from .._components.docker import options as docker_options
from .._components.kubelet import flag_table
from .._components.kubelet import keys as kubelet_keys

Name = tuple[str, ...]


class Kind(Enum):
    WORD = auto()  # a name, a choice, a number or an image
    WORDS = auto()
    PATH = auto()
    URL = auto()  # also without its scheme
    HOSTS = auto()  # as in NO_PROXY
    OPTION = auto()  # name=value, for one of Docker's drivers
    VARIABLE = auto()  # NAME=value
    COUNT = auto()  # not known, but its name says that a number is no PIN
    UNKNOWN = auto()  # shown only when it is too plain to be a secret
    SECRET = auto()


_NAMES_A_PLACE = re.compile(r"(?:file|path|dirs?|config)$", re.IGNORECASE)
_NAMES_A_COUNT = re.compile(r"max|min|mtu|port$|size|limit|score|bytes|count|threshold|[ug]id$|soft$|hard$", re.I)
_BY_ENDING = {
    r"password|token|secret|headers?": Kind.SECRET,
    r"no[-_]?proxy": Kind.HOSTS,
    r"https?[-_]proxy|all_proxy|url|mirrors?|endpoint|server|store": Kind.URL,
    r"file|dirs?|config": Kind.PATH,
    r"_env|-env": Kind.VARIABLE,
    r"log-opts?|cluster-store-opts?|kubelet-arg": Kind.OPTION,
    r"user(?:name)?|args": Kind.UNKNOWN,
}
_ENDINGS = {re.compile(f"(?:{ending})$", re.IGNORECASE): kind for ending, kind in _BY_ENDING.items()}


def guess(name: str) -> Kind:
    """For a setting that no table lists."""
    if sounds_secret(name) and not _NAMES_A_PLACE.search(name):
        return Kind.SECRET
    return Kind.COUNT if _NAMES_A_COUNT.search(name) else Kind.UNKNOWN


def _listed(name: str) -> Kind:
    return next((kind for ending, kind in _ENDINGS.items() if ending.search(name)), Kind.WORD)


def _among(names: str) -> Callable[[Name], Kind | None]:
    known = frozenset(names.split())
    return lambda name: _listed(name[-1]) if name[-1] in known else None


# runc's shim, in api/types/runc/options/oci.proto, and the keys that other shims and the snapshotters share.
_containerd_extras = _among(
    """BinaryName Root ShimCgroup CriuPath CriuImagePath CriuWorkPath ConfigPath TypeUrl root_path type address
    config_path runtime shim runtime_root platforms platform snapshotter differ mount_options default pool_name
    fs_type socket_path plugin_path plugin_config_path path"""
)
# The log drivers' options that hold no address or credential, from Docker's manual.
_docker_option = _among("max-size max-file max-buffer-size compress mode labels env syslog-facility syslog-format")
# The tables of Docker's and CRI-O's handlers and pools.
_nested = _among(
    """path runtimeType base runtime_path runtime_type runtime_root runtime_config_path monitor_path monitor_cgroup
    monitor_exec_cgroup monitor_env allowed_annotations activation_annotation annotation_prefix cpuset Name
    http-proxy https-proxy no-proxy"""
)


def _kubelet(name: Name) -> Kind | None:
    if name[0] in kubelet_keys.HEADER:
        return Kind.WORD
    if name[0] not in kubelet_keys.KEY_TYPES:
        return None
    return Kind.SECRET if _listed(name[0]) is Kind.SECRET else _listed(name[-1])


def _containerd(name: Name) -> Kind | None:
    name = schema.setting_name(name)
    if name[:2] == (schema.SHORT, "registry") and {"auth", "auths", "headers"} & set(name[2:5]):
        return Kind.UNKNOWN if name[-1] == "username" else Kind.SECRET
    table: Any = {**schema.DAEMON, schema.SHORT: schema.CRI}
    for key in name:
        table = table.get(key, table.get("*")) if isinstance(table, dict) else None
        if table is object:
            return _containerd_extras(name)
    return _listed(name[-1]) if table else None


def _hosts_toml(name: Name) -> Kind | None:
    if "header" in name:
        return Kind.SECRET
    return _among("server capabilities ca client dial_timeout")(name)


def _crio(name: Name) -> Kind | None:
    name = name[1:] if name[0] == "crio" else name
    table, keys = (name[0], name[1:]) if name[1:] and name[0] in crio_keys.TABLES else ("", name)
    if not keys or keys[0] not in crio_keys.TABLES[table]:
        return None
    return _nested(keys) if keys[1:] else _listed(keys[0])


def _docker(name: Name) -> Kind | None:
    if name[0] not in docker_options.KEYS:
        return None
    if not name[1:]:
        return _listed(name[0])
    return _docker_option(name) if _listed(name[0]) is Kind.OPTION else _nested(name)


def _flags_as_keys(name: Name) -> Kind | None:
    """A provisioner that carries the kubelet takes its flags as keys. A + adds to a list."""
    return kind_of_flag(name[0].rstrip("+"))


_PROGRAMS: Mapping[str, Callable[[Name], Kind | None]] = {
    "kubelet": _kubelet,
    "containerd": _containerd,
    "crio": _crio,
    "docker": _docker,
    "flags": _flags_as_keys,
    "hosts.toml": _hosts_toml,
    "registries.conf": _among(
        "prefix location unqualified-search-registries registries short-name-mode pull-from-mirror credential-helpers"
    ),
    "netplan": _among("addresses search renderer to via gateway4 gateway6 macaddress name set-name"),
}


def kind_of(program: str, name: Name) -> Kind:
    """`name` holds the keys that lead to the setting in its program's file, without the places in lists."""
    known = _PROGRAMS[program](name) if program in _PROGRAMS and name else None
    if known:
        return known
    # What stands in a table of secrets is one, whatever its own name. A registry's name is no such table.
    above = [guess(key) for key in name[:-1] if not re.search(r"[.:]", key)]
    return Kind.SECRET if Kind.SECRET in above else guess(name[-1] if name else "")


_CRIO_KEYS = [key for table in crio_keys.TABLES.values() for key in table]
# An environment file does not say whose it is, so the daemons' flags are one list.
_FLAGS = frozenset(
    (
        *flag_table.FLAG_TYPES,
        *docker_options.FLAGS,
        *map(crio_options.flag_of, _CRIO_KEYS),
        *"H c address state server data-dir kubelet-arg node-name node-label node-taint disable cri-socket".split(),
    )
)
_SWITCHES = frozenset((*flag_table.SYNTAX.switches, *docker_options.SWITCHES, *crio_options.SYNTAX.switches))


def is_flag(name: str) -> bool:
    return name.replace("_", "-") in _FLAGS


def is_switch(name: str) -> bool:
    return name.replace("_", "-") in _SWITCHES


def kind_of_flag(name: str) -> Kind:
    return _listed(name) if is_flag(name) else guess(name)


def kind_of_option(name: str) -> Kind:
    return _docker_option((name,)) or kind_of_flag(name.lstrip("-"))


_VARIABLES = frozenset(
    (
        *"HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY PATH HOME LANG TZ TMPDIR GODEBUG GOTRACEBACK GOMAXPROCS".split(),
        *"SSL_CERT_FILE SSL_CERT_DIR KUBECONFIG CONTAINERD_CONFIG".split(),
        *map(crio_options.variable_of, _CRIO_KEYS),
    )
)


def is_variable(name: str) -> bool:
    return name.upper() in _VARIABLES


def kind_of_variable(name: str) -> Kind:
    return _listed(name) if is_variable(name) else guess(name)


_DIRECTIVES = frozenset(
    (
        *(key for keys in SECTIONS.values() for key in keys),
        # resolved.conf and networkd's files have the same syntax.
        *"DNS FallbackDNS Domains DNSStubListener DNSSEC DNSOverTLS Name Address Gateway DHCP UseDNS".split(),
    )
)
_DIRECTIVE_KINDS = {
    **dict.fromkeys(("SetCredential", "SetCredentialEncrypted", "StandardInputText", "StandardInputData"), Kind.SECRET),
    **dict.fromkeys(("LogExtraFields", "ConditionEnvironment", "AssertEnvironment", "UnsetEnvironment"), Kind.VARIABLE),
    **dict.fromkeys(("Options", "ExtraOptions", "MountImages", "RootImageOptions"), Kind.UNKNOWN),
}


def is_directive(key: str) -> bool:
    return key in _DIRECTIVES


def kind_of_directive(key: str) -> Kind:
    return _DIRECTIVE_KINDS.get(key, Kind.WORDS) if is_directive(key) else guess(key)

"""The versions and shapes of configuration that kubeadm refuses. It only warns of a key that it does not know.

Source: kubernetes/kubernetes cmd/kubeadm/app, util/config and apis/kubeadm/v1beta*/types.go.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ...module_utils._core.errors import FileProblem, Undecidable, Unreadable
from ...module_utils._core.origin import Origin
from ...module_utils._core.version import Version
from .._formats import yaml_file
from .._formats.document import Document, Keys
from .._input.spelling import shown
from .parts import LATER

GROUP = "kubeadm.k8s.io"
MAX_DOCUMENTS = 20
NEWEST_RELEASE = (1, 37)
# The first release that takes each version, and the first that no longer does.
_TAKEN = {
    "v1beta1": ((1, 13), (1, 22)),
    "v1beta2": ((1, 15), (1, 27)),
    "v1beta3": ((1, 22), (1, 37)),
    "v1beta4": ((1, 31), (2, 0)),
}
_READS = {"init": ("InitConfiguration", "ClusterConfiguration"), "join": ("JoinConfiguration",)}
_COMPONENT = "extraArgs:args extraVolumes:[volume] extraEnvs:[variable]@4"
_NODE = "nodeRegistration:node skipPhases:[text]@34 patches:patches@34 dryRun:bool@4 timeouts:timeouts@4"
# Each word is key:type, with [type] for a list and {type} for a mapping. @34 means v1beta3 and v1beta4 only.
SHAPES = {
    "InitConfiguration": f"{_NODE} bootstrapTokens:[token] localAPIEndpoint:endpoint certificateKey:text@234",
    "JoinConfiguration": f"{_NODE} caCertPath:text discovery:discovery controlPlane:controlPlane",
    "ClusterConfiguration": """etcd:etcd networking:networking kubernetesVersion:text controlPlaneEndpoint:text
        apiServer:apiServer controllerManager:component scheduler:component dns:dns proxy:proxy@4 certificatesDir:text
        imageRepository:text featureGates:{bool} clusterName:text encryptionAlgorithm:text@4
        certificateValidityPeriod:duration@4 caCertificateValidityPeriod:duration@4""",
    "node": """name:text criSocket:text taints:[taint] kubeletExtraArgs:args ignorePreflightErrors:[text]@234
        imagePullPolicy:text@34 imagePullSerial:bool@4""",
    "taint": "key:text value:text effect:text",
    "patches": "directory:text",
    "timeouts": """controlPlaneComponentHealthCheck:duration kubeletHealthCheck:duration kubernetesAPICall:duration
        etcdAPICall:duration tlsBootstrap:duration discovery:duration upgradeManifests:duration""",
    "token": "token:text description:text ttl:duration usages:[text] groups:[text]",
    "endpoint": "advertiseAddress:text bindPort:number",
    "discovery": "bootstrapToken:byToken file:byFile tlsBootstrapToken:text timeout:duration@123",
    "byToken": "token:text apiServerEndpoint:text caCertHashes:[text] unsafeSkipCAVerification:bool",
    "byFile": "kubeConfigPath:text",
    "controlPlane": "localAPIEndpoint:endpoint certificateKey:text@234",
    "etcd": "local:localEtcd external:externalEtcd",
    "localEtcd": """imageRepository:text imageTag:text dataDir:text extraArgs:args extraEnvs:[variable]@4
        serverCertSANs:[text] peerCertSANs:[text]""",
    "externalEtcd": "endpoints:[text] caFile:text certFile:text keyFile:text",
    "networking": "serviceSubnet:text podSubnet:text dnsDomain:text",
    "apiServer": f"{_COMPONENT} certSANs:[text] timeoutForControlPlane:duration@123",
    "component": _COMPONENT,
    "dns": "imageRepository:text imageTag:text disabled:bool@4",
    "proxy": "disabled:bool",
    "volume": "name:text hostPath:text mountPath:text readOnly:bool pathType:text",
    "variable": "name:text value:text",
}
_SCALARS = {
    "text": (str, "text, in quotes"),
    "bool": (bool, "true or false"),
    "number": (int, "a number"),
    "duration": (str, "a duration such as 5m0s"),
}
_DURATION = re.compile(r"[-+]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|[uµμm]s|[smh]))+)")


class Refused(Exception):
    """`writer` is the place in the user data to change."""

    def __init__(self, cause: str, origin: Origin, writer: Origin) -> None:
        super().__init__(cause)
        self.cause, self.origin, self.writer = cause, origin, writer


def fields_of(kind: str, api: str) -> dict[str, str]:
    """The type of each key."""
    words = (re.split("[:@]", word) for word in SHAPES[kind].split())
    arguments = "[variable]" if api == "v1beta4" else "{text}"
    return {key: arguments if of == "args" else of for key, of, *only in words if not only or api[-1] in only[0]}


def read_documents(
    config: str, path: str, verb: str, release: Version | None, writer: Origin
) -> dict[str, tuple[dict[str, Any], str]]:
    """The data and the text of each document, by kind. Raises Refused where `kubeadm VERB` would stop."""
    documents: dict[str, tuple[dict[str, Any], str]] = {}
    start, is_read = 0, False
    for text in re.split(r"^---[ \t]*(?:#.*|\r)?$", config, flags=re.MULTILINE)[:MAX_DOCUMENTS]:
        try:
            document = yaml_file.parse(text, path)
        except FileProblem as problem:
            if isinstance(problem, Unreadable) or LATER in text:
                raise
            raise Refused("it is not valid YAML", Origin(path, start + (problem.line or 1)), writer) from None
        if document.data:
            kind = str(document.get(["kind"]))
            if LATER in kind:
                raise Undecidable("its kind is known only at boot")
            faults = _faults(document, verb, release, is_repeated=kind in documents)
            for keys, cause in faults:
                raise Refused(cause, Origin(path, start + (document.line(keys) or 1)), writer)
            documents[kind], is_read = (document.data, text), is_read or kind in _READS[verb]
        start += text.count("\n")
    if not is_read and LATER not in config:
        raise Refused(f"`kubeadm {verb}` finds no {' or '.join(_READS[verb])} in it", Origin(path), writer)
    return documents


def _faults(document: Document, verb: str, release: Version | None, *, is_repeated: bool) -> Iterator[tuple[Keys, str]]:
    kind, version = document.get(["kind"]), document.get(["apiVersion"])
    if not all(isinstance(each, str) and each for each in (kind, version)):
        yield list(document.data)[:1], "each document needs `apiVersion` and `kind`"
    elif is_repeated:
        yield ["kind"], "it has two documents of one kind"
    elif kind in _READS[verb] and LATER not in version:
        api = version.removeprefix(f"{GROUP}/") if version.startswith(f"{GROUP}/") else ""
        taken = [name for name, (first, end) in _TAKEN.items() if release is None or first <= release[:2] < end]
        if api in taken:
            yield from _misfits(document.data, kind, api, ())
            discovery = document.get(["discovery"]) or {}
            if (
                verb == "join"
                and isinstance(discovery, dict)
                and discovery.keys().isdisjoint(("bootstrapToken", "file"))
            ):
                yield ["kind"], "a join needs discovery.bootstrapToken or discovery.file"
        elif api not in _TAKEN and (release is None or release[:2] > NEWEST_RELEASE):
            raise Undecidable("its version is newer than any that we know")
        else:
            given = version if re.fullmatch(r"[a-z0-9./]{1,40}", version) else "its apiVersion"
            yield ["apiVersion"], f"release {release} takes {GROUP}/{' or '.join(taken)}, and not {given}"


def _misfits(value: Any, of: str, api: str, keys: tuple[str | int, ...]) -> Iterator[tuple[Keys, str]]:
    if value is None or (isinstance(value, str) and LATER in value):
        return
    inner: list[tuple[str | int, Any, str]] = []
    if of in _SCALARS:
        wanted, words = _SCALARS[of]
        fits = type(value) is wanted and (of != "duration" or _DURATION.fullmatch(str(value)[:100]))
    elif of.startswith("["):
        fits, words = isinstance(value, list), "a list of names and values" if of == "[variable]" else "a list"
        inner = [(at, item, of[1:-1]) for at, item in enumerate(value)] if fits else []
    else:
        fits, words = isinstance(value, dict), "a mapping"
        if fits:
            fields = dict.fromkeys(value, of[1:-1]) if of.startswith("{") else fields_of(of, api)
            inner = [(key, item, fields[key]) for key, item in value.items() if key in fields]
    if not fits:
        yield keys, f"in {api}, {shown('.'.join(map(str, keys)))} must be {words}"
    for key, item, its_type in inner:
        yield from _misfits(item, its_type, api, (*keys, key))

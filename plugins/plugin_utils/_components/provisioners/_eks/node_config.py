"""NodeConfig, and the files that nodeadm makes of it. See nodeadm/internal: configprovider, kubelet and containerd."""

from __future__ import annotations

import base64
import binascii
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .....module_utils._core.errors import FileProblem, Invalid, Unreadable
from .....module_utils._core.origin import Origin
from .....module_utils._fs.files import to_bytes, to_text
from .....module_utils._ignition.limits import Budget, TooLarge, is_gzip
from ...._formats import toml_file, yaml_file
from ...._formats.document import Document, Keys, dotted
from ...._input.spelling import nearest
from ...base.machine import Machine
from ...base.steps import Fault, Write
from ...kubelet.keys import HEADER

MEDIA_TYPE = "application/node.eks.aws"
CONTAINERD, KUBELET = "/etc/containerd/config.toml", "/etc/kubernetes/kubelet/config.json"
ENVIRONMENT = "/etc/eks/kubelet/environment"
_HEADER = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}
_REQUIRED = ("name", "apiServerEndpoint", "certificateAuthority", "cidr")
# api/v1alpha1/nodeconfig_types.go. `dict` takes any keys.
_SPEC: dict[str, Any] = {
    "cluster": {**dict.fromkeys((*_REQUIRED, "id"), str), "enableOutpost": bool},
    "containerd": {"config": str, "baseRuntimeSpec": dict},
    "kubelet": {"config": dict, "flags": list, "maxPodsExpression": str},
    "instance": dict,
    "featureGates": dict,
}
_TYPES = {dict: "a mapping", list: "a list of texts", str: "a text", bool: "true or false"}
_V3_PLUGINS = ("io.containerd.cri.v1.runtime", "io.containerd.cri.v1.images")


@dataclass(frozen=True)
class NodeConfig:
    name: str
    document: Document

    def get(self, *keys: str) -> Any:
        return self.document.get(("spec", *keys))

    def origin(self, *keys: str | int) -> Origin:
        return Origin(self.name, self.document.line(("spec", *keys)))


def _bad(cause: str, origin: Origin, subject: str = "") -> Fault:
    return Fault("bad_user_data", f"nodeadm stops, so the node does not join: {cause}.", origin, subject)


def _unpacked(name: str, text: str) -> str:
    """nodeadm takes base64 and gzip in a part too, whatever its headers say."""
    data = base64.b64decode(text) if _is_base64(text) else to_bytes(text)
    try:
        return to_text(Budget().gunzip(data) if is_gzip(data) else data)
    except Invalid:
        raise FileProblem(name, "its gzip data is damaged or cut short") from None
    except TooLarge as error:
        raise Unreadable(name, str(error)) from None


def parse(name: str, text: str) -> tuple[NodeConfig | None, list[Fault]]:
    """No NodeConfig when nodeadm refuses it."""
    try:
        document = yaml_file.parse(_unpacked(name, text), name)
    except Unreadable:
        raise
    except FileProblem as problem:
        return None, [_bad(problem.cause, Origin(name, problem.line))]
    for key, wanted in _HEADER.items():
        if document.data.get(key) != wanted:
            return None, [_bad(f"a NodeConfig needs the line `{key}: {wanted}`", Origin(name, document.line((key,))))]
    config = NodeConfig(name, document)
    faults = list(_misfits(config, config.get(), _SPEC, ()))
    return None if any(each.kind == "bad_user_data" for each in faults) else config, faults


def _misfits(config: NodeConfig, value: Any, shape: Any, keys: Keys) -> Iterator[Fault]:
    wanted, name = dict if isinstance(shape, dict) else shape, dotted(("spec", *keys))
    if value is None:
        return
    if not isinstance(value, wanted) or (wanted is list and not all(isinstance(item, str) for item in value)):
        yield _bad(f"{name} must be {_TYPES[wanted]}", config.origin(*keys), name)
        return
    for key, item in value.items() if isinstance(shape, dict) else ():
        if key in shape:
            yield from _misfits(config, item, shape[key], (*keys, key))
        # A key that is like none of these may be from a newer nodeadm.
        elif meant := nearest(str(key), shape, cutoff=0.8):
            message = f"nodeadm ignores `{key}` in {name}; the key is `{meant}`."
            yield Fault(
                "ignored_setting", message, config.origin(*keys, key), f"{name}.{key}", "Correct the user data."
            )


def cluster_faults(configs: list[NodeConfig]) -> Iterator[Fault]:
    on_outpost = any(each.get("cluster", "enableOutpost") for each in configs)
    for key in (*_REQUIRED, "id") if on_outpost else _REQUIRED:
        given = [each for each in configs if each.get("cluster", key)]
        if not given:
            yield _bad(f"no NodeConfig has spec.cluster.{key}", configs[0].origin(), key)
        elif key == "certificateAuthority" and not _is_base64(given[-1].get("cluster", key)):
            yield _bad(f"spec.cluster.{key} must be base64", given[-1].origin("cluster", key), key)


def _is_base64(text: str) -> bool:
    try:
        base64.b64decode(text.replace("\n", "").replace("\r", ""), validate=True)
    except (binascii.Error, ValueError):
        return False
    return True


def _merged(base: Any, patch: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(patch, dict)):
        return patch
    return base | {key: _merged(base.get(key), value) for key, value in patch.items()}


def _source(configs: list[NodeConfig], *keys: str) -> Origin:
    return next((each for each in reversed(configs) if each.get(*keys)), configs[0]).origin(*keys)


def kubelet_files(configs: list[NodeConfig]) -> Iterator[Write]:
    """Of nodeadm's own settings, only those that do not depend on the instance."""
    own = {"cgroupDriver": "systemd", "protectKernelDefaults": True, "clusterDomain": "cluster.local"}
    own |= {"evictionHard": {"memory.available": "100Mi", "nodefs.available": "10%", "nodefs.inodesFree": "5%"}}
    yield Write(KUBELET, json.dumps(HEADER | own, indent=4), configs[0].origin())
    flags, variables = [f"--config={KUBELET}", "--kubeconfig=/var/lib/kubelet/kubeconfig"], ""
    flags += ["--cloud-provider=external", "--container-runtime-endpoint=unix:///run/containerd/containerd.sock"]
    settings: dict[str, Any] = {}
    for each in configs:
        settings = _merged(settings, each.get("kubelet", "config") or {})
    if settings:
        text = json.dumps(HEADER | settings, indent=4, default=str)
        yield Write(f"{KUBELET}.d/40-nodeadm.conf", text, _source(configs, "kubelet", "config"))
        flags, variables = [*flags, f"--config-dir={KUBELET}.d"], "KUBELET_CONFIG_DROPIN_DIR_ALPHA=on\n"
    flags += [flag for each in configs for flag in each.get("kubelet", "flags") or ()]
    text = f"NODEADM_KUBELET_ARGS={' '.join(flags)}\n{variables}"
    yield Write(ENVIRONMENT, text, _source(configs, "kubelet", "flags"))


def containerd_file(machine: Machine, configs: list[NodeConfig]) -> Write | Fault:
    """nodeadm merges the tables into its own, and tells their config version by their names."""
    given: dict[str, Any] = {}
    origin = _source(configs, "containerd", "config")
    for each in configs:
        try:
            given = _merged(given, toml_file.parse(each.get("containerd", "config") or "", each.name).data)
        except Unreadable:
            raise
        except FileProblem as problem:
            cause = f"line {problem.line} of spec.containerd.config: {problem.cause}"
            return _bad(cause, each.origin("containerd", "config"), "containerd")
    names_3 = any(plugin in (each.get("containerd", "config") or "") for each in configs for plugin in _V3_PLUGINS)
    version = machine.version("containerd")
    if names_3 and version and version < (2,):
        return _bad(f"spec.containerd.config is written for containerd 2, and the image has {version}", origin)
    is_3 = names_3 or (not given and version is not None and version >= (2,))
    runc = {"runtime_type": "io.containerd.runc.v2", "options": {"SystemdCgroup": True}}
    handlers = {"containerd": {"default_runtime_name": "runc", "runtimes": {"runc": runc}}}
    registry = {"registry": {"config_path": "/etc/containerd/certs.d:/etc/docker/certs.d"}}
    layers = {"discard_unpacked_layers": True}
    plugins = {"io.containerd.grpc.v1.cri": _merged(handlers, {"containerd": layers}) | registry}
    if is_3:
        plugins = dict(zip(_V3_PLUGINS, (handlers, registry | layers), strict=True))
    text = ""
    for key, value in _merged({"version": 3 if is_3 else 2, "plugins": plugins}, given).items():
        text = toml_file.set_value(text, CONTAINERD, (key,), value)
    return Write(CONTAINERD, text, origin)

"""The kubelet's files as `kubeadm init` and `kubeadm join` write them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...module_utils._fs.snapshot import Snapshot
from .._components.dns.resolver import Resolver
from .._components.kubelet.model import DOCKERSHIM_REMOVED_IN
from .._components.node import Node
from .._formats import yaml_file
from .._formats.document import lookup
from .call import Call, known_path
from .kubeadm_config import read_documents

FLAGS_FILE, CONFIG_FILE = "/var/lib/kubelet/kubeadm-flags.env", "/var/lib/kubelet/config.yaml"


def write_kubelet_files(image: Node, call: Call) -> Iterator[str]:
    """Only what the configuration states: the audit of an image already assumes kubeadm's defaults.

    Yields what kubeadm reads and we do not. Raises Refused for a configuration that it does not take.
    """
    files, path = call.files, "".join(call.values_of("--config")[-1:])
    config = files.read_text(known_path(path)) if path else ""
    if config is None:
        yield "a kubeadm configuration that neither the image nor the user data holds"
    verb, writer = call.operands[0], files.writer_of(path) or call.origin
    documents = read_documents(config, path, verb, image.version("kubelet"), writer) if path and config else {}
    given, _ = documents.get("InitConfiguration") or documents.get("JoinConfiguration") or ({}, "")
    for folder in (*call.values_of("--patches"), lookup(given, ("patches", "directory"))):
        if folder and any(name.startswith("kubeletconfiguration") for name in files.listdir(known_path(str(folder)))):
            yield "kubeadm's patch of the kubelet's configuration"
    if files.writer_of(CONFIG_FILE) and not image.kubelet.joined:
        files.delete(CONFIG_FILE, call.origin)
    # A join takes the cluster's.
    kubelet = documents.get("KubeletConfiguration") if verb == "init" else None
    if kubelet:
        call.write(CONFIG_FILE, _with_defaults(image.on(Snapshot(files)), *kubelet))
    elif not files.exists(CONFIG_FILE):
        files.fetched.add(CONFIG_FILE)
    _write_flags(image, call, given, complete=kubelet is not None)


def _with_defaults(node: Node, stated: dict[str, Any], text: str) -> str:
    """Once the file is there, the audit takes a missing key for the kubelet's default, which is not kubeadm's."""
    defaults = {"cgroupDriver": node.kubelet_driver.value, "clusterDomain": "cluster.local"}
    if pod_file := Resolver(node).pod_file:
        defaults["resolvConf"] = pod_file.value
    for key in (key for key in defaults if stated.get(key) is None):
        text = yaml_file.set_value(text, CONFIG_FILE, (key,), defaults[key])
    return text


def _write_flags(image: Node, call: Call, given: dict[str, Any], *, complete: bool) -> None:
    flags = _extra_flags(lookup(given, ("nodeRegistration", "kubeletExtraArgs")))
    socket = lookup(given, ("nodeRegistration", "criSocket"))
    if (socket or complete) and image.runtime.protocol == "cri":
        before_1_24 = image.kubelet.require_version() < DOCKERSHIM_REMOVED_IN
        flags[:0] = ["--container-runtime=remote"] * before_1_24
        flags.insert(0, f"--container-runtime-endpoint={socket or 'unix://' + image.runtime.socket}")
    if flags:
        line = " ".join(flags).replace("\\", "\\\\").replace('"', '\\"')
        call.write(FLAGS_FILE, f'KUBELET_KUBEADM_ARGS="{line}"\n')


def _extra_flags(given: Any) -> list[str]:
    """A mapping through v1beta3, and a list of names and values from v1beta4."""
    if isinstance(given, list):
        return [f"--{each.get('name')}={each.get('value', '')}" for each in given if isinstance(each, dict)]
    return [f"--{name}={value}" for name, value in given.items()] if isinstance(given, dict) else []

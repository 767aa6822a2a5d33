"""Where images come from. The certificates that these files name are followed in `reference.py`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ...module_utils._core.errors import FileProblem, Unreadable
from ...module_utils._core.findings import Finding, Rule
from ...module_utils._core.origin import Origin, Setting
from .._components.base.leaves import tables
from .._components.containerd.config import Config
from .._components.crio.runtime import Crio
from .._components.node import Node
from .._components.registries import hosts_toml
from .._components.registries.hosts_toml import FILE_NAME, USUAL_FOLDER
from .._components.registries.images import PUBLIC_REGISTRIES, registry_of
from .._components.registries.policy import check_policy
from .._components.registries.registries_conf import Registry, load_registries
from .._components.registries.sources import containerd_config, hosts_files, registries_in, sandbox_folder

BROKEN_HOSTS = Rule(
    "registry.broken_hosts_file",
    "warning",
    "containerd cannot load a hosts.toml, and pulls without its mirrors and TLS settings. It is an error for the "
    "registry of the sandbox image.",
    "Correct the line, or write the file again with `containerd_registry`. No restart is needed.",
)
UNREAD_HOSTS = Rule(
    "registry.unread_hosts_file",
    "warning",
    "Registry settings have no effect: `config_path` does not lead to them, the file has another name or place than "
    "REGISTRY/hosts.toml, or containerd does not know a key.",
    "Write them with `containerd_registry`. That also sets `config_path`.",
    "restart",
)
BROKEN_CONFIG = Rule(
    "registry.broken_config",
    "error",
    "CRI-O cannot load registries.conf or a file in registries.conf.d, and does not start.",
    "Correct the line; `man containers-registries.conf` has the format.",
    "restart",
)
BROKEN_POLICY = Rule(
    "registry.broken_policy",
    "error",
    "CRI-O's policy.json is missing, is not valid, or is too new for this CRI-O, so every pull fails.",
    "Restore the file from the containers-common package, or name one with `signature_policy`.",
)
BAD_SANDBOX_IMAGE = Rule(
    "registry.bad_sandbox_image",
    "error",
    "The sandbox image is not a name that the runtime takes, or its registry is blocked, so no pod can start.",
    "Give a name such as registry.k8s.io/pause:3.10, without https://, from a registry that is not blocked.",
    "restart",
)
SANDBOX_ELSEWHERE = Rule(
    "registry.sandbox_image_elsewhere",
    "warning",
    "The cluster takes its images from its own registry, and the runtime takes the sandbox image from another, with "
    "no mirror. Where that one cannot be reached, no pod starts.",
    "Set `sandbox_image` to the cluster's sandbox image with `containerd_config`. For CRI-O, set `pause_image` with "
    "`crio_config`.",
    "restart",
)
# internal/cri/server/podsandbox/sandbox_run.go looks the image up as it is written.
_NEEDS_WHOLE_NAME = ((2, 3, 0), (2, 3, 3))
_MEANT_AS_HOSTS_FILE = re.compile(r"hosts?\.(?:to?ml|ya?ml|conf)|[^.].*\.toml", re.IGNORECASE)


def hosts(node: Node) -> Iterator[Finding]:
    for file in hosts_files(node):
        if file.problem:
            severity = "error" if posixpath.dirname(file.path) == sandbox_folder(node) else "warning"
            message = f"containerd ignores this file: {file.problem.cause}."
            yield BROKEN_HOSTS.found(message, Origin(file.path, file.problem.line), severity=severity)
        for key in file.unknown_keys:
            message = f"containerd has no key {key.value[:60]} in this place, and ignores it."
            yield UNREAD_HOSTS.found(
                message, key.origin, subject=key.value, disruption="none", remedy="Correct or remove the key."
            )


def unread_files(node: Node) -> Iterator[Finding]:
    config = containerd_config(node)
    if config is None or node.later("runtime"):
        return
    given, read = hosts_toml.config_path(config), hosts_toml.registry_folders(config)
    real = [node.files.resolve(folder) for folder in read]
    for folder in dict.fromkeys((*filter(None, str(given.value).split(":")), USUAL_FOLDER)):
        for place in (folder, *registries_in(node, folder)):
            names = node.files.listdir(place)
            meant = [FILE_NAME] if FILE_NAME in names else filter(_MEANT_AS_HOSTS_FILE.fullmatch, names)
            for path in (posixpath.join(place, name) for name in meant):
                if node.files.resolve(folder) not in real:
                    reason = _why_unread(config, given)
                elif place == folder or not path.endswith(f"/{FILE_NAME}"):
                    reason = f"it reads only {folder}/REGISTRY/{FILE_NAME}"
                elif (winner := hosts_toml.host_folder(node.files, read, posixpath.basename(place))) != place:
                    reason = f"{winner} comes first"
                else:
                    continue
                yield UNREAD_HOSTS.found(f"containerd never reads {path}: {reason}.", Origin(path))


def _why_unread(config: Config, given: Setting) -> str:
    if not given.value:
        return f"config_path is not set in {config.loader.path}"
    if ":" in given.value and hosts_toml.pulls_by_transfer(config):
        return (
            f"config_path, from {given.origin}, lists several folders, and the pulls of {config.release} take only one"
        )
    return f"config_path, at {given.origin}, names another folder"


def _crio_registries(node: Node) -> list[Registry]:
    runtime = node.known_runtime
    return load_registries(node.files) if isinstance(runtime, Crio) and runtime.installed else []


def registries_conf(node: Node) -> Iterator[Finding]:
    try:
        _crio_registries(node)
    except Unreadable:
        raise
    except FileProblem as problem:
        yield BROKEN_CONFIG.found(f"CRI-O does not start: {problem.cause}.", Origin(problem.path, problem.line))


def policy(node: Node) -> Iterator[Finding]:
    runtime = node.known_runtime
    if not isinstance(runtime, Crio) or runtime.unit.state != "loaded" or node.later("runtime"):
        return
    sources = runtime.sources
    try:
        check_policy(runtime)
    except FileProblem as problem:
        if isinstance(problem, Unreadable) or problem.path in sources:
            raise
        yield BROKEN_POLICY.found(
            f"CRI-O pulls no image with {problem.path}: {problem.cause}.", Origin(problem.path, problem.line)
        )


def _cluster_image(node: Node) -> Setting | None:
    """One that shows which registry the cluster uses."""
    flag = node.kubelet.flags.setting("pod-infra-container-image") if node.kubelet.unit.state == "loaded" else None
    pods = (pod.containers[0].image for pod in node.static_pods if pod.name == "kube-apiserver")
    return flag if flag and flag.value else next(pods, None)


def _is_mirrored(node: Node, registry: str) -> bool:
    config = containerd_config(node)
    if config is None:
        return False
    folder, mirrors = sandbox_folder(node), tables(config.leaves, "cri", "registry", "mirrors")
    has_hosts = folder and hosts_toml.read_hosts(node.files, folder, config.release).redirects
    return bool(has_hosts or registry in mirrors or "*" in mirrors)


def sandbox_image(node: Node) -> Iterator[Finding]:
    runtime = node.known_runtime
    if not runtime or runtime.unit.state != "loaded" or runtime.embedded or node.later("runtime"):
        return
    key = "pause_image" if isinstance(runtime, Crio) else "sandbox_image"
    image = runtime.sandbox_image
    if image is None and isinstance(runtime, Crio):
        image = Setting(f"{PUBLIC_REGISTRIES[0]}/pause", Origin(note="CRI-O's default"))
    if not image or not image.value:
        return
    ours, place = registry_of(str(image.value)), image.origin if image.origin.path else Origin(runtime.sources[0])
    if ours is None:
        yield BAD_SANDBOX_IMAGE.found(f"No pod can start: {key} is not an image name.", place)
        return
    config, name = containerd_config(node), str(image.value)
    is_whole = name.startswith(f"{ours}/") and re.search("[:@]", name.rpartition("/")[2])
    if config and not is_whole and _NEEDS_WHOLE_NAME[0] <= config.release.version <= _NEEDS_WHOLE_NAME[1]:
        yield BAD_SANDBOX_IMAGE.found(f"No pod can start: {config.release} needs a registry and a tag in {key}.", place)
    rule = next((each for each in _crio_registries(node) if each.covers(image.value)), None)
    if rule and rule.blocked and not rule.mirrors:
        yield BAD_SANDBOX_IMAGE.found(f"No pod can start: {key} comes from {ours}, which is blocked here.", rule.origin)
    cluster = _cluster_image(node)
    theirs = registry_of(str(cluster.value)) if cluster else None
    is_redirected = rule and (rule.mirrors or rule.location not in ("", rule.prefix))
    differs = theirs not in (None, ours, *PUBLIC_REGISTRIES) and ours != "localhost"
    if cluster and differs and not is_redirected and not _is_mirrored(node, ours):
        own = f"{runtime.name} takes its {key} from {ours} ({image.origin})"
        yield SANDBOX_ELSEWHERE.found(f"{own}, and the cluster uses {theirs} ({cluster.origin}).", place)


CHECKS = (hosts, unread_files, registries_conf, policy, sandbox_image)

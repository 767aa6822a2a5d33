"""What bootstrap.sh of the image for Amazon Linux 2 does with its arguments. See templates/al2/runtime."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .....module_utils._core.errors import Undecidable
from .....module_utils._core.origin import Origin
from .....module_utils._fs.files import Files
from ...._formats import json_file
from ...base.machine import Machine
from ...base.steps import Fault, Restart, Step, Write
from ...kubelet.model import DOCKERSHIM_REMOVED_IN

PATH = "/etc/eks/bootstrap.sh"
CONTAINERD, CONTAINERD_SOURCE = "/etc/containerd/config.toml", "/etc/eks/containerd/containerd-config.toml"
KUBELET, UNIT_SOURCE = "/etc/kubernetes/kubelet/kubelet-config.json", "/etc/eks/containerd/kubelet-containerd.service"
_UNIT = "/etc/systemd/system/kubelet.service"
ARGUMENTS_DROP_IN = f"{_UNIT}.d/10-kubelet-args.conf"
# Each takes the next word. Any other word is an operand, also one of these with `=`.
_OPTIONS = """use-max-pods b64-cluster-ca apiserver-endpoint kubelet-extra-args enable-docker-bridge
aws-api-retry-attempts docker-config-json containerd-config-file pause-container-account pause-container-version
dns-cluster-ip container-runtime ip-family service-ipv4-cidr service-ipv6-cidr enable-local-outpost cluster-id
mount-bpf-fs local-disks""".split()


def _stops(cause: str, origin: Origin) -> Fault:
    return Fault("bad_user_data", f"{PATH} stops, so the node does not join: {cause}.", origin, cause)


def run(machine: Machine, files: Files, arguments: Sequence[str], origin: Origin, unknown_word: str) -> Iterator[Step]:
    options, operands, words = {}, [], iter(arguments)
    for word in words:
        if word.startswith("--") and word[2:] in _OPTIONS:
            options[word[2:]] = next(words, "")
        else:
            operands.append(word)
    # A shell variable may stand for any number of options.
    if any(unknown_word in word for word in operands[1:]):
        raise Undecidable("its arguments are known only at boot")
    for word in (word for word in operands if re.match(r"--[a-z]", word)):
        name = re.split("[= ]", word)[0][:40]
        cause = "it takes a value after a space, not after `=`" if name[2:] in _OPTIONS else "it has no such option"
        yield Fault("ignored_setting", f"{PATH} ignores {name}: {cause}.", origin, name, "Correct the user data.")
    version = machine.version("kubelet")
    if version is None:
        raise Undecidable("the version of the kubelet is not known")
    runtime = options.get("container-runtime") or ("containerd" if version >= DOCKERSHIM_REMOVED_IN else "dockerd")
    if unknown_word in runtime:
        raise Undecidable("its runtime is known only at boot")
    if not operands or not operands[0] or operands[0].startswith("--"):
        yield _stops("its first operand must be the cluster's name", origin)
    elif runtime != "containerd" and (runtime != "dockerd" or version >= DOCKERSHIM_REMOVED_IN):
        yield _stops(f"with kubelet {version}, --container-runtime must be containerd", origin)
    elif runtime == "containerd":
        yield from _with_containerd(files, options.get("containerd-config-file"), origin, unknown_word)
        yield from _arguments(options.get("kubelet-extra-args"), origin)
    else:
        if text := options.get("docker-config-json"):
            yield Write("/etc/docker/daemon.json", text + "\n", origin)
        yield Restart("docker.service")
        yield from _arguments(options.get("kubelet-extra-args"), origin)


def _with_containerd(files: Files, own: str | None, origin: Origin, unknown_word: str) -> Iterator[Step]:
    if own and (unknown_word in own or not own.startswith("/")):
        raise Undecidable("its containerd configuration is known only at boot")
    config, unit = files.read_text(own or CONTAINERD_SOURCE), files.read_text(UNIT_SOURCE)
    if own and config is None:
        yield _stops(f"--containerd-config-file names {own[:200]}, which does not exist", origin)
        return
    if config is not None:
        # The pause image's address depends on the region, so its line is left empty.
        yield Write(CONTAINERD, re.sub(r"(?m)^.*SANDBOX_IMAGE.*$", "", config), origin)
    if unit is not None:
        yield Write(_UNIT, unit, origin)
    if (settings := files.read_text(KUBELET)) is not None:
        yield Write(KUBELET, json_file.set_value(settings, KUBELET, ("cgroupDriver",), "systemd"), origin)
    yield Restart("containerd.service")


def _arguments(extra: str | None, origin: Origin) -> Iterator[Step]:
    yield Write(ARGUMENTS_DROP_IN, "[Service]\nEnvironment='KUBELET_ARGS=--v=2 --cloud-provider=external'\n", origin)
    if extra:
        yield Write(
            f"{_UNIT}.d/30-kubelet-extra-args.conf", f"[Service]\nEnvironment='KUBELET_EXTRA_ARGS={extra}'\n", origin
        )
    yield Restart("kubelet.service")

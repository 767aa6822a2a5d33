"""MicroK8s, a snap. The source is microk8s-resources in canonical/microk8s: its wrappers and default-args."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from ....module_utils._collect.named import OUTLINES
from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import Refusal
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._core.version import Version, parse_version
from ....module_utils._cri.probe import socket_path
from ....module_utils._fs.files import Files
from ....module_utils._host.daemons import Known
from ....module_utils._systemd.traced import Traced
from ..base.flags import Flag, Flags, parse_flags
from ..base.implied import word_at
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated
from ..base.runtime import Runtime
from ..base.steps import Fault
from ..containerd.config import Loader
from ..containerd.embedded import EmbeddedContainerd, Rendering
from ..kubelet.embedded import EmbeddedKubelet

_PLACES = {
    "SNAP": "/snap/microk8s/current",
    "SNAP_DATA": "/var/snap/microk8s/current",
    "SNAP_COMMON": "/var/snap/microk8s/common",
}
_DATA = _PLACES["SNAP_DATA"]
_KUBELET_ARGS, _CONTAINERD_ARGS = f"{_DATA}/args/kubelet", f"{_DATA}/args/containerd"
_TEMPLATE, _RENDERED = f"{_DATA}/args/containerd-template.toml", f"{_DATA}/args/containerd.toml"
_METADATA, _KUBECONFIG = f"{_PLACES['SNAP']}/meta/snap.yaml", f"{_DATA}/credentials/kubelet.config"
# run-containerd-with-args, on cgroup v2 and a file system that takes overlays. It does not fill in SNAP_COMMON.
_FILLED_IN = {
    **{name: _PLACES[name] for name in ("SNAP", "SNAP_DATA")},
    "RUNTIME": "runc",
    "RUNTIME_TYPE": "io.containerd.runc.v2",
    "SNAPSHOTTER": "overlayfs",
}
# sanitise_args_kubelet in actions/common/utils.sh takes these out at every start.
_DROPPED = """log-dir log-file log-flush-frequency logtostderr alsologtostderr one-output stderrthreshold
log-file-max-size skip-log-headers add-dir-header skip-headers log-backtrace-at docker-endpoint network-plugin
image-pull-progress-deadline cni-conf-dir cni-bin-dir cni-cache-dir network-plugin-mtu non-masquerade-cidr
experimental-kernel-memcg-notification pod-infra-container-image experimental-dockershim-root-directory
container-runtime""".split()
_DROPS_FROM, _KEEP_ARGUMENTS = (1, 27), f"{_DATA}/var/lock/no-arg-sanitisation"
# build-scripts/components/containerd/version.sh, by the first release of MicroK8s with it.
_CONTAINERD = (((1, 35), Version(2, 1, 6)), ((1, 30), Version(1, 7, 29)), ((0,), Version(1, 6, 28)))
_KUBELITE = Known(("microk8s.daemon-kubelite",), ("snap.microk8s.daemon-kubelite.service",), kubeconfigs=(_KUBECONFIG,))
_ITS_CONTAINERD = Known(
    programs=("microk8s.daemon-containerd",),
    units=("snap.microk8s.daemon-containerd.service",),
    socket=f"{_PLACES['SNAP_COMMON']}/run/containerd.sock",
    answers_as="containerd",
)
_STATE = f"{_PLACES['SNAP_COMMON']}/var/lib/kubelet"
PREFETCH = Paths(
    read=[_KUBELET_ARGS, _CONTAINERD_ARGS, _TEMPLATE, _METADATA, f"{_STATE}/cpu_*_state", f"{_STATE}/memory_*_state"],
    stat=[_KEEP_ARGUMENTS],
    named=[(OUTLINES, _KUBECONFIG), (OUTLINES, f"{_STATE}/*_state")],
)


def _words(files: Files, path: str) -> list[Traced]:
    """ReadArgsFromFile in kubelite: quotes are dropped, and every space splits."""
    words = []
    for number, line in enumerate(map(str.strip, (files.read_text(path) or "").split("\n")), 1):
        for part in re.sub("[\"']", "", line).split(" ") if line and not line.startswith("#") else ():
            text = re.sub(r"\$\{?(SNAP\w*)\}?", lambda found: _PLACES.get(found[1], found[0]), part)
            words.append(word_at(text, Origin(path, number)))
    return words


class MicroK8sKubelet(EmbeddedKubelet):
    key = "microk8s"

    @property
    def joined(self) -> bool:
        return self.files.exists(_KUBECONFIG)

    @cached_property
    def flags(self) -> Flags:
        typed = parse_flags(_words(self.files, _KUBELET_ARGS), self.syntax)
        drops = (self.version or _DROPS_FROM) >= _DROPS_FROM and not self.files.exists(_KEEP_ARGUMENTS)
        return Flags(tuple(each for each in typed.flags if not (drops and each.name in _DROPPED)), typed.positional)

    def driver_given(self, runtime: Runtime) -> Setting:
        return Setting("cgroupfs", Origin(_KUBELET_ARGS, note="not set, so the kubelet's default"))

    def set_flag(self, flag: Flag, value: str) -> None:
        self._replace(flag, [_line_for(flag.name, value)])

    def remove_flag(self, flag: Flag) -> None:
        self._replace(flag, [])

    def add_flag(self, name: str, value: str) -> None:
        text = self.files.read_text(_KUBELET_ARGS) or ""
        gap = "\n" if text and not text.endswith("\n") else ""
        self.files.write(_KUBELET_ARGS, f"{text}{gap}{_line_for(name, value)}\n")

    def _replace(self, flag: Flag, new: list[str]) -> None:
        on_line = [word.text for word in _words(self.files, _KUBELET_ARGS) if word.origin == flag.origin]
        if on_line != [word.text for word in flag.words]:
            raise Refusal(f"--{flag.name} does not have {flag.origin} to itself; edit it by hand")
        lines, at = (self.files.read_text(_KUBELET_ARGS) or "").split("\n"), (flag.origin.line or 1) - 1
        lines[at : at + 1] = [each + "\r" * lines[at].endswith("\r") for each in new]
        self.files.write(_KUBELET_ARGS, "\n".join(lines))


def _line_for(name: str, value: str) -> str:
    if re.search(r"""[\s"'$]""", value):
        raise Refusal(f"MicroK8s cannot pass a space, a quote or $ in the value of --{name}")
    return f"--{name}={value}"


class MicroK8sContainerd(EmbeddedContainerd):
    key = "microk8s_containerd"

    @cached_property
    def flags(self) -> Flags:
        return parse_flags([word for word in _words(self.files, _CONTAINERD_ARGS) if word.text], self.syntax)

    @property
    def socket(self) -> str:
        return socket_path(self.flags.value("address") or self.known.socket)

    @cached_property
    def loader(self) -> Loader:
        own = self.machine.version("microk8s") or (1, 30)
        release = self.release_or(next(version for since, version in _CONTAINERD if own >= since))
        path = self.flags.value("config") or _RENDERED
        if path != _RENDERED or not self.files.exists(_TEMPLATE):
            return Loader(release, path, required=True)
        return Rendering(release, _TEMPLATE, render=_fill_in)


def _fill_in(template: str) -> str:
    return re.sub(r"\$\{(\w+)\}", lambda found: _FILLED_IN.get(found[1], found[0]), template)


class MicroK8s(Provisioner):
    name, title = "microk8s", "MicroK8s"
    rank = 90
    daemons: ClassVar = {"microk8s": _KUBELITE, "microk8s_containerd": _ITS_CONTAINERD}
    kubelet_class = MicroK8sKubelet
    kubelet_source = _KUBELET_ARGS
    registry_source = f"a hosts.toml under {_DATA}/args/certs.d"
    pki = f"{_DATA}/certs"
    credentials = (f"{_DATA}/certs/ca.key", f"{_DATA}/certs/kubelet.key")
    uses_kubeadm = False
    supplies = WHOLE_CONFIGURATION | {"programs"}
    orders_boot = True
    regenerated = (Regenerated(("/var/snap/microk8s/*/args/containerd.toml",), "at every start", _TEMPLATE, False),)

    def is_present(self) -> bool:
        return self.carries_the_kubelet(_KUBELITE.units)

    @property
    def runtime_class(self) -> type[Runtime] | None:
        endpoint = MicroK8sKubelet(self.machine).flags.value("container-runtime-endpoint") or ""
        return MicroK8sContainerd if not endpoint or "/snap/microk8s/" in endpoint else None

    @property
    def runs_control_plane(self) -> bool:
        return not self.files.exists(f"{_DATA}/var/lock/clustered.lock")

    @cached_property
    def own_version(self) -> Version | None:
        """Only a booted node has the snap mounted."""
        stated = re.search(r"^version: *['\"]?(v?[\d.]+)", self.files.read_text(_METADATA) or "", re.MULTILINE)
        return parse_version(stated[1]) if stated else None

    def files_read_by(self, unit: str) -> list[str]:
        return [_KUBELET_ARGS] if unit in _KUBELITE.units else []

    def faults(self) -> Iterator[Fault]:
        for path in (_KUBELET_ARGS, _CONTAINERD_ARGS, _TEMPLATE):
            if self.files.exists(_KUBECONFIG) and not self.files.exists(path):
                remedy = f"Copy it from {_PLACES['SNAP']}/default-args, then run `snap restart microk8s`."
                yield Fault(
                    "missing_prerequisite", f"MicroK8s does not start without {path}.", Origin(path), path, remedy
                )

"""k0s, one program that carries the kubelet and containerd. The source is pkg/component/worker in k0sproject/k0s."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from ....module_utils._collect.named import OUTLINES
from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem, Refusal, Undecidable
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._core.version import Version
from ....module_utils._fs.files import Files
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.daemons import Known, distribution_stamp
from ..._formats import toml_file, yaml_file
from ..base.daemon import Daemon
from ..base.flags import Flags, FlagSyntax, parse_flags
from ..base.implied import implied, word_at
from ..base.provisioner import WHOLE_CONFIGURATION, Provisioner, Regenerated
from ..base.runtime import Runtime
from ..base.steps import Fault
from ..containerd.config import Config, Loader
from ..containerd.edits import Edit
from ..containerd.embedded import EmbeddedContainerd, Rendering
from ..containerd.merging import merge
from ..kubelet.embedded import EmbeddedKubelet, implied_file
from ..kubelet.model import ConfigFile

_DATA, _MAIN, _DROP_INS = "/var/lib/k0s", "/etc/k0s/containerd.toml", "/etc/k0s/containerd.d/*.toml"
_OWN_DROP_IN = _DROP_INS.replace("*", "90-nodeready")
_MANAGED = "# k0s_managed=true"
_CRI = "io.containerd.grpc.v1.cri"
# embedded-bins/Makefile.variables. From this release containerd itself merges the drop-ins.
_CONTAINERD_2_FROM, _CONTAINERD_1, _CONTAINERD_2 = (1, 36), Version(1, 7, 29), Version(2, 3, 1)
_DAEMON = Known(
    programs=("k0s",),
    units=("k0sworker.service", "k0scontroller.service"),
    socket="/run/k0s/containerd.sock",
    stamps=(distribution_stamp(r"k0s\."),),
    answers_as="containerd",
    kubeconfigs=(f"{_DATA}/kubelet.conf",),
)
_SWITCHES = """debug verbose enable-worker single no-taints enable-cloud-provider ignore-pre-flight-checks init-only
enable-k0s-cloud-provider enable-dynamic-config enable-metrics-scraper""".split()
PREFETCH = Paths(read=[_MAIN, _DROP_INS, f"{_DATA}/worker-profile.yaml"], named=[(OUTLINES, f"{_DATA}/kubelet.conf")])


class _Command(Daemon):
    """k0s's own command line."""

    key = name = "k0s"
    syntax = FlagSyntax(switches=_SWITCHES)

    @cached_property
    def flags(self) -> Flags:
        """-d and -v are switches, which FlagSyntax has no short form for."""
        return parse_flags([word for word in self.launch.arguments if word.text not in ("-d", "-v")], self.syntax)

    def value(self, name: str) -> str:
        with suppress(Undecidable):
            return self.flags.value(name) or ""
        return ""

    @property
    def data_dir(self) -> str:
        return self.value("data-dir").rstrip("/") or _DATA

    @property
    def has_containerd_2(self) -> bool:
        return (self.version or (0,)) >= _CONTAINERD_2_FROM


class K0sKubelet(EmbeddedKubelet):
    key = "k0s"

    @cached_property
    def _command(self) -> _Command:
        return _Command(self.machine)

    @property
    def joined(self) -> bool:
        return self.files.exists(f"{self._command.data_dir}/kubelet.conf")

    @cached_property
    def flags(self) -> Flags:
        """`--kubelet-extra-args` is split at spaces into a map, so a flag without `=` gets an empty value."""
        own, data = self._command.flags, self._command.data_dir
        root = own.value("kubelet-root-dir") or f"{data}/kubelet"
        built_in = {"root-dir": root, "cert-dir": f"{root}/pki", "kubeconfig": f"{data}/kubelet.conf"}
        flags = [implied("k0s", *pair) for pair in built_in.items()]
        flags += [implied("k0s", "node-labels", each.value or "", each.origin) for each in own.every("labels")]
        if given := own.last("cri-socket"):
            flags.append(
                implied("k0s", "container-runtime-endpoint", (given.value or "").partition(":")[2], given.origin)
            )
        extra = own.last("kubelet-extra-args")
        pairs = dict(word.partition("=")[::2] for word in (extra.value or "").split()) if extra else {}
        typed = parse_flags([word_at(f"{k}={v}", extra.origin) for k, v in pairs.items() if extra], self.syntax)
        return Flags((*(each for each in flags if not typed.last(each.name)), *typed.flags), typed.positional)

    @cached_property
    def config_files(self) -> list[ConfigFile]:
        """The worker profile comes from the cluster, and k0s keeps the last one."""
        if self.config_path:
            return super().config_files
        path = f"{self._command.data_dir}/worker-profile.yaml"
        kept, keys = yaml_file.parse(self.files.read_text(path) or "", path), ("data", "kubeletConfiguration")
        if not isinstance(text := kept.get(keys), str):
            return [implied_file({"failSwapOn": False}, Origin(note="k0s's default profile")), *super().config_files]
        return [implied_file(yaml_file.parse(text, path).data, Origin(path, kept.line(keys))), *super().config_files]

    def driver_given(self, runtime: Runtime) -> Setting:
        return Setting("cgroupfs", Origin(note="the kubelet's default, since k0s's worker profile names none"))


@dataclass(frozen=True)
class _Patching(Rendering):
    """containerd 1.x lets an import replace the CRI's table whole, so k0s merges the drop-ins' tables itself."""

    def load(self, files: Files) -> Config:
        config = super().load(files)
        if not config.sources:
            return config
        cri = {name: leaf for each in config.sources for name, leaf in each.leaves.items() if name[1:2] == (_CRI,)}
        main, *drop_ins = config.sources
        sources = [replace(main, leaves=main.leaves | cri, unknown=[*main.unknown])]
        for each in drop_ins:
            rest = {name: leaf for name, leaf in each.leaves.items() if name not in cri}
            sources.append(replace(each, leaves=rest, unknown=[name for name in each.unknown if name in rest]))
        return replace(config, sources=sources, merged=merge(self.release, sources))


class K0sContainerd(EmbeddedContainerd):
    key = "k0s"

    @cached_property
    def flags(self) -> Flags:
        root = f"{_Command(self.machine).data_dir}/containerd"
        return self.passed(root=root, state="/run/k0s/containerd", address=self.known.socket)

    @cached_property
    def loader(self) -> Loader:
        is_2 = _Command(self.machine).has_containerd_2
        release = self.release_or(_CONTAINERD_2 if is_2 else _CONTAINERD_1)
        if not _is_managed(self.files):
            return Loader(release, _MAIN, required=True)
        text = f'version = {3 if is_2 else 2}\nimports = ["{_DROP_INS}"]\n'
        if is_2:
            return Rendering(release, _MAIN, render=lambda _: text)
        runc = f'[plugins."{_CRI}".containerd.runtimes.runc]\nruntime_type = "io.containerd.runc.v2"\n'
        return _Patching(release, _MAIN, render=lambda _: text + runc)

    @property
    def cgroup_driver(self) -> Setting:
        found = super().cgroup_driver
        is_default = found.origin.path == _MAIN and _is_managed(self.files)
        return Setting(found.value, Origin(note="k0s's default")) if is_default else found

    def edit(self, files: Snapshot, change: Edit) -> None:
        trial = files.copy()
        try:
            super().edit(trial, change)
        except Refusal:
            if not _is_managed(files) or files.exists(_OWN_DROP_IN):
                raise
            trial = files.copy()
            trial.write(_OWN_DROP_IN, f"version = {3 if _Command(self.machine).has_containerd_2 else 2}\n")
            super().edit(trial, change)
        if self.machine.booted and _is_managed(files) and trial.differences() != files.differences():
            raise Refusal(
                f"k0s restarts containerd as soon as one of {_DROP_INS} changes; make the change there by hand"
            )
        files.adopt(trial)


def _is_managed(files: Files) -> bool:
    text = files.read_text(_MAIN)
    return text is None or text.partition("\n")[0].removesuffix("\r") == _MANAGED


class K0s(Provisioner):
    name = title = "k0s"
    rank = 90
    daemons: ClassVar = {"k0s": _DAEMON}
    kubelet_class = K0sKubelet
    kubelet_source = "its worker profile, or `--kubelet-extra-args` in its unit"
    registry_source = "a hosts.toml, with `config_path` set in a file of /etc/k0s/containerd.d"
    pki = f"{_DATA}/pki"
    credentials = (f"{_DATA}/pki/*.key", f"{_DATA}/kubelet.conf", f"{_DATA}/kubelet/pki/kubelet-client-current.pem")
    control_plane_units = ("k0scontroller.service",)
    uses_kubeadm = False
    supplies = WHOLE_CONFIGURATION | {"programs"}
    orders_boot = True

    def is_present(self) -> bool:
        return self.carries_the_kubelet(_DAEMON.units)

    @property
    def runtime_class(self) -> type[Runtime] | None:
        return None if _Command(self.machine).value("cri-socket") else K0sContainerd

    def files_read_by(self, unit: str) -> list[str]:
        return [_MAIN, *self.files.glob(_DROP_INS)]

    def regenerates(self, path: str) -> Regenerated | None:
        main = Regenerated((_MAIN,), "by k0s at every start", "a file in /etc/k0s/containerd.d", editable=False)
        return main if main.covers(path) and _is_managed(self.files) else None

    def faults(self) -> Iterator[Fault]:
        command = _Command(self.machine)
        if command.unit.state != "loaded":
            return
        given = command.flags.last("cri-socket")
        if given and given.value and not re.match("remote:|docker:", given.value):
            yield Fault("refused_setting", "k0s does not start: --cri-socket must begin with `remote:`.", given.origin)
        runs_worker = "worker" in command.unit.name or "true" in map(command.value, ("enable-worker", "single"))
        if command.has_containerd_2 and runs_worker and command.value("ignore-pre-flight-checks") != "true":
            yield from self._old_drop_ins()

    def _old_drop_ins(self) -> Iterator[Fault]:
        """RequireContainerdV2ConfigSnippets in internal/pkg/sysinfo/probes."""
        for path in self.files.glob(_DROP_INS):
            with suppress(FileProblem):  # containerd's own check reports a file that does not parse.
                document = toml_file.parse(self.files.read_text(path) or "", path)
                keys = ("version",) if document.data.get("version", 3) != 3 else ("plugins", _CRI)
                if document.get(keys) is not None:
                    yield Fault(
                        "refused_setting",
                        f"k0s does not start: its preflight check refuses {path}, which is written for containerd 1.x.",
                        Origin(path, document.line(keys)),
                        remedy="Rewrite the file with `version = 3` and the plugin names of containerd 2.",
                        link="runtime",
                    )

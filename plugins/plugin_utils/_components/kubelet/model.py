"""What the kubelet ends up with: built-in defaults, then --config, then --config-dir, then flags."""

from __future__ import annotations

import json
import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem, Undecidable
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._host.daemons import DAEMONS, KUBELET_ROOT
from ..._formats import json_file, yaml_file
from ..._formats.document import MISSING, Document, dotted
from ..base.daemon import Daemon
from ..base.dry_run import DryRun
from ..base.runtime import Runtime
from ..base.settings import leaves
from ..tables.table import KUBELET
from .flag_table import FLAG_OF_KEYS, SYNTAX, flag_owner
from .flag_values import read_flag_value
from .keys import HEADER, misfits_in

KUBEADM_KUBECONFIG = "/etc/kubernetes/kubelet.conf"
DRIVER_GATE = "KubeletCgroupDriverFromCRI"

# KEP 4033: alpha, on by default, and no longer possible to turn off.
ASKS_RUNTIME_FROM, ASKS_BY_DEFAULT_FROM, ALWAYS_ASKS_FROM = (1, 28), (1, 31), (1, 34)
# SetDefaults_KubeletConfiguration panics on a bad gate of the main file. Seen on 1.34.
CHECKS_FILES_GATES_FROM = (1, 34)
DOCKERSHIM_REMOVED_IN = (1, 24)
DEFAULT_ENDPOINT_FROM = (1, 27)
# KEP 3983: before this, --config-dir also needs a variable in the environment.
CONFIG_DIR_FROM = (1, 30)
# kubernetes/kubernetes#99471. Before 1.22 kubeadm copied Docker's driver, and left the default for other runtimes.
KUBEADM_WRITES_SYSTEMD_FROM = (1, 21)
KUBEADM_ASKS_DOCKER_BEFORE = (1, 22)
PREFETCH = Paths(
    read=("/etc/default/kubelet", "/etc/sysconfig/kubelet", "/var/lib/kubelet/config.yaml"),
    stat=(KUBEADM_KUBECONFIG, "/var/lib/kubelet/pki", "/etc/kubernetes/pki/ca.crt"),
)


@dataclass(frozen=True)
class ConfigFile:
    path: str
    document: Document

    def origin(self, *keys: str | int) -> Origin:
        return Origin(self.path, self.document.line(keys))


def parse_config(text: str, path: str) -> ConfigFile:
    # The kubelet's decoder takes text that starts with a brace as JSON, and nothing else.
    file = ConfigFile(path, (json_file if text.lstrip().startswith("{") else yaml_file).parse(text, path))
    for key, wanted in HEADER.items():
        if file.document.data.get(key) != wanted:
            raise FileProblem(path, f"it needs the line `{key}: {wanted}`", file.origin(key).line)
    return file


class Kubelet(Daemon):
    key = "kubelet"
    name = "kubelet"
    syntax = SYNTAX
    known_releases = (KUBELET.releases[0], KUBELET.releases[-1])
    # It logs its version once it has validated its flags and files, and before it looks at the node.
    dry_run = DryRun(
        complaint=r"^(?:[EF]\d{4} .*?\] (?:\"command failed\" )?|Error: |panic: )(.*(?:\n\t.*)*)|\"err\":(.*)",
        accepted=r"Kubelet version|\] Version: v1",
    )

    def _path_in(self, flag: str) -> str | None:
        path = self.flags.value(flag)
        folder = self.unit.value("Service", "WorkingDirectory", "/").removeprefix("-")
        return posixpath.join(folder, path) if path else None

    @property
    def config_path(self) -> str | None:
        return self._path_in("config")

    @property
    def config_dir(self) -> str | None:
        return self._path_in("config-dir")

    @property
    def kubeconfig(self) -> str | None:
        return self._path_in("kubeconfig")

    @property
    def root_dir(self) -> str:
        return self._path_in("root-dir") or KUBELET_ROOT

    @property
    def cert_dir(self) -> str:
        return self._path_in("cert-dir") or "/var/lib/kubelet/pki"

    @property
    def static_pods(self) -> str | None:
        found = self.setting("staticPodPath")
        return str(found.value) if found and found.value else None

    @cached_property
    def joined(self) -> bool:
        """Whether it has credentials for a cluster. Some images ship a kubeconfig, so that alone does not count."""
        if self.files.exists(KUBEADM_KUBECONFIG) or self.files.exists(
            "/var/lib/kubelet/pki/kubelet-client-current.pem"
        ):
            return True
        try:
            kubeconfig = self.kubeconfig
        except Undecidable:
            return False
        has_run = self.files.exists("/var/lib/kubelet/pki") or not self.machine.provisioner.ships_kubeconfig
        return kubeconfig is not None and self.files.exists(kubeconfig) and has_run

    @cached_property
    def pending(self) -> bool:
        """Whether it still waits for kubeadm or another tool to write its files, as on an image."""
        if self.joined:
            return False
        return bool(self.service.missing_files or (self.config_path and not self.files.exists(self.config_path)))

    @cached_property
    def dropin_paths(self) -> list[str]:
        return [path for path in self.files.walk(self.config_dir) if path.endswith(".conf")] if self.config_dir else []

    @property
    def sources(self) -> list[str]:
        return [*filter(None, [self.config_path]), *self.dropin_paths]

    @property
    def is_configured(self) -> bool:
        return self.joined or not (self.pending or self.kubeconfig)

    @property
    def start_files(self) -> dict[str, bytes]:
        """An empty configuration stands in for the one that the first boot will write."""
        awaited = {self.config_path: json.dumps(HEADER).encode()} if self.pending and self.config_path else {}
        return awaited | super().start_files

    @property
    def start_folders(self) -> list[str]:
        return [self.config_dir] if self.config_dir else []

    @cached_property
    def config_files(self) -> list[ConfigFile]:
        """The weakest first."""
        if self.config_dir and not self.pending and not self.files.is_dir(self.config_dir):
            raise FileProblem(self.config_dir, "--config-dir names it, and there is no such directory")
        found = []
        for path in self.sources:
            text = self.files.read_text(path)
            if text is None and not self.pending:
                raise FileProblem(path, "it does not exist")
            found += [] if text is None else [parse_config(text, path)]
        for file in found:
            self._check_types(file)
            # The main file gets a second, lenient reading. Drop-ins do not.
            for keys, line in file.document.duplicates if file.path in self.dropin_paths else ():
                raise FileProblem(file.path, f"a drop-in may not give `{str(keys[-1])[:60]}` twice", line)
        return found

    def _check_types(self, file: ConfigFile) -> None:
        for keys, _, wanted in misfits_in(file.document.data, self.version):
            if wanted:
                raise FileProblem(file.path, f"{dotted(keys)[:200]} must be {wanted}", file.origin(*keys).line)

    def file_setting(self, *keys: str) -> Setting | None:
        """Drop-ins are JSON merge patches: mappings merge, anything else replaces, and null deletes."""
        found: Setting | None = None
        for file in self.config_files:
            value = file.document.get(keys, MISSING)
            if any(file.document.get(keys[: depth + 1], MISSING) is None for depth in range(len(keys))):
                found = None
            elif value is not MISSING:
                merged = _merge(found.value if found else None, value)
                found = Setting(merged, file.origin(*keys)).over(found)
        return found

    def setting(self, *keys: str) -> Setting | None:
        """The value at these keys of the configuration, after flags; None for the built-in default."""
        found = self.file_setting(*keys)
        owner = flag_owner(keys)
        flags = self.flags.every(FLAG_OF_KEYS[owner]) if owner else []
        if not owner or not flags:
            return found
        value = read_flag_value(owner, [flag.value or "" for flag in flags])
        if owner == keys:
            merged = _merge(found.value, value) if found and keys == ("featureGates",) else value
            earlier = [Setting(read_flag_value(owner, [flag.value or ""]), flag.origin) for flag in flags[-2::-1]]
            return Setting(merged, flags[-1].origin, tuple(earlier)).over(found)
        if isinstance(value, dict) and keys[-1] in value:
            flag = next(flag for flag in reversed(flags) if keys[-1] in read_flag_value(owner, [flag.value or ""]))
            return Setting(value[keys[-1]], flag.origin).over(found)
        # Feature gates merge by name; any other flag replaces the whole mapping.
        return found if owner == ("featureGates",) else None

    @property
    def settings(self) -> dict[str, Setting]:
        """Every setting that a file or flag gives, by dotted name; flags with no key are `--name`. May hold secrets."""
        paths = {keys: None for file in self.config_files for keys, _ in leaves(file.document.data)}
        flag_names = dict.fromkeys(flag.name for flag in self.flags.flags)
        for keys, name in FLAG_OF_KEYS.items():
            given = self.setting(*keys) if name in flag_names else None
            if given:
                flag_names.pop(name)
                paths.update((path, None) for path, _ in leaves({keys[-1]: given.value}, keys[:-1]))
        found = {".".join(map(str, keys)): self.setting(*keys) for keys in paths if keys[0] not in HEADER}
        found.update((f"--{name}", self.flags.setting(name)) for name in flag_names)
        return {name: setting for name, setting in found.items() if setting}

    @property
    def gates_checked(self) -> list[tuple[str, Setting]]:
        """Each feature gate that the kubelet judges, which may include one that is then overridden."""
        every = self.setting("featureGates")
        found = [(name, self.setting("featureGates", name)) for name in (every.value if every else ())]
        for file in self.config_files[:1] if self.require_version() >= CHECKS_FILES_GATES_FROM else ():
            written = (file.document.data.get("featureGates") or {}) if file.path == self.config_path else {}
            found += [(name, Setting(value, file.origin("featureGates", name))) for name, value in written.items()]
        return [(name, gate) for name, gate in found if gate and gate.value is not None]

    @property
    def uses_dockershim(self) -> bool:
        """Not to be asked while `pending`: kubeadm has yet to choose."""
        chosen = self.flags.value("container-runtime")
        return chosen != "remote" and self.require_version() < DOCKERSHIM_REMOVED_IN

    @property
    def endpoint(self) -> Setting | None:
        flag = self.flags.setting("container-runtime-endpoint")
        if flag or self.require_version() < DEFAULT_ENDPOINT_FROM:
            return flag
        written = self.file_setting("containerRuntimeEndpoint")
        if (written and written.value) or self.pending:
            return written
        return Setting(f"unix://{DAEMONS['containerd'].socket}", Origin(note="the kubelet's default"))

    @property
    def own_driver(self) -> Setting | None:
        """What its files and flags say; None when they say nothing."""
        found = self.setting("cgroupDriver")
        return found if found and (found.value or self.flags.last("cgroup-driver")) else None

    def driver_given(self, runtime: Runtime) -> Setting | None:
        """The driver that a provisioner hands it when its own settings name none."""
        return None

    @property
    def asks_runtime(self) -> bool:
        """Whether the runtime's answer to RuntimeConfig, if it has one, overrides `own_driver`."""
        version = self.require_version()
        gate = self.setting("featureGates", DRIVER_GATE)
        if version < ASKS_RUNTIME_FROM or version >= ALWAYS_ASKS_FROM or gate is None:
            return version >= ASKS_BY_DEFAULT_FROM
        return gate.value is True


def _merge(base: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    merged = dict(base) if isinstance(base, dict) else {}
    merged.update((key, _merge(merged.get(key), value)) for key, value in patch.items())
    return {key: value for key, value in merged.items() if value is not None}

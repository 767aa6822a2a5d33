"""The containerd that k3s and RKE2 carry, and the template for its configuration. See k3s, pkg/agent/containerd."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from .....module_utils._core.errors import Refusal, Undecidable
from .....module_utils._core.origin import Origin, Setting
from .....module_utils._core.version import Version
from .....module_utils._fs.snapshot import Snapshot
from ...._formats.document import line_of
from ...base.flags import Flags
from ...base.leaves import value_of
from ...base.steps import Fault
from ...containerd.config import Loader
from ...containerd.edits import Edit
from ...containerd.embedded import EmbeddedContainerd, Rendering
from .command import Command

V3_TEMPLATE, V2_TEMPLATE = "config-v3.toml.tmpl", "config.toml.tmpl"
# No package names the containerd inside. These stand for it, before and from their releases 1.31.6 and 1.32.2.
_CONTAINERD_1, _CONTAINERD_2 = Version(1, 7, 24), Version(2, 1, 5)
_BASE = re.compile(r'\{\{-?\s*template\s+"base"\s+\.\s*-?\}\}')
_DRIVER = re.compile(r"\{\{\s*\.SystemdCgroup\s*\}\}")
_RUNC_TABLE = re.compile(r"""^[ \t]*\[plugins\..{1,60}\.runtimes\.["']?runc["']?(?:\.options)?\]""", re.MULTILINE)
_EXTEND = 'Start the template with `{{ template "base" . }}`, and keep only your own tables below it.'


class RancherContainerd(EmbeddedContainerd):
    key = "rancher"

    @cached_property
    def _command(self) -> Command:
        return Command(self.machine)

    @cached_property
    def generated(self) -> str:
        return f"{self._command.data_dir}/agent/etc/containerd/config.toml"

    def _beside(self, name: str) -> str:
        return posixpath.join(posixpath.dirname(self.generated), name)

    @cached_property
    def _is_2(self) -> bool:
        own = self._command.version
        if own is not None and (own >= (1, 32, 2) or (1, 31, 6) <= own < (1, 32)):
            return True
        if own is None and self.files.exists(self._beside(V3_TEMPLATE)):
            return True
        return bool(re.search(r"^version *= *[3-9]", self.files.read_text(self.generated) or "", re.MULTILINE))

    @cached_property
    def template(self) -> str | None:
        """The first that exists replaces the built-in one."""
        names = (V3_TEMPLATE, V2_TEMPLATE) if self._is_2 else (V2_TEMPLATE,)
        return next(filter(self.files.is_file, map(self._beside, names)), None)

    @property
    def _text(self) -> str:
        return (self.files.read_text(self.template) or "") if self.template else ""

    @property
    def _is_plain(self) -> bool:
        """A template without actions is the next configuration, word for word."""
        return self.template is not None and "{{" not in self._text

    @property
    def _is_version_3(self) -> bool:
        return self._is_2 and not (self.template or "").endswith(V2_TEMPLATE)

    @property
    def _is_rendered(self) -> bool:
        template, generated = self.files.stat(self.template or self.generated), self.files.stat(self.generated)
        return bool(template and generated and template.mtime <= generated.mtime)

    @cached_property
    def flags(self) -> Flags:
        """In version 3 the template has these. They count here too, so that a stub is one fault and not many."""
        root = f"{self._command.data_dir}/agent/containerd"
        return self.passed(root=root, state=posixpath.dirname(self.known.socket), address=self.known.socket)

    @cached_property
    def loader(self) -> Loader:
        release = self.release_or(_CONTAINERD_2 if self._is_2 else _CONTAINERD_1)
        if self.template is None or (self._is_rendered and not self._is_plain):
            return Loader(release, self.generated)
        if self._is_plain:
            return Loader(release, self.template)
        if not _BASE.search(self._text) or "{{" in _DRIVER.sub("", _BASE.sub("", self._text)):
            title = self.machine.provisioner.title
            raise Undecidable(f"{title} has not yet rendered the template {self.template}; restart it first")
        return Rendering(release, self.template, render=self._with_base)

    def _with_base(self, text: str) -> str:
        """The part of the built-in template that decides the driver. It goes last, so that lines keep their numbers."""
        plugin = "io.containerd.cri.v1.runtime" if self._is_version_3 else "io.containerd.grpc.v1.cri"
        runc = f'plugins."{plugin}".containerd.runtimes.runc'
        tables = f'\n[{runc}]\nruntime_type = "io.containerd.runc.v2"\n[{runc}.options]\nSystemdCgroup = true\n'
        text = _DRIVER.sub("true", _BASE.sub(f"version = {3 if self._is_version_3 else 2}", text))
        return text if _RUNC_TABLE.search(text) else text + tables

    @property
    def sources(self) -> list[str]:
        return [*self._command.sources, *filter(None, [self.template]), self.generated]

    @property
    def _uses_built_in_driver(self) -> bool:
        return isinstance(self.loader, Rendering) or not self.files.exists(self.loader.path)

    @property
    def cgroup_driver(self) -> Setting:
        if not self._uses_built_in_driver:
            return super().cgroup_driver
        # SetupContainerdConfig in config_linux.go.
        note = f"what {self.machine.provisioner.title} will choose, since systemd starts it"
        return Setting("systemd", Origin(note=note))

    @property
    def reported_driver(self) -> Setting | None:
        return self.cgroup_driver if self._is_2 and self._uses_built_in_driver else super().reported_driver

    def edit(self, files: Snapshot, change: Edit) -> None:
        current, trial = self.on(files), files.copy()
        source = current.template or current._beside(V3_TEMPLATE if current._is_2 else V2_TEMPLATE)
        title = self.machine.provisioner.title
        refusal = Refusal(
            f"{title} writes {current.generated} at every start; make the change in the template {source}"
        )
        if isinstance(current.loader, Rendering):
            raise refusal
        change(trial, current.loader)
        if trial.read_text(current.generated) != files.read_text(current.generated):
            raise refusal
        files.adopt(trial)

    def template_faults(self) -> Iterator[Fault]:
        title, path, text = self.machine.provisioner.title, self.template, self._text
        if not self._is_2 and self.files.exists(newer := self._beside(V3_TEMPLATE)):
            message = f"This release of {title} has containerd 1.x, and does not read {newer}."
            yield Fault("stale_template", message, Origin(newer), remedy=f"Write {V2_TEMPLATE}, or upgrade {title}.")
        if path is None:
            return
        if (opened := text.rfind("{{")) > text.rfind("}}"):
            message = f"{title} does not start: an action in its template has no closing braces."
            yield Fault("broken_template", message, Origin(path, line_of(text, opened)), "braces")
        elif (
            _BASE.search(text)
            and "{{" not in _DRIVER.sub("", _BASE.sub("", text))
            and (twice := _RUNC_TABLE.search(text))
        ):
            message = (
                "containerd does not start: the built-in template has this table too, and TOML allows it only once."
            )
            remedy = "Give your handler a table of another name, and name it in `default-runtime`."
            yield Fault("broken_template", message, Origin(path, line_of(text, twice.start())), "runc", remedy)
        elif self._is_plain and self.loaded.is_parsed:
            yield from self._left_out(path)
        if old := next(self._old_programs(), None):
            message = f"The template names the programs of an earlier release of {title}, which an upgrade deletes."
            yield Fault("stale_template", message, Origin(path, line_of(text, old.start())), "data", _EXTEND)

    def _left_out(self, path: str) -> Iterator[Fault]:
        title, leaves, socket = self.machine.provisioner.title, self.loaded.leaves, self.known.socket
        if self._is_version_3 and value_of(leaves, "grpc", "address") != socket:
            effect = f"so containerd does not listen on {socket}, where {title} waits for it"
            message = f"{path} replaces the whole built-in configuration, {effect}."
            yield Fault("broken_template", message, Origin(path), "address", _EXTEND)
        networks = f"{self._command.data_dir}/agent/etc/cni/net.d"
        if self.files.listdir(networks) and not value_of(leaves, "cri", "cni", "conf_dir"):
            message = f"{path} replaces the whole built-in configuration, so containerd does not find {networks}."
            yield Fault("broken_template", message, Origin(path), "cni", _EXTEND, link="pod_network")

    def _old_programs(self) -> Iterator[re.Match[str]]:
        """Each release of k3s unpacks itself into a folder that is named by its hash."""
        data = f"{self._command.data_dir}/data"
        current = posixpath.basename(self.files.readlink(f"{data}/current") or "")
        named = re.finditer(rf"{re.escape(data)}/([0-9a-f]{{64}})/", self._text)
        return (each for each in named if current and each[1] != current)

"""The containerd that k3s and RKE2 carry. They write its configuration again at every start."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property

from .....module_utils._core.errors import Refusal, Undecidable
from .....module_utils._core.origin import Origin, Setting
from .....module_utils._core.version import Version
from .....module_utils._fs.snapshot import Snapshot
from ...._formats import toml_file, yaml_file
from ...base.flags import Flags, FlagSyntax, parse_flags
from ...containerd.config import Loader
from ...containerd.edits import Edit
from ...containerd.releases import Release
from ...containerd.runtime import Containerd

# k3s-io/k3s, pkg/agent/containerd: the first that exists replaces the built-in template.
TEMPLATES = ("config-v3.toml.tmpl", "config.toml.tmpl")
# No package names the containerd inside. These stand for it, before and from their releases 1.31.6 and 1.32.2.
_CONTAINERD_1, _CONTAINERD_2 = Version(1, 7, 24), Version(2, 1, 5)


class RancherContainerd(Containerd):
    key = "rancher"
    embedded = True
    known_releases = ((0, 0), (9999, 0))
    syntax = FlagSyntax(short={"c": "config", "d": "data-dir"})

    @property
    def product(self) -> str:
        return "rke2" if self.unit.name.startswith("rke2") else "k3s"

    @cached_property
    def flags(self) -> Flags:
        """Of its many switches we know none, so only a word that is not a flag counts as a value."""
        words = self.launch.arguments
        following = [*(word.text for word in words[1:]), "-"]
        bare = {word.text.lstrip("-") for word, after in zip(words, following, strict=False) if after.startswith("-")}
        return parse_flags(words, FlagSyntax(switches=bare, short=self.syntax.short))

    def option(self, name: str) -> str:
        """From its flags, else from the last of its YAML files that has it."""
        documents = (yaml_file.parse(self.files.read_text(path) or "", path) for path in self._option_files())
        written = [document.data[name] for document in documents if name in document.data]
        return self.flags.value(name) or (str(written[-1] or "") if written else "")

    def _option_files(self) -> Iterator[str]:
        named = self.flags.value("config") or self.service.variable(f"{self.product.upper()}_CONFIG_FILE")
        path = named or f"/etc/rancher/{self.product}/config.yaml"
        yield path
        yield from (each for each in self.files.glob(f"{path}.d/*") if each.lower().endswith((".yaml", ".yml")))

    @cached_property
    def generated(self) -> str:
        data = self.option("data-dir") or f"/var/lib/rancher/{self.product}"
        return posixpath.join(data, "agent/etc/containerd/config.toml")

    @cached_property
    def template(self) -> str | None:
        paths = (posixpath.join(posixpath.dirname(self.generated), name) for name in TEMPLATES)
        return next(filter(self.files.is_file, paths), None)

    @property
    def has_plain_template(self) -> bool:
        """A template without actions is the next configuration, word for word."""
        return self.template is not None and "{{" not in (self.files.read_text(self.template) or "")

    @cached_property
    def loader(self) -> Loader:
        if self.option("container-runtime-endpoint") or self.option("docker").lower() == "true":
            raise Undecidable(f"{self.product} is told to use a runtime other than its own containerd")
        path = self.template if self.template and self.has_plain_template else self.generated
        if self.template and not self.has_plain_template:
            template, generated = self.files.stat(self.template), self.files.stat(self.generated)
            if not (template and generated) or template.mtime > generated.mtime:
                raise Undecidable(f"{self.product} has not yet rendered the template {self.template}; restart it first")
        return Loader(Release(self._containerd_version(path)), path)

    def _containerd_version(self, path: str) -> Version:
        if "containerd" in self.machine.options.versions and (given := self.machine.version("containerd")):
            return given
        stated = toml_file.parse(self.files.read_text(path) or "", path).data.get("version")
        own = self.machine.version(self.key) or (0,)
        is_2 = own >= (1, 32, 2) or (1, 31, 6) <= own < (1, 32) or (isinstance(stated, int) and stated >= 3)
        return _CONTAINERD_2 if is_2 else _CONTAINERD_1

    @property
    def version(self) -> Version | None:
        return self.machine.version("containerd") if "containerd" in self.machine.options.versions else None

    @property
    def socket(self) -> str:
        return self.known.socket

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys([*self._option_files(), *filter(None, [self.template]), self.generated]))

    @property
    def cgroup_driver(self) -> Setting:
        if self.files.exists(self.loader.path):
            return super().cgroup_driver
        # SetupContainerdConfig in pkg/agent/containerd/config_linux.go.
        return Setting("systemd", Origin(note=f"what {self.product} will choose, since systemd starts it"))

    @property
    def reported_driver(self) -> Setting | None:
        return self.config.reported_driver

    @property
    def ready_when_started(self) -> bool:
        return True

    def set_driver(self, files: Snapshot, driver: str) -> None:
        current = self.on(files)
        if any(each.value != driver for each in (current.cgroup_driver, *current.handler_drivers.values())):
            super().set_driver(files, driver)

    def edit(self, files: Snapshot, change: Edit) -> None:
        current = self.on(files)
        trial = files.copy()
        change(trial, current.loader)
        if trial.read_text(current.generated) != files.read_text(current.generated):
            source = current.template or posixpath.join(posixpath.dirname(current.generated), TEMPLATES[1])
            raise Refusal(
                f"{self.product} writes {current.generated} at every start; make the change in the template {source}"
            )
        files.adopt(trial)

"""The kubelet inside k3s and RKE2, which has no unit or command line of its own."""

from __future__ import annotations

from functools import cached_property

from .....module_utils._core.origin import Origin, Setting
from .....module_utils._systemd.traced import Traced, trace
from ...._formats import yaml_file
from ...base.flags import Flags, FlagSyntax, parse_flags
from ...base.runtime import Runtime
from ...kubelet.model import Kubelet


class RancherKubelet(Kubelet):
    key = "rancher"
    embedded = True

    @property
    def distribution(self) -> str:
        return "rke2" if self.unit.name.startswith("rke2") else "k3s"

    @property
    def joined(self) -> bool:
        return self.files.exists(f"/var/lib/rancher/{self.distribution}/agent/etc/containerd/config.toml")

    @property
    def pending(self) -> bool:
        return not self.joined

    @property
    def config_dir(self) -> str | None:
        generated = f"/var/lib/rancher/{self.distribution}/agent/etc/kubelet.conf.d"
        return generated if self.files.is_dir(generated) else None

    @cached_property
    def flags(self) -> Flags:
        """`kubelet-arg` items from the configuration files, then from the command line."""
        items = self._arguments_in_files()
        words = self.launch.arguments
        for at in (at for at, word in enumerate(words) if word.text.lstrip("-").startswith("kubelet-arg")):
            for flag in parse_flags(words[at : at + 2], FlagSyntax(go_style=True)).flags[:1]:
                items.append((flag.value or "", flag.origin))
        return parse_flags([_as_flag(*item) for item in items], self.syntax)

    def driver_given(self, runtime: Runtime) -> Setting:
        """They give both sides the same driver. Only a template can make the runtime's differ."""
        template = any(path.endswith(".tmpl") for path in runtime.sources)
        driver = "systemd" if template else runtime.cgroup_driver.value
        return Setting(driver, Origin(note=f"{self.machine.provisioner.title}'s own choice"))

    def _arguments_in_files(self) -> list[tuple[str, Origin]]:
        main = f"/etc/rancher/{self.distribution}/config.yaml"
        items: list[tuple[str, Origin]] = []
        for path in (main, *self.files.glob(f"{main}.d/*.yaml")):
            document = yaml_file.parse(self.files.read_text(path) or "", path)
            for key in (key for key in ("kubelet-arg", "kubelet-arg+") if key in document.data):
                given = document.data[key]
                listed = enumerate(given if isinstance(given, list) else [given])
                found = [(str(v), Origin(path, document.line((key, at)) or document.line((key,)))) for at, v in listed]
                items = items + found if key.endswith("+") else found
        return items


def _as_flag(item: str, origin: Origin) -> Traced:
    return trace("--" + item.lstrip("-") + ("" if "=" in item else "=true"), origin.path or "", origin.line or 0, 0)

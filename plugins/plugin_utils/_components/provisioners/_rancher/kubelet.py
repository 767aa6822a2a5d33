"""The kubelet inside k3s and RKE2. See k3s, pkg/daemons/agent and pkg/util/args.go."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from .....module_utils._core.errors import Refusal, Undecidable
from .....module_utils._core.origin import Origin, Setting
from ...._formats import yaml_file
from ...base import flag_edits
from ...base.flags import Flag, Flags
from ...base.implied import ImpliedFlag, implied, word_at
from ...base.runtime import Runtime
from ...kubelet.embedded import EmbeddedKubelet, implied_file
from ...kubelet.model import ConfigFile
from .command import Command, Option

# From this release its defaults are a drop-in, and `config` and `config-dir` are copied in beside it.
_DROP_INS_FROM = (1, 32)
_COPIES = {"config": "10-cli-config.conf", "config-dir": "20-cli-config-dir"}
_OWN_FILE = "zz-nodeready.yaml"
_EVICTION = {"imagefs.available": "5%", "nodefs.available": "5%"}
# RKE2 takes these out and writes the log itself: ExtractFromArgs in pkg/logging.
_LOG_FLAGS = """add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr
one-output skip-headers skip-log-headers stderrthreshold""".split()


@dataclass(frozen=True)
class Argument(Flag):
    """One item of `kubelet-arg`."""

    item: Option


class RancherKubelet(EmbeddedKubelet):
    key = "rancher"

    @cached_property
    def _command(self) -> Command:
        return Command(self.machine)

    @property
    def joined(self) -> bool:
        return self._command.has_run and not self._command.is_on("disable-agent")

    @property
    def _managed_dir(self) -> str:
        return f"{self._command.data_dir}/agent/etc/kubelet.conf.d"

    @cached_property
    def _has_drop_ins(self) -> bool:
        return (self.version or (0,)) >= _DROP_INS_FROM or self.files.is_dir(self._managed_dir)

    @property
    def prefers_flags(self) -> bool:
        """Before the drop-ins its defaults were flags, which beat any file."""
        return not self._has_drop_ins

    @cached_property
    def _arguments(self) -> list[Argument]:
        """`name+=` adds to the built-in value, `name-=` goes before it, and no value means true."""
        items, found = self._command.every("kubelet-arg"), []
        while items:
            item, *items = items
            name, equals, value = item.value.removeprefix("--").partition("=")
            if name in _COPIES and not equals and items and self._has_drop_ins:
                equals, value, items = "=", items[0].value, items[1:]
            words = (word_at(f"--{item.value}", item.origin),)
            found.append(Argument(name.rstrip("+-").replace("_", "-"), value if equals else "true", -1, words, item))
        return found

    @cached_property
    def flags(self) -> Flags:
        self.launch  # noqa: B018 - Behind a script there may be more arguments, so this raises.
        taken_out = [*(_COPIES if self._has_drop_ins else ()), *(_LOG_FLAGS if self._command.product == "rke2" else ())]
        typed = [each for each in self._arguments if each.name not in taken_out]
        replaced = {each.name for each in typed if not each.item.value.partition("=")[0].endswith(("+", "-"))}
        return Flags((*(each for each in self._built_in() if each.name not in replaced), *typed))

    def _built_in(self) -> list[ImpliedFlag]:
        command, title = self._command, self.machine.provisioner.title
        values = {"kubeconfig": f"{command.data_dir}/agent/kubelet.kubeconfig"}
        passed_on = {"node-name": "hostname-override", "container-runtime-endpoint": "container-runtime-endpoint"}
        if not self._has_drop_ins:
            values |= {"fail-swap-on": "false", "eviction-hard": ",".join(map("<".join, _EVICTION.items()))}
            passed_on["resolv-conf"] = "resolv-conf"
        found = [implied(title, *pair) for pair in values.items()]
        for name, flag in passed_on.items():
            found += [implied(title, flag, each.value, each.origin) for each in [command.option(name)] if each]
        for name, flag in (("node-label", "node-labels"), ("node-taint", "register-with-taints")):
            found += [implied(title, flag, each.value, each.origin) for each in command.every(name) if each.value]
        if self._protection and not self._has_drop_ins:
            found.append(implied(title, "protect-kernel-defaults", "true", self._protection.origin))
        return found

    @property
    def _protection(self) -> Option | None:
        command, name = self._command, "protect-kernel-defaults"
        return command.option(name) if command.is_on(name) else command.cis_profile

    @property
    def config_dir(self) -> str | None:
        """The user's own before the managed one, which an image does not have yet."""
        if not self._has_drop_ins:
            return super().config_dir
        return self._copied("config-dir") or (self._managed_dir if self.files.is_dir(self._managed_dir) else None)

    @property
    def static_pods(self) -> str | None:
        return super().static_pods or f"{self._command.data_dir}/agent/pod-manifests"

    def _copied(self, name: str) -> str | None:
        path = next((each.value for each in reversed(self._arguments) if each.name == name), None)
        return path if path and not path.startswith(self._managed_dir) else None

    @cached_property
    def dropin_paths(self) -> list[str]:
        """A file that will be copied in stands in the place of its copy. An old copy stays until it is deleted."""
        if not self._has_drop_ins:
            return super().dropin_paths
        managed = self._managed_dir
        files = {path: path for path in self.files.walk(managed)}
        if main := self._copied("config"):
            files[f"{managed}/{_COPIES['config']}"] = main
        if folder := self._copied("config-dir"):
            copy = f"{managed}/{_COPIES['config-dir']}"
            files |= {copy + path.removeprefix(folder.rstrip("/")): path for path in self.files.walk(folder)}
        return [files[copy] for copy in sorted(files, key=lambda path: path.split("/")) if copy.endswith(".conf")]

    @cached_property
    def config_files(self) -> list[ConfigFile]:
        if not self._has_drop_ins:
            return super().config_files
        found = list(super().config_files)
        note = f"what {self.machine.provisioner.title} writes at every start"
        defaults: list[ConfigFile] = [implied_file({"failSwapOn": False, "evictionHard": _EVICTION}, Origin(note=note))]
        if found and found[0].path == f"{self._managed_dir}/00-{self._command.product}-defaults.conf":
            defaults.append(found.pop(0))
        # The copy on the disk is from the last start, and the options may have changed since.
        protection = self._protection
        if bool(protection) != bool(defaults[-1].document.data.get("protectKernelDefaults")):
            place = Origin(protection.origin.path, protection.origin.line, note) if protection else Origin(note=note)
            defaults.append(implied_file({"protectKernelDefaults": bool(protection)}, place))
        return [*defaults, *found]

    def driver_given(self, runtime: Runtime) -> Setting:
        """They give both sides the same driver. Only a template can make the runtime's differ."""
        title = self.machine.provisioner.title
        if self._command.option("container-runtime-endpoint"):
            raise Undecidable(f"which driver {title} gives its kubelet beside another runtime is not known")
        template = any(path.endswith(".tmpl") for path in runtime.sources)
        return Setting("systemd" if template else runtime.cgroup_driver.value, Origin(note=f"{title}'s own choice"))

    def set_flag(self, flag: Flag, value: str) -> None:
        if not isinstance(flag, Argument):
            self.add_flag(flag.name, value)
            return
        item, text = flag.item, f"{flag.item.value.partition('=')[0]}={value}"
        if item.flag:
            flag_edits.set_flag_value(self._command, item.flag, text)
        else:
            path = item.origin.path or ""
            self.files.write(path, yaml_file.set_value(self.files.read_text(path) or "", path, item.keys, text))

    def remove_flag(self, flag: Flag) -> None:
        if not isinstance(flag, Argument):
            raise Refusal(f"--{flag.name} is {flag.origin}, so it can only be given another value")
        if flag.item.flag:
            flag_edits.remove_flag(self._command, flag.item.flag)
            return
        path, keys = flag.item.origin.path or "", flag.item.keys
        text = self.files.read_text(path) or ""
        # An empty list keeps replacing the items of an earlier file, as the key did; no value would be an empty item.
        is_only = len(keys) == 1 or len(yaml_file.parse(text, path).get(keys[:1])) == 1
        edited = yaml_file.set_value(text, path, keys[:1], []) if is_only else yaml_file.remove(text, path, keys)
        self.files.write(path, edited)

    def add_flag(self, name: str, value: str) -> None:
        """In a drop-in of ours, since config.yaml holds the token and is often written by another tool."""
        path, key = f"{self._command.config_path}.d/{_OWN_FILE}", "kubelet-arg+"
        text = self.files.read_text(path) or ""
        items = [*(yaml_file.parse(text, path).data.get(key) or ()), f"{name}={value}"]
        self.files.write(path, yaml_file.set_value(text, path, (key,), items))

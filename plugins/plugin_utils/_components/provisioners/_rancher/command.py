"""The program's own options: config.yaml and its drop-ins, then the command line. See k3s, pkg/configfilearg."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .....module_utils._core.errors import FileProblem, Undecidable, Unreadable
from .....module_utils._core.origin import Origin
from .....module_utils._systemd.traced import Traced
from ...._formats import yaml_file
from ...._formats.document import Document, Keys
from ...base.daemon import Daemon
from ...base.flags import Flag, Flags, FlagSyntax, as_text, parse_flags
from .flag_table import SHORT, SWITCHES

ROLES = ("server", "agent")
# After the program's name and an underscore.
_VARIABLES = {
    "server": "URL",
    "token": "TOKEN",
    "token-file": "TOKEN_FILE",
    "data-dir": "DATA_DIR",
    "node-name": "NODE_NAME",
    "resolv-conf": "RESOLV_CONF",
    "profile": "CIS_PROFILE",
}
TRUE, FALSE = ("1", "t", "T", "TRUE", "true", "True"), ("0", "f", "F", "FALSE", "false", "False")


@dataclass(frozen=True)
class Option:
    """One value. It stands at `keys` in a file, or is a `flag`, or else is a variable."""

    name: str
    value: str
    origin: Origin
    keys: Keys = ()
    flag: Flag | None = None


class Command(Daemon):
    key = name = "rancher"

    @property
    def product(self) -> str:
        return "rke2" if self.unit.name.startswith("rke2") else "k3s"

    @cached_property
    def _words(self) -> list[Traced]:
        """The files still tell where things are when the unit cannot be followed."""
        with suppress(Undecidable):
            return self.launch.arguments
        return []

    @cached_property
    def role(self) -> str:
        named = next((word.text for word in self._words if word.text in ROLES), None)
        return named or ("agent" if "agent" in self.unit.name else "server")

    @cached_property
    def flags(self) -> Flags:
        """Those after the role. A flag that we do not know may be a switch, so it takes no other flag as its value."""
        texts = [word.text for word in self._words]
        words = self._words[texts.index(self.role) + 1 :] if self.role in texts else []
        following = [*(word.text for word in words[1:]), "-"]
        bare = {word.text.lstrip("-") for word, after in zip(words, following, strict=False) if after.startswith("-")}
        found = parse_flags(words, FlagSyntax((SWITCHES | bare) - {"kubelet-arg"}, SHORT, go_style=True))
        shift = len(self._words) - len(words)
        return Flags(tuple(Flag(f.name, f.value, f.index + shift, f.words) for f in found.flags), found.positional)

    def _variable(self, suffix: str) -> tuple[str, Origin] | None:
        found = self.service.variables.get(f"{self.product.upper()}_{suffix}") if self._words else None
        return (found.value.text, found.origin) if found and found.value.text else None

    @cached_property
    def named_config(self) -> tuple[str, Origin] | None:
        flag = next(iter(self.flags.every("config")), None)
        return self._variable("CONFIG_FILE") or ((flag.value, flag.origin) if flag and flag.value else None)

    @property
    def config_path(self) -> str:
        path = self.named_config[0] if self.named_config else f"/etc/rancher/{self.product}/config.yaml"
        if "://" in path:
            raise Undecidable(f"{self.product} fetches its configuration from a URL")
        return path

    @cached_property
    def sources(self) -> list[str]:
        folder = f"{self.config_path}.d"
        names = sorted(name for name in self.files.listdir(folder) if name.lower().endswith((".yaml", ".yml")))
        return [self.config_path, *filter(self.files.is_file, (f"{folder}/{name}" for name in names))]

    @cached_property
    def documents(self) -> dict[str, Document | FileProblem]:
        found: dict[str, Document | FileProblem] = {}
        for path in self.sources:
            try:
                found[path] = yaml_file.parse(self.files.read_text(path) or "", path)
            except Unreadable:
                raise
            except FileProblem as problem:
                found[path] = problem
        return found

    @cached_property
    def written(self) -> dict[str, list[Option]]:
        """A later file replaces a key, unless it writes `key+`."""
        found: dict[str, list[Option]] = {}
        for path, document in self.documents.items():
            for key, value in document.data.items() if isinstance(document, Document) else ():
                name = SHORT.get(str(key), str(key).removesuffix("+"))
                places: list[tuple[Keys, Any]] = [((key,), value)]
                if isinstance(value, list):
                    places = [((key, at), item) for at, item in enumerate(value)]
                elif value is None and str(key).endswith("+"):
                    places = []
                options = [Option(name, _text(item), _origin(path, document, keys), keys) for keys, item in places]
                found[name] = [*(found.get(name, ()) if str(key).endswith("+") else ()), *options]
        return found

    def every(self, name: str) -> list[Option]:
        """For a list all of them count, and otherwise the last."""
        typed = [Option(name, flag.value or "", flag.origin, flag=flag) for flag in self.flags.every(name)]
        variable = self._variable(_VARIABLES[name]) if name in _VARIABLES else None
        return [*self.written.get(name, ()), *typed] or ([Option(name, *variable)] if variable else [])

    def option(self, name: str) -> Option | None:
        """None when it is absent or empty."""
        return next((each for each in self.every(name)[-1:] if each.value), None)

    def value(self, name: str) -> str:
        found = self.option(name)
        return found.value if found else ""

    def is_on(self, name: str) -> bool:
        return self.value(name) in TRUE

    @property
    def data_dir(self) -> str:
        return self.value("data-dir").rstrip("/") or f"/var/lib/rancher/{self.product}"

    @property
    def has_run(self) -> bool:
        marks = ("etc/containerd/config.toml", "kubelet.kubeconfig")
        return any(self.files.exists(f"{self.data_dir}/agent/{name}") for name in marks)

    @property
    def cis_profile(self) -> Option | None:
        profile = self.option("profile") if self.product == "rke2" else None
        return profile if profile and profile.value.startswith("cis") else None


def _text(value: Any) -> str:
    return "" if value is None else as_text(value)


def _origin(path: str, document: Document | FileProblem, keys: Keys) -> Origin:
    line = document.line(keys) or document.line(keys[:1]) if isinstance(document, Document) else None
    return Origin(path, line)

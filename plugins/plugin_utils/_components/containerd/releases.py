"""How containerd's releases differ. Sources are paths in github.com/containerd/containerd."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from ....module_utils._core.version import Version
from ..._formats.toml_reader import Slip

OLDEST = (1, 3)
NEWEST = (2, 4)

RUNC_V2 = "io.containerd.runc.v2"
RUNC_V1 = "io.containerd.runc.v1"
LINUX_V1 = "io.containerd.runtime.v1.linux"

# The CRI plugin's config_unix.go, and DefaultSandboxImage in internal/cri/config/config.go.
_SANDBOX_IMAGES = (
    ((2, 3), "registry.k8s.io/pause:3.10.2"),
    ((2, 2), "registry.k8s.io/pause:3.10.1"),
    ((2, 0), "registry.k8s.io/pause:3.10"),
    ((1, 7), "registry.k8s.io/pause:3.8"),
    ((1, 6, 9), "registry.k8s.io/pause:3.6"),
    ((1, 6), "k8s.gcr.io/pause:3.6"),
    ((1, 5), "k8s.gcr.io/pause:3.5"),
    ((1, 4), "k8s.gcr.io/pause:3.2"),
    ((0,), "k8s.gcr.io/pause:3.1"),
)


@dataclass(frozen=True)
class Release:
    version: Version

    def __str__(self) -> str:
        return f"containerd {self.version}"

    def _since(self, *backports: tuple[int, int, int]) -> bool:
        """True from each of these patch releases on, and in every later series."""
        series = self.version[:2]
        return series > backports[-1][:2] or any(series == first[:2] and self.version >= first for first in backports)

    @property
    def is_2(self) -> bool:
        """Imports merge deeply, CRI is three plugins, and RuntimeConfig is answered (cmd/containerd/server/config)."""
        return self.version >= (2, 0)

    @property
    def newest_config(self) -> int:
        """ConfigVersion in version/version.go."""
        return 4 if self.version >= (2, 3) else 3 if self.is_2 else 2

    @property
    def refuses_newer_config(self) -> bool:
        """ValidateV2 in services/server/config/config.go."""
        return self._since((1, 6, 32), (1, 7, 17))

    @property
    def notifies_after_cri(self) -> bool:
        """cmd/containerd/command/main.go; earlier, systemd is told before the CRI has recovered its state."""
        return self._since((1, 6, 22), (1, 7, 2))

    @property
    def uses_runtime_path(self) -> bool:
        """NewTask in container.go; earlier, the setting is read and never passed on."""
        return self._since((1, 6, 21), (1, 7, 1))

    @property
    def survives_missing_file(self) -> bool:
        """cmd/containerd/command/main.go: it stops loading there, and starts with what it has, unvalidated."""
        return self.version < (1, 5)

    @property
    def globs_beside_importer(self) -> bool:
        """resolveImports; earlier, a relative pattern starts at the working directory."""
        return self._since((1, 6, 29), (1, 7, 16))

    @property
    def migrates_each_file(self) -> bool:
        """LoadConfigWithPlugins; earlier 2.x releases migrate once, after merging."""
        return self.version >= (2, 3)

    @property
    def refuses_newer_import(self) -> bool:
        """LoadConfigWithPlugins; the check was taken out again after 2.3.4."""
        return (2, 3, 0) <= self.version <= (2, 3, 4)

    @property
    def has_go_toml_1(self) -> bool:
        """go.mod. That parser knows four spellings of a key, skips a byte order mark, and replaces a default map."""
        return (1, 5) <= self.version < (2, 0)

    @property
    def has_toml_0_4(self) -> bool:
        """BurntSushi/toml 0.3 in vendor.conf: no dotted keys, and an inline table stays on one line."""
        return self.version < (1, 5)

    @property
    def tolerated_slips(self) -> Collection[Slip]:
        """Observed with 1.4.13, 1.6.20, 1.7.24 and Debian's 2.1.9."""
        if self.has_go_toml_1:
            return set(Slip) - {Slip.TRAILING_COMMA}
        return {Slip.TRAILING_COMMA, *(() if self.is_2 else (Slip.CONTROL_CHARACTER, Slip.LEADING_ZERO))}

    @property
    def default_has_driver_key(self) -> bool:
        """DefaultRuntimeConfig in internal/cri/config/config_unix.go."""
        return self._since((2, 0, 7), (2, 1, 5))

    @property
    def default_registry_path(self) -> str:
        """DefaultImageConfig in internal/cri/config/config_unix.go."""
        return "/etc/containerd/certs.d:/etc/docker/certs.d" if (2, 2, 0) <= self.version <= (2, 2, 1) else ""

    @property
    def runc_type(self) -> str:
        return RUNC_V2 if self.version >= (1, 4) else RUNC_V1

    @property
    def sandbox_image(self) -> str:
        return next(image for first, image in _SANDBOX_IMAGES if self.version >= first)

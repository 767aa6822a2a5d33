"""CRI-O's flags and keys, from its source."""

from __future__ import annotations

from . import go_source
from .timeline import Found
from .upstream import File, Upstream

_FLAGS = ("internal/criocli/criocli.go", "internal/pkg/criocli/criocli.go")
_TYPES = (
    "pkg/config/config.go",
    "pkg/config/workloads.go",
    "internal/config/nri/nri.go",
    "internal/config/capabilities/capabilities_linux.go",
    "internal/config/capabilities/capabilities.go",
)
_ADDED_BY_THE_LIBRARY = {"help": "bool", "h": "=help", "version": "bool", "v": "=version"}


def derive(upstream: Upstream, _release: str, refs: dict[str, str], _before: dict[str, Found]) -> dict[str, Found]:
    flags, types = (upstream.texts(*(File("cri-o/cri-o", refs["tag"], p) for p in each)) for each in (_FLAGS, _TYPES))
    if not (flags and types):
        return {}
    exact = "unreleased" not in refs
    keys = dict(go_source.Types(types.values(), "toml").keys("tomlConfig"))
    return {
        "flags": Found(_ADDED_BY_THE_LIBRARY | dict(go_source.cli_flags(flags.values())), [*map(str, flags)], exact),
        "keys": Found(keys, [*map(str, types)], exact),
    }

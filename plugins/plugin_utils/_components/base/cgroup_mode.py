"""Which cgroup version systemd mounts at boot."""

from __future__ import annotations

from collections.abc import Mapping

from ....module_utils._core.errors import Undecidable
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._core.version import Version
from ....module_utils._host.kernel import CommandLine
from ....module_utils._systemd.unit_file import parse_boolean

# The first systemd that each family built with the unified hierarchy as its default.
# Fedora 31; SLES 15 SP6; elsewhere Debian 11, Ubuntu 21.10, RHEL 9, Amazon Linux 2023 and Flatcar 2969.
_UNIFIED_FROM = {"fedora": 243, "sles": 254, "opensuse-leap": 254}
_USUALLY_UNIFIED_FROM = 247
# systemd NEWS: 256 boots v1 only when forced, and 258 not at all.
_V1_NEEDS_FORCE_FROM, _V1_REMOVED_IN = 256, 258


def sets_cgroup_mode(line: CommandLine) -> str | None:
    unified = parse_boolean(line.value("systemd.unified_cgroup_hierarchy") or "")
    if unified is not None:
        return "v2" if unified else "v1"
    return "v2" if line.value("cgroup_no_v1") == "all" else None


def cgroup_mode_of(line: CommandLine | None, systemd: Version | None, os_release: Mapping[str, str]) -> Setting:
    asked = sets_cgroup_mode(line) if line else None
    if line and asked == "v1" and systemd and systemd.major >= _V1_NEEDS_FORCE_FROM:
        forced = line.value("SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE") == "1" and systemd.major < _V1_REMOVED_IN
        asked = asked if forced else None
    if line and asked:
        return Setting(asked, line.origin)
    if systemd is None:
        raise Undecidable("the cgroup mode depends on systemd's version; give it with `versions: {systemd: VERSION}`")
    unified = systemd.major >= _UNIFIED_FROM.get(os_release.get("ID", ""), _USUALLY_UNIFIED_FROM)
    return Setting("v2" if unified else "v1", Origin(note=f"the default of systemd {systemd.major}"))

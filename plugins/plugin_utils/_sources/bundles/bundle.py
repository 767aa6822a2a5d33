"""A bundle's files. A path that it lacks is absent only where its collector would have taken it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

from ....module_utils._collect.probes import LIVE, VERSIONS
from ....module_utils._core.errors import Unreadable
from ....module_utils._fs.files import Entry
from ....module_utils._fs.source import Source
from ....module_utils._fs.views import FOLDER, Overlay, View
from ....module_utils._host.daemons import Known
from ....module_utils._systemd.units import SEARCH_PATH
from ..._components.base.bundle import FACT, NOT_COLLECTED, BundleFacts
from ..tree import Tree
from .outputs import Outputs

_MACHINE_ID = "/etc/machine-id"
# What sos writes in place of a certificate or a key. The files that hold those are short.
_SCRUBBED = re.compile(rb"(-----|\*{5} )SCRUBBED ")
_SCRUBBED_WITHIN = 64 * 1024
UNIT_FOLDERS = tuple(folder for folder in SEARCH_PATH if not folder.startswith("/run/"))
# Every service rests on these, and no collector takes all of them. So those that it left out count as empty.
SYSTEMD = (
    *UNIT_FOLDERS,
    *(f"{top}/systemd/system.conf{end}" for top in ("/etc", "/run", "/lib", "/usr/local/lib") for end in ("", ".d")),
)


class Bundle(View):
    def __init__(
        self,
        title: str,
        files: Source,
        outputs: Outputs,
        complete: Iterable[str],
        *,
        stand_ins: Mapping[str, str] | None = None,
        unjudged: Iterable[str] = (),
        gaps: Mapping[str, str] | None = None,
    ) -> None:
        """`complete` are the files and folders that it holds whole if the node had them. BundleFacts has the rest."""
        super().__init__()
        booted = Tree()
        booted.put_text(_MACHINE_ID, "0" * 31 + "1\n")  # Without one, the next boot would be taken for a first boot.
        self._files, self._outputs = Overlay([files, booted]), outputs
        self._facts = BundleFacts(
            title=title,
            stand_ins={_MACHINE_ID: "", **(stand_ins or {})},
            unjudged=list(unjudged),
            gaps=dict(gaps or {}),
        )
        self._complete = {each for path in complete for each in (path, path.replace("/lib/", "/usr/lib/", 1))}
        self._leading = {path[:at] for path in self._complete for at, each in enumerate(path) if each == "/"}

    def place(self, real: str) -> tuple[Source, str]:
        return self._files, real

    def _is_complete(self, real: str) -> bool:
        is_left_out = (real + "/").startswith(self._outputs.left_out)
        return not is_left_out and any((real + "/").startswith(path + "/") for path in self._complete)

    def entry(self, real: str) -> Entry | None:
        if real == "/dev/null":
            return Entry("special")
        found = super().entry(real)
        if found or self._is_complete(real):
            return found
        if real in self._leading or real == "/dev":
            return FOLDER
        raise Unreadable(real, NOT_COLLECTED)

    def names(self, real: str) -> list[str]:
        if not self._is_complete(real):
            raise Unreadable(real, NOT_COLLECTED)
        return super().names(real) if super().entry(real) else []

    def stream(self, real: str) -> BinaryIO:
        with super().stream(real) as opened:
            if _SCRUBBED.search(opened.read(_SCRUBBED_WITHIN)):
                raise Unreadable(real, "the bundle's collector blanked its certificates and keys")
        return super().stream(real)

    def with_evidence(self, reply: dict[str, Any], request: Mapping[str, Any]) -> dict[str, Any]:
        """The collector's reply, with what the commands say in place of what only a running node could."""
        daemons = {name: Known(*fields) for name, fields in request["daemons"].items()}
        facts = {VERSIONS.name: self._outputs.versions(daemons), LIVE.name: self._outputs.live(daemons)}
        failed = {name: reason for name, reason in reply["facts"]["failed"].items() if name not in facts}
        return reply | {"facts": reply["facts"] | facts | {"failed": failed, FACT: self._facts}}

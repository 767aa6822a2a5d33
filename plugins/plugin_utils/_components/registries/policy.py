"""CRI-O's image policy (signature/policy_config.go in containers/image), without which it pulls nothing."""

from __future__ import annotations

from ....module_utils._collect.named import OUTLINES
from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem
from ....module_utils._fs.summary import OUTLINE
from ..._formats import json_file
from ..base.references import keeps_contents
from ..crio.config import CrioConfig

USUAL_FILE, _VENDOR_FILE = "/etc/containers/policy.json", "/usr/share/containers/policy.json"
PREFETCH = Paths(stat=(_VENDOR_FILE,), named=((OUTLINES, USUAL_FILE),))
# containers/image in CRI-O's vendor folder.
_KEY_PATHS_FROM, _ONLY_ETC_THROUGH = (1, 25), (1, 36)


def check_policy(crio: CrioConfig) -> None:
    """Raises FileProblem for a policy with which every pull fails. A missing `signature_policy` is a reference."""
    files, version, given = crio.files, crio.require_version(), crio.setting(("crio", "image", "signature_policy"))
    path = str(given.value) if given and given.value else USUAL_FILE
    text = files.summary(OUTLINE, path)
    if text is None:
        is_moved = files.exists(_VENDOR_FILE)
        if path == USUAL_FILE and (version[:2] <= _ONLY_ETC_THROUGH if is_moved else keeps_contents(crio.machine)):
            raise FileProblem(
                path, f"it does not exist, and CRI-O does not read {_VENDOR_FILE}" if is_moved else "it does not exist"
            )
        return
    document = json_file.parse(text, path)
    if not document.data.get("default"):
        raise FileProblem(path, "it needs a `default` with at least one rule", document.line(("default",)))
    if version < _KEY_PATHS_FROM and '"keyPaths"' in text:
        raise FileProblem(path, "CRI-O knows `keyPaths` only from 1.25", document.line_at(text.index('"keyPaths"')))

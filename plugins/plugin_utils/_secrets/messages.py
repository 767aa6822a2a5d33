"""The last net under every check: whatever a message quotes, a secret of the node's files is taken out of it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property

from ...module_utils._core.errors import Unreadable
from ...module_utils._fs.files import to_text
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._secrets.words import HIDDEN
from .._components.base.provisioner import known_daemons
from .files import hidden_in_file
from .values import Why, spaced_passwords, without

# Anything shorter would also be found in ordinary words.
SHORTEST = 4
# How much of the URL before a path must be there too. A path may be a word that stands elsewhere by right.
_CONTEXT = 8
_DAEMONS = "|".join(re.escape(unit.rpartition(".")[0]) for known in known_daemons().values() for unit in known.units)
# The kernel's files, and the hundreds of stock units that a boot is worked out from.
_NO_SETTINGS = re.compile(rf"/(?:proc|sys)/.*|(?:/usr)?/lib/systemd/system/(?!{_DAEMONS}).*")


class KnownSecrets:
    """Those in the files that were read from a snapshot."""

    def __init__(self, files: Snapshot) -> None:
        self._files = files

    def _pairs(self) -> Iterator[tuple[str, str]]:
        for path in self._files.files_read():
            if _NO_SETTINGS.fullmatch(path):
                continue
            try:
                text = to_text(self._files.content(path))
            except Unreadable:  # User data replaces it with text that only the boot knows, so no message quotes it.
                continue
            for start, end, why in hidden_in_file(path, text):
                secret = text[start:end]
                if why is Why.UNCLEAR:
                    continue
                # So may a secret that is a plain word, such as the password `kubelet`.
                in_url = why is Why.URL_PATH or (secret.isalpha() and secret.islower() and text[start - 1] == "/")
                before = text[max(start - _CONTEXT, 0) : start] if in_url else ""
                for spelling in (secret, json.dumps(secret)[1:-1], secret.replace("\\", "")):
                    yield before + spelling, before + HIDDEN

    @cached_property
    def _replacements(self) -> list[tuple[str, str]]:
        pairs = {pair for pair in self._pairs() if len(pair[0]) >= SHORTEST}
        return sorted(pairs, key=lambda pair: (-len(pair[0]), pair))

    def hide(self, text: str) -> str:
        for secret, replacement in self._replacements:
            if secret in text:
                # A user name such as `docker` is no reason to blank /etc/docker or docker.service.
                alone = rf"(?<![\w/.-]){secret}(?![\w/-]|\.\w)" if secret.isalpha() else re.escape(secret)
                text = re.sub(alone, replacement.replace("\\", "\\\\"), text)
        return without(text, (each for each in spaced_passwords(text) if " " not in text[each.start : each.end]))

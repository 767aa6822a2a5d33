"""Hiding what kubeadm prints for its user to copy: tokens and certificate keys."""

from __future__ import annotations

import re
from typing import Iterable

from .words import HIDDEN

# A token's id is public and names it in messages.
_TOKEN = (r"(^|[^a-z0-9.-])([a-z0-9]{6}\.)[a-z0-9]{16}([^a-z0-9.-]|\.$|\. |$)", rf"\1\2{HIDDEN}\3")
# Patterns and their replacements, which both Python and `sed -E` read.
SUBSTITUTIONS = (
    (r"(--(token|discovery-token|tls-bootstrap-token|certificate-key)[= ]+)[^ ]+", rf"\1{HIDDEN}"),
    _TOKEN,
    _TOKEN,  # Again, since a match uses up the character that sets the next token apart.
    (r"""(^|[ "'=])[0-9a-fA-F]{64}""", rf"\1{HIDDEN}"),
    (r"(://)[^/ ]+@", rf"\1{HIDDEN}@"),
)
_COMPILED = [(re.compile(pattern, re.MULTILINE), to) for pattern, to in SUBSTITUTIONS]
_SHORTEST_SECRET = 6


def mask(text: str, secrets: Iterable[str] = ()) -> str:
    """`secrets` are known values, which are hidden even when they are too malformed for the patterns."""
    for pattern, replacement in _COMPILED:
        text = pattern.sub(replacement, text)
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
    return text

"""What is known of a support bundle, when that is where a node's files came from."""

from __future__ import annotations

from typing import TypedDict

FACT = "bundle"
NOT_COLLECTED = "the bundle did not collect it"


class BundleFacts(TypedDict):
    title: str
    # Files that were rebuilt, each with the output whose lines it has, or with nothing.
    stand_ins: dict[str, str]
    unjudged: list[str]  # how the ids start of findings for which it holds too little
    gaps: dict[str, str]  # by check, what it does not give

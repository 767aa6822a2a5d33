"""How a daemon's own program is asked about a configuration, and what its answer means."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from ....module_utils._verdict.attempt import Attempt

# What a program says of the sandbox, or of the machine that builds an image, and not of its settings.
_CIRCUMSTANCES = re.compile(
    r"no such file|not found in|permission denied|not permitted|read-only file|no space|not a directory|unreachable|"
    r"connection refused|cannot connect|cannot assign|cgroup ?v[12]|cloud provider|userland-proxy|shared librar",
    re.IGNORECASE,
)
# One half of a pair, whose other half may come with the cluster's configuration.
_WANTS_MORE = re.compile(r"requires|required|specified|must be less than|cannot be set when|gate .*not enabled")


class Answer(NamedTuple):
    state: Literal["accepted", "refused", "unknown"]
    words: str = ""  # masked


class DryRun(NamedTuple):
    complaint: str  # a pattern whose groups hold what it objects to
    # For a program that would go on to run: a pattern for what it logs once it has validated its configuration.
    accepted: str = r"(?!)"
    arguments: tuple[str, ...] = ()  # after its own
    since: tuple[int, ...] = (0,)
    # It goes on without the part whose settings it refuses.
    carries_on: bool = False

    def answer(self, attempt: Attempt, *, is_whole: bool) -> Answer:
        """`is_whole` is False while a first boot still has to add to the configuration."""
        said = [text.partition(", path: &")[0].replace('\\"', '"') for text in attempt["complaints"]]
        if attempt["passed"] and not (self.carries_on and said):
            return Answer("accepted")
        if attempt["obstacle"] or not said:
            return Answer("unknown", attempt["obstacle"] or "it ended without a word about its settings")
        if _CIRCUMSTANCES.search(said[-1]) or (not is_whole and _WANTS_MORE.search(said[-1])):
            return Answer("unknown", f"it stopped for a reason that the node may not have: {said[-1]}")
        return Answer("refused", said[-1])

"""A rollout's requests to a node. Only the rollout that holds the node may change it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict
from typing import Any, Callable

from .._core.errors import NodereadyError
from .hold import Holder, HoldFile
from .record import Cycle
from .services import Services
from .steps import Steps
from .survey import survey


def serve(request: dict[str, Any], services: Callable[[Cycle, float], Services] = Services) -> dict[str, Any]:
    step, file = request["step"], HoldFile(request["root"])
    if step == "survey":
        reply, hold = survey(request), file.load()
        reply["facts"]["hold"] = hold and {"holder": asdict(hold.holder), "seconds_left": hold.seconds_left}
        return reply
    holder, seconds = Holder(**request["holder"]), request["hold_seconds"]
    if step == "begin":
        file.take(holder, seconds, request["replacing"] and Holder(**request["replacing"]))
    elif step != "let_go":
        file.renew(holder, seconds)
    reply = {} if step in ("renew", "let_go") else Steps(request, services).perform()
    if step in ("finish", "let_go"):
        file.release(holder)
    elif step in ("switch", "confirm"):
        with suppress(NodereadyError):  # These take long. The next step reports a hold that was lost.
            file.renew(holder, seconds)
    return reply
